// Shows a file as an image. No script runs in an SVG that is shown so, and it loads nothing else.

import { Failure, bytes } from "./api.js";
import { el, fill } from "./dom.js";
import { fileName, visible } from "./text.js";
import { failed } from "./widgets.js";

/** @param {string} path */
export function isImage(path) {
  return /\.(svg|png|jpe?g|gif|webp|avif)$/i.test(path);
}

/** @param {string} path */
export function plot(path) {
  const image = el("img", { alt: visible(fileName(path)) });
  const frame = el("div", path.includes("/_interpretations/") ? "plot drawn" : "plot");
  const zoom = el("button", { type: "button", title: "Enlarge", "aria-pressed": "false" }, image);
  zoom.addEventListener("click", () => (zoom.ariaPressed = String(zoom.ariaPressed !== "true")));
  const show = async () => {
    image.src = URL.createObjectURL(await bytes(path));
    try {
      await image.decode();
    } catch {
      throw new Failure(415, `${fileName(path)} is not an image`, "");
    } finally {
      // Opened in a tab of its own, the blob would be a document of this origin.
      URL.revokeObjectURL(image.src);
    }
    fill(frame, zoom);
  };
  show().catch((error) => fill(frame, failed(Failure.from(error))));
  return frame;
}

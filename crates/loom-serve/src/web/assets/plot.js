// Shows an SVG file as an image, in which no script runs and nothing else is loaded.

import { Failure, bytes } from "./api.js";
import { el, fill } from "./dom.js";
import { fileName, visible } from "./text.js";
import { failed } from "./widgets.js";

/** @param {string} path */
export function isPlot(path) {
  return /\.svg$/i.test(path);
}

/** @param {string} path */
export function plot(path) {
  const image = el("img", { alt: visible(`Plot: ${fileName(path)}`) });
  const frame = el("div", "plot");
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

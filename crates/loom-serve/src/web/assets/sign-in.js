// What an old link opens: a way in by passkey, or by the newest link.

/** @import { Challenge } from "./passkey.js" */
import { Failure, post, touchOf } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { goToPasskeyOrigin } from "./passkey.js";
import { button, failed, link } from "./widgets.js";

/** @typedef {Challenge & {nonce: number, passkey_origins: string[]}} Offer */

/** @param {string} token */
function enter(token) {
  const address = `/?${new URLSearchParams({ token })}${location.hash}`;
  history.replaceState(null, "", address);
  location.reload();
}

/** @param {unknown} error */
function showError(error) {
  fill(byId("error"), failed(Failure.from(error)));
}

async function signIn() {
  /** @type {Offer} */
  const offer = await post("challenge", {});
  /** @type {{token: string}} */
  const { token } = await post("sign-in", { nonce: offer.nonce, touch: await touchOf(offer) });
  enter(token);
}

/** @param {Offer} offer */
function offerPasskey({ passkey_origins: origins }) {
  if (goToPasskeyOrigin(origins)) return;
  const press = () => void signIn().catch(showError);
  const elsewhere = origins.map((it) => el("p", "", "Your passkey works at ", link(it, it), "."));
  const isHere = origins.includes(location.origin);
  fill(byId("passkey"), isHere ? button("Sign in with a passkey", press, "primary") : elsewhere);
  byId("passkey").hidden = origins.length === 0;
}

byId("link").addEventListener("submit", (event) => {
  event.preventDefault();
  const { value } = /** @type {HTMLInputElement} */ (byId("token"));
  const [token] = /[0-9a-f]{64}/.exec(value) ?? [];
  if (token) enter(token);
  else showError(new Failure(400, "That link has no token", "copy all of it"));
});
post("challenge", {}).then(offerPasskey, showError);

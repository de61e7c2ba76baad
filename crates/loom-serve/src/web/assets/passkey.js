// The browser's side of a passkey. The server turns what it gives into an SSH key and signature.

/** @typedef {{challenge: string, credentials: string[]}} Challenge */

const ECDSA_P256 = -7;
const PATIENCE_MS = 120_000;

/** @param {ArrayBuffer} buffer */
function encode(buffer) {
  const text = btoa(String.fromCharCode(...new Uint8Array(buffer)));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @param {string} text */
function decode(text) {
  const bytes = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(bytes, (it) => it.charCodeAt(0));
}

/** @param {string} project It tells this passkey from those of other roots. */
export async function create(project) {
  const random = () => crypto.getRandomValues(new Uint8Array(16));
  const name = `Captain of ${project}`;
  const made = await navigator.credentials.create({
    publicKey: {
      rp: { name: "loom" },
      user: { id: random(), name, displayName: name },
      challenge: random(),
      pubKeyCredParams: [{ type: "public-key", alg: ECDSA_P256 }],
      authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
      timeout: PATIENCE_MS,
    },
  });
  const { response, id } = /** @type {PublicKeyCredential} */ (made);
  const key = /** @type {AuthenticatorAttestationResponse} */ (response).getPublicKey();
  return { credential: id, public_key: encode(key ?? new ArrayBuffer(0)) };
}

/** @param {Challenge} asked */
export async function sign({ challenge, credentials }) {
  const given = await navigator.credentials.get({
    publicKey: {
      challenge: decode(challenge),
      allowCredentials: credentials.map((id) => ({ type: "public-key", id: decode(id) })),
      userVerification: "required",
      timeout: PATIENCE_MS,
    },
  });
  const { response } = /** @type {PublicKeyCredential} */ (given);
  const { authenticatorData, signature } = /** @type {AuthenticatorAssertionResponse} */ (response);
  return {
    authenticator_data: encode(authenticatorData),
    client_data: encode(response.clientDataJSON),
    signature: encode(signature),
  };
}

/**
 * A passkey needs a name, and the link has an address. So this opens the same place at `localhost`,
 * if that is among the origins, and says whether it did.
 * @param {string[]} origins
 */
export function goToPasskeyOrigin(origins) {
  const there = new URL(location.href);
  there.hostname = "localhost";
  const goes = location.hostname === "127.0.0.1" && origins.includes(there.origin);
  if (goes) location.replace(there);
  return goes;
}

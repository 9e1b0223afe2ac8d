// Loads a theme's music, and decodes only the very bytes that the theme names.

const MAX_FILE_BYTES = 512 * 1024;
const MAX_DECODED_BYTES = 12 * 1024 * 1024;

function demand(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
}

async function hexDigest(bytes) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function download({ url, sha256 }, signal) {
  const response = await fetch(url, { redirect: "error", signal });
  const header = (name) => response.headers.get(name);
  demand(response.ok, `${url} was answered with status ${response.status}.`);
  demand(header("content-type")?.split(";")[0] === "audio/mpeg", `${url} is not audio/mpeg.`);
  const bytes = await response.arrayBuffer();
  const announced = header("content-encoding") ? null : header("content-length");
  demand(Number(announced ?? bytes.byteLength) === bytes.byteLength, `${url} has a wrong length.`);
  demand(bytes.byteLength <= MAX_FILE_BYTES, `${url} is over 512 KiB.`);
  demand((await hexDigest(bytes)) === sha256, `${url} does not have the theme's sha256.`);
  return bytes;
}

/** Rejects with an Error that says why the music was refused. */
export async function loadMusic(context, bgm, signal) {
  const buffer = await context.decodeAudioData(await download(bgm, signal));
  const decodedBytes = buffer.length * buffer.numberOfChannels * Float32Array.BYTES_PER_ELEMENT;
  demand(decodedBytes <= MAX_DECODED_BYTES, `${bgm.url} is over 12 MiB when decoded.`);
  demand(bgm.loop_end_ms <= buffer.duration * 1000, `${bgm.url} ends before loop_end_ms.`);
  return buffer;
}

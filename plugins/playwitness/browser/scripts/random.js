// Seeded randomness. Each frame, timer and input starts a stream of its own, so that the numbers
// which one of them draws never shift the others'.
import { apply, wrap } from "./native.js";

const { imul } = Math;
const streamsAtInstant = new Map();
let instant = -1;
let randomState = 0;

function scramble(value) {
  let bits = imul(value ^ (value >>> 16), 0x7feb352d);
  bits = imul(bits ^ (bits >>> 15), 0x846ca68b);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** `source` is an integer that tells apart what can run at one instant. */
export function reseed(now, source) {
  if (now !== instant) streamsAtInstant.clear();
  instant = now;
  const repeat = streamsAtInstant.get(source) ?? 0;
  streamsAtInstant.set(source, repeat + 1);
  randomState = scramble(scramble(scramble(scramble(CONFIG.seed) + now * 3) + source) + repeat);
}

function nextBits() {
  randomState = (randomState + 0x9e3779b9) | 0;
  return scramble(randomState);
}

export function installRandom(win) {
  win.Math.random = function random() {
    return nextBits() / 2 ** 32;
  };
  wrap(win.Crypto.prototype, "getRandomValues", (original, self, args) => {
    const array = apply(original, self, args);
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let i = 0; i < bytes.length; i++) bytes[i] = nextBits();
    return array;
  });
  wrap(win.Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => (nextBits() & 15).toString(16)),
  );
}

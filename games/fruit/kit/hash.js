// SHA-256 and canonical JSON. crypto.subtle will not do: it is asynchronous, and absent over http.

const primes = [];
for (let n = 2; primes.length < 64; n++) if (primes.every((prime) => n % prime)) primes.push(n);
const fraction = (root) => ((root % 1) * 2 ** 32) | 0;
const INITIAL = primes.slice(0, 8).map((prime) => fraction(Math.sqrt(prime)));
const ROUND_CONSTANTS = primes.map((prime) => fraction(Math.cbrt(prime)));
const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

/** The SHA-256, in hexadecimal, of the lines joined by newlines. */
export function hashOf(...lines) {
  const message = padded(new TextEncoder().encode(lines.join("\n")));
  let state = INITIAL;
  for (let at = 0; at < message.byteLength; at += 64) state = compress(state, schedule(message, at));
  return state.map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

/** RFC 8785. */
export function canonicalJson(value) {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const member = (key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`;
  return `{${Object.keys(value).sort().map(member).join(",")}}`;
}

/** A copy of plain data that nobody can change. */
export const frozenCopy = (value) => JSON.parse(JSON.stringify(value), (_, each) => Object.freeze(each));

export const identityOf = (config) => ({
  id: config.id,
  version: config.version,
  config_hash: hashOf(config.id, canonicalJson(config)),
});

function padded(bytes) {
  const blocks = new Uint8Array(Math.ceil((bytes.length + 9) / 64) * 64);
  blocks.set(bytes);
  blocks[bytes.length] = 0x80;
  const message = new DataView(blocks.buffer);
  message.setBigUint64(blocks.length - 8, BigInt(bytes.length * 8));
  return message;
}

function schedule(message, at) {
  const words = new Int32Array(64);
  for (let i = 0; i < 16; i++) words[i] = message.getInt32(at + 4 * i);
  for (let i = 16; i < 64; i++) {
    const far = words[i - 15];
    const near = words[i - 2];
    const low = rotate(far, 7) ^ rotate(far, 18) ^ (far >>> 3);
    const high = rotate(near, 17) ^ rotate(near, 19) ^ (near >>> 10);
    words[i] = words[i - 16] + low + words[i - 7] + high;
  }
  return words;
}

function compress(state, words) {
  let [a, b, c, d, e, f, g, h] = state;
  for (let i = 0; i < 64; i++) {
    const choice = (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g));
    const majority = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    const mixed = h + choice + ROUND_CONSTANTS[i] + words[i];
    [a, b, c, d, e, f, g, h] = [(mixed + majority) | 0, a, b, c, (d + mixed) | 0, e, f, g];
  }
  return [a, b, c, d, e, f, g, h].map((word, i) => (word + state[i]) | 0);
}

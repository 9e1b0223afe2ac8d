// The harness shares the game's world, where any global may be redeclared and any method replaced.
// The bundle binds each global that these scripts name to `keep(name)`, before the game can run.

/** A collection or a holder of functions is copied, so that later changes to it pass us by. */
export function keep(name) {
  const { defineProperties, getOwnPropertyDescriptors } = window.Object;
  const copy = (from, to) => defineProperties(to, getOwnPropertyDescriptors(from));
  const real = window[name];
  if (/^(Array|Number|Object)$/.test(name)) return copy(real, real.bind());
  if (/^(JSON|Math|Reflect)$/.test(name)) return copy(real, {});
  if (!/^(Weak)?(Map|Set)$/.test(name)) return real;
  const kept = class extends real {};
  copy(real.prototype, kept.prototype);
  return kept;
}

// What a literal or the browser makes cannot be given a copy of its methods.
const SHARED_OWNERS = [Array.prototype, String.prototype, window.Map.prototype].concat(
  [[], new Set(), new Map()].map((each) => Object.getPrototypeOf(each.values())),
);
const SHARED_METHODS = SHARED_OWNERS.flatMap((owner) =>
  Reflect.ownKeys(owner)
    .map((name) => ({ owner, name, own: Object.getOwnPropertyDescriptor(owner, name).value }))
    .filter(({ own }) => typeof own === "function"),
);

/** Run `work` with the browser's own methods, then give the game its own back. */
export function withOwnMethods(work) {
  let swapped = null;
  for (let i = 0; i < SHARED_METHODS.length; i++) {
    const { owner, name, own } = SHARED_METHODS[i];
    const theirs = owner[name];
    if (theirs !== own && Reflect.set(owner, name, own)) swapped = { owner, name, theirs, rest: swapped };
  }
  try {
    return work();
  } finally {
    for (; swapped; swapped = swapped.rest) swapped.owner[swapped.name] = swapped.theirs;
  }
}

/** `await` hands a promise to the game's `then`, unless its `constructor` is the browser's. */
export const awaitable = (promise) =>
  Object.defineProperty(promise, "constructor", { __proto__: null, value: Promise });

/** JSON text that owes nothing to a `toJSON` which the game has put on a prototype. */
export function toJson(value) {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  const keys = Array.isArray(value) ? null : Object.keys(value);
  let text = "";
  for (let i = 0; i < (keys ?? value).length; i++) {
    if (i) text += ",";
    text += keys ? `${JSON.stringify(keys[i])}:${toJson(value[keys[i]])}` : toJson(value[i]);
  }
  return keys ? `{${text}}` : `[${text}]`;
}

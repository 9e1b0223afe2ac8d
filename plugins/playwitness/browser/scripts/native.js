// The browser's own functions, taken before any game script runs, and the way to replace one.

export const { apply } = Reflect;
export const { stringify } = JSON;
export const { getOwnPropertyDescriptor } = Object;
// Descriptors and proxy handlers have no prototype, or a game's `Object.prototype.get` would count.
export const defineProperty = (owner, name, property) =>
  Object.defineProperty(owner, name, { __proto__: null, ...property });
export const proxy = (target, traps) => new Proxy(target, { __proto__: null, ...traps });
export const realNow = performance.now.bind(performance);
export const realTimeout = setTimeout.bind(window);
export const realFrame = requestAnimationFrame.bind(window);
export const uncurry = (method) => Function.prototype.call.bind(method);
export const listen = uncurry(EventTarget.prototype.addEventListener);
export const dispatch = uncurry(EventTarget.prototype.dispatchEvent);
export const silence = uncurry(Event.prototype.stopImmediatePropagation);
export const prevent = uncurry(Event.prototype.preventDefault);
export const toText = String;
export const wellFormed = uncurry(String.prototype.toWellFormed);
const sliceText = uncurry(String.prototype.slice);

/** Events that carry the harness's own work. `window.event` does not show them. */
export const ownEvents = new WeakSet();

/** What the runner is told beside frames and events. Each entry is a short code. */
export const notices = new Set();
export const uncontrolled = new Set();
export const lacking = new Set();

/** The top window and its same-origin frames. One clock drives them all. */
export const windows = new Set();
export const openWindows = () => [...windows].filter((win) => !win.closed && win.document);

/** Replace a method with `handler(original, self, args)`. It keeps its name and looks native. */
export function wrap(owner, name, handler) {
  // A game may have frozen the owner, which is no fault.
  if (typeof owner?.[name] === "function") Reflect.set(owner, name, proxy(owner[name], { apply: handler }));
}

/** Call `observer(self, args, result)` after each call of a method. */
export function after(owner, name, observer) {
  wrap(owner, name, (original, self, args) => {
    const result = apply(original, self, args);
    observer(self, args, result);
    return result;
  });
}

/** Call `observer(self, args)` before each call of a method. */
export function before(owner, name, observer) {
  wrap(owner, name, (original, self, args) => {
    observer(self, args);
    return apply(original, self, args);
  });
}

export function afterConstruct(owner, name, observer) {
  if (!owner[name]) return;
  owner[name] = proxy(owner[name], {
    construct(original, args, target) {
      const made = Reflect.construct(original, args, target);
      observer(made, args);
      return made;
    },
  });
}

export function afterSet(owner, name, observer) {
  const property = getOwnPropertyDescriptor(owner, name);
  after(property, "set", observer);
  defineProperty(owner, name, property);
}

export function replaceGetter(owner, name, get) {
  defineProperty(owner, name, { get, configurable: true });
}

export const clip = (value, length) => wellFormed(sliceText(toText(value), 0, length));

// The first listener of every input event. It writes the receipt, withholds a control's input
// from the game, and knows when the game's code runs inside a handler of a real input.
import { guardAnimations } from "./animations.js";
import {
  apply, before, defineProperty, getOwnPropertyDescriptor, listen, ownEvents, prevent, silence,
  uncontrolled, uncurry, wrap,
} from "./native.js";
import { isPumping } from "./pump.js";
import { reseed } from "./random.js";
import { clock } from "./time.js";

const words = (text) => text.split(" ");
const HOVER = words(
  "pointermove pointerover pointerout pointerenter pointerleave " +
    "mousemove mouseover mouseout mouseenter mouseleave",
);
const PRESS = words(
  "pointerdown pointerup pointercancel mousedown mouseup click dblclick contextmenu " +
    "touchstart touchmove touchend touchcancel keydown keypress keyup " +
    "dragstart drag dragenter dragover dragleave drop dragend beforeinput input change submit",
);
const FOCUS = words("focus blur focusin focusout");
const INPUT_TYPES = new Set([...HOVER, ...PRESS]);
const HOVER_TYPES = new Set(HOVER);

const currentEvent = getOwnPropertyDescriptor(window, "event").get;
const phaseOf = uncurry(getOwnPropertyDescriptor(Event.prototype, "eventPhase").get);
const wrappers = new WeakMap();
const cancelled = new WeakSet();
// Each event with the type of the listener that heard it.
const received = new Map();
let withheld = null;
let arrived = null;
let handling = null;
let scriptedDepth = 0;
let touchCancelled = false;
let touchMoved = false;
let restingAt = "0,0";

/** For the explorer: the input types that the game listens to, and the elements that listen. */
export const listenedTypes = new Set();
export const listeners = new WeakSet();

/** `{prevented, hover}` withholds input from now on, and null lets it through again. */
export const withhold = (how) => void (withheld = how && { ...how, prevented: new Set(how.prevented) });
export const isWithholding = () => withheld !== null && !isPumping();
export const inHandler = () =>
  handling !== null && (apply(currentEvent, window, []) ?? handling) === handling;

const wasPrevented = ([event, type]) =>
  type === "touchend" ? cancelled.has(event) : event.defaultPrevented;

export function takeReceipt() {
  const events = [...received];
  received.clear();
  const types = (some) => [...new Set(some.map(([, type]) => type))];
  return { delivered: types(events), prevented: types(events.filter(wasPrevented)) };
}

export const isDragging = () =>
  [...received].some(([event, type]) => type === "dragstart" && !event.defaultPrevented);

function attributing(listener) {
  if (!wrappers.has(listener)) {
    const wrapper = function (event) {
      const outer = handling;
      handling = event === arrived && event?.isTrusted && phaseOf(event) ? event : null;
      try {
        const isFunction = typeof listener === "function";
        return isFunction ? apply(listener, this, arguments) : listener.handleEvent(event);
      } finally {
        handling = outer;
      }
    };
    wrappers.set(listener, wrapper).set(wrapper, wrapper);
  }
  return wrappers.get(listener);
}

/**
 * A tap's mouse events are sent by the runner, because the browser would decide by real time
 * whether a touch was a tap. As on a phone, they have no pointer events of their own, and none
 * follows a touch that the game cancelled.
 */
function isSpareForTouch(type, event) {
  if (type === "touchstart") touchCancelled = touchMoved = false;
  if (type === "touchmove") touchMoved = true;
  if (type === "touchend" && !touchMoved) prevent(event);
  if (type.startsWith("pointer")) return event.pointerType === "mouse";
  const spare = touchCancelled && (type.startsWith("mouse") || type === "click");
  if (spare) prevent(event);
  return spare;
}

function withholdEvent(type, event) {
  if (HOVER_TYPES.has(type) && withheld.hover && event.pointerType !== "touch") {
    defineProperty(event, "buttons", { value: 0 });
    return;
  }
  silence(event);
  if (withheld.prevented.has(type) || type === "submit") event.preventDefault();
}

/**
 * After a load or a layout, the browser tells elements that a resting pointer has entered or left
 * them. It does so on a real frame, which falls at no fixed point of the game.
 */
function isFromRestingPointer(type, event) {
  if (!HOVER_TYPES.has(type) || event.pointerType === "touch") return false;
  const place = `${event.screenX},${event.screenY}`;
  if (type === "pointermove") restingAt = place;
  return isPumping() || !clock.booted || (place === restingAt && !type.endsWith("move"));
}

function onInput(type, event) {
  if (!event.isTrusted || scriptedDepth) return;
  if (isFromRestingPointer(type, event)) return silence(event);
  if (isPumping()) return;
  guardAnimations();
  if (type === "contextmenu") prevent(event);
  // The runner marks the moves that take the pointer off the page and back.
  const marked = event.altKey && event.metaKey;
  if (marked || type === "contextmenu" || (CONFIG.touch && isSpareForTouch(type, event))) {
    return silence(event);
  }
  clock.reads = 0;
  reseed(clock.now, -2 - PRESS.indexOf(type) * 32 - HOVER.indexOf(type) - 64);
  const pressed = !HOVER_TYPES.has(type);
  if (pressed) received.set(event, type);
  if (withheld) return withholdEvent(type, event);
  arrived = pressed || event.buttons ? event : null;
  void event.timeStamp;
  for (const node of event.composedPath()) {
    if (node[`on${type}`]) node[`on${type}`] = attributing(node[`on${type}`]);
  }
}

const firstListeners = new Map([
  ...[...INPUT_TYPES].map((type) => [type, (event) => onInput(type, event)]),
  ...FOCUS.map((type) => [type, (event) => isWithholding() && silence(event)]),
]);

export function listenFirst(win) {
  firstListeners.forEach((listener, type) =>
    listen(win, type, listener, { __proto__: null, capture: true, passive: false }),
  );
}

/** The browser trusts what follows from a script's click, such as `change`. We do not. */
function scripted(original, self, args) {
  scriptedDepth++;
  try {
    return apply(original, self, args);
  } finally {
    scriptedDepth--;
  }
}

function hideOwnEvents(win) {
  const property = getOwnPropertyDescriptor(win, "event");
  wrap(property, "get", (original, self) => {
    const event = apply(original, self, []);
    return ownEvents.has(event) ? undefined : event;
  });
  defineProperty(win, "event", property);
}

export function installInput(win) {
  hideOwnEvents(win);
  wrap(win.EventTarget.prototype, "dispatchEvent", scripted);
  wrap(win.HTMLElement.prototype, "click", scripted);
  wrap(win.HTMLFormElement.prototype, "requestSubmit", scripted);
  wrap(win.Document.prototype, "execCommand", scripted);
  wrap(win.EventTarget.prototype, "addEventListener", (original, self, args) => {
    const [type, listener] = args;
    if (INPUT_TYPES.has(type) && Object(listener) === listener) {
      listenedTypes.add(type);
      if (self && !HOVER_TYPES.has(type)) listeners.add(self);
      args[1] = attributing(listener);
    }
    if (type === "timeupdate" && self instanceof win.HTMLMediaElement) uncontrolled.add("media");
    return apply(original, self, args);
  });
  before(win.EventTarget.prototype, "removeEventListener", (_, args) => {
    if (INPUT_TYPES.has(args[0])) args[1] = wrappers.get(args[1]) ?? args[1];
  });
  wrap(win.Event.prototype, "preventDefault", (original, event) => {
    apply(original, event, []);
    if (!event.defaultPrevented || !event.type.startsWith("touch")) return;
    cancelled.add(event);
    touchCancelled = true;
  });
}

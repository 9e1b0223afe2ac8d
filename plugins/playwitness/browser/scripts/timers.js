// Timers, animation frames and idle callbacks, and the order in which game time runs them.
import { nextAnimationEvent, stepAnimations } from "./animations.js";
import { checkDocuments, checkLimit, isPastLimit } from "./limits.js";
import { apply, toText, wrap } from "./native.js";
import { reseed } from "./random.js";
import { clock, frameTime, pageTime } from "./time.js";

// As in HTML: timers that are nested deeper than this wait at least the minimum.
const FREE_NESTING = 5;
const MINIMUM_MS = 4;
const FRAME_SOURCE = -1;

const queue = [];
const timers = new Map();
const frameRequests = new Map();
let lastId = 0;
let nesting = 0;

export const hasTimeoutWithin = (ms) =>
  [...timers.values()].some((timer) => !timer.repeats && timer.due <= clock.now + ms);

function enqueue(timer) {
  timer.nesting = nesting + 1;
  timer.due = clock.now + Math.max(timer.delay, nesting > FREE_NESTING ? MINIMUM_MS : 0);
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (queue[middle].due > timer.due) high = middle;
    else low = middle + 1;
  }
  queue.splice(low, 0, timer);
}

export function addTimer(run, delay = 0, repeats = false) {
  const timer = { id: ++lastId, run, repeats, delay: Math.max(delay | 0, repeats ? 1 : 0) };
  timers.set(timer.id, timer);
  enqueue(timer);
  return timer.id;
}

function* runTimer(timer) {
  if (!timers.has(timer.id)) return;
  clock.now = Math.max(clock.now, timer.due);
  nesting = timer.nesting;
  if (timer.repeats) enqueue(timer);
  else timers.delete(timer.id);
  reseed(clock.now, timer.delay);
  yield timer.run;
  nesting = 0;
}

function* runFrameRequests() {
  const time = pageTime();
  for (const [id, callback] of Array.from(frameRequests)) {
    if (frameRequests.delete(id)) yield () => callback(time);
  }
}

/** Yields every callback that is due up to game time `end`, with the clock set for it. */
export function* callbacksUntil(end) {
  let callbacksSeen = -1;
  for (;;) {
    checkLimit("timers", timers.size + frameRequests.size);
    if (isPastLimit()) return;
    const nextFrame = frameTime(clock.frame + 1);
    if (queue[0]?.due <= Math.min(end, nextFrame)) {
      yield* runTimer(queue.shift());
      continue;
    }
    if (nextFrame > end) break;
    clock.now = frameTime(++clock.frame);
    reseed(clock.now, FRAME_SOURCE);
    // Styles cost time, so animations move only on frames where something could notice.
    const following = frameTime(clock.frame + 1);
    const watched = frameRequests.size > 0 || queue[0]?.due <= following || following > end;
    if (watched || callbacksSeen !== clock.callbacks || clock.now >= nextAnimationEvent) {
      callbacksSeen = clock.callbacks;
      yield* stepAnimations(clock.now);
    }
    yield* runFrameRequests();
  }
  clock.now = end;
  checkDocuments();
}

export function installTimers(win) {
  const alive = (run) => (time) => win.closed || run(time);
  const setTimer = (repeats) => (_, __, [handler, delay, ...args]) => {
    const callback = typeof handler === "function" ? handler : () => win.eval(toText(handler));
    return addTimer(alive(() => apply(callback, win, args)), delay, repeats);
  };
  wrap(win, "setTimeout", setTimer(false));
  wrap(win, "setInterval", setTimer(true));
  wrap(win, "requestIdleCallback", (_, __, [callback]) => {
    const untilFrame = Math.ceil(frameTime(clock.frame + 1) - clock.now) + 1;
    return addTimer(() => {
      const deadline = pageTime() + 10;
      callback({ didTimeout: false, timeRemaining: () => Math.max(0, deadline - pageTime()) });
    }, untilFrame);
  });
  for (const name of ["clearTimeout", "clearInterval", "cancelIdleCallback"]) {
    wrap(win, name, (_, __, [id]) => void timers.delete(id | 0));
  }
  for (const name of ["requestAnimationFrame", "webkitRequestAnimationFrame"]) {
    wrap(win, name, (original, _, [callback]) => {
      if (typeof callback !== "function") return apply(original, win, [callback]);
      frameRequests.set(++lastId, alive(callback));
      return lastId;
    });
  }
  for (const name of ["cancelAnimationFrame", "webkitCancelAnimationFrame"]) {
    wrap(win, name, (_, __, [id]) => void frameRequests.delete(id));
  }
}

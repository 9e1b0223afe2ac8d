// CSS transitions, CSS animations and Web Animations on game time. Each is held at a playback
// rate of zero and moved by hand, and its events are sent at their game time. The browser's own,
// which arrive on real frames, are silenced.
import { after, before, dispatch, listen, openWindows, realFrame, silence } from "./native.js";

const CSS_EVENTS = ["animationstart", "animationiteration", "animationend", "animationcancel"]
  .concat(["transitionrun", "transitionstart", "transitionend", "transitioncancel"]);
// Less than this between two times is rounding.
const EPSILON_MS = 0.01;

const tracked = new Map();
const shadowRoots = new Set();
let steppedAt = 0;
let guarded = false;

/** The game time before which no known animation has an event to send. */
export let nextAnimationEvent = Infinity;

export const hasAnimationEndingWithin = (ms) =>
  [...tracked].some(([each, { time }]) => each.effect?.getComputedTiming().endTime - time <= ms);

function silenceTrusted(event) {
  // An animation of no length is never listed, so only the browser can tell of its end.
  const unlisted = event.type === "animationend" && event.elapsedTime === 0;
  if (event.isTrusted && !unlisted) silence(event);
}

function freeze(animation) {
  if (!tracked.has(animation)) {
    if (animation.playState === "finished") return;
    tracked.set(animation, { rate: 1, time: 0, fresh: true, started: false, iteration: 0 });
    for (const type of ["finish", "cancel"]) listen(animation, type, silenceTrusted, true);
  }
  if (animation.playbackRate !== 0 && animation.playState !== "finished") {
    tracked.get(animation).rate = animation.playbackRate;
    animation.playbackRate = 0;
  }
}

function thaw(animation) {
  if (animation.playbackRate === 0) animation.playbackRate = tracked.get(animation)?.rate ?? 0;
}

export const openRoots = () =>
  [...openWindows().map((win) => win.document), ...shadowRoots].filter((root) => root.isConnected);

/** Bring styles up to date, and stop whatever that starts before real time can move it. */
export function freezeAnimations() {
  for (const root of openRoots()) root.getAnimations().forEach(freeze);
}

/** Game code has run outside the clock, so catch its animations on the next real frame. */
export function guardAnimations() {
  // Once the page has loaded, the runner stops its timeline. A later frame's still runs.
  if (guarded || (steppedAt > 0 && openWindows().length === 1)) return;
  guarded = true;
  realFrame(() => {
    guarded = false;
    freezeAnimations();
    if (document.readyState !== "complete") guardAnimations();
  });
}

function cssEvent(animation, moment, elapsedMs) {
  const { target, pseudoElement } = animation.effect ?? {};
  const { animationName, transitionProperty: propertyName } = animation;
  const init = { bubbles: true, elapsedTime: elapsedMs / 1000, pseudoElement: pseudoElement ?? "" };
  if (!target?.isConnected) return [];
  if (propertyName && moment !== "iteration") {
    return [[target, new TransitionEvent(`transition${moment}`, { ...init, propertyName })]];
  }
  if (animationName && moment !== "run") {
    return [[target, new AnimationEvent(`animation${moment}`, { ...init, animationName })]];
  }
  return [];
}

function finalEvents(animation, moment, playbackEvent, elapsedMs) {
  tracked.delete(animation);
  const own = [animation, new AnimationPlaybackEvent(playbackEvent)];
  return [...cssEvent(animation, moment, elapsedMs), own];
}

function move(animation, state, elapsed) {
  // The game may have set the time itself. Otherwise ours is kept, free of the browser's rounding.
  if (Math.abs(animation.currentTime - state.time) > EPSILON_MS) state.time = animation.currentTime;
  if (state.fresh || animation.playState !== "running") return;
  state.time += elapsed * state.rate;
  animation.currentTime = state.time;
}

/** Move one animation on, and return its events as pairs of target and event. */
function stepOne(animation, state, elapsed, now) {
  if (animation.playState === "idle" || !animation.effect) {
    return finalEvents(animation, "cancel", "cancel", 0);
  }
  move(animation, state, elapsed);
  const { delay, duration, activeDuration, endTime } = animation.effect.getComputedTiming();
  const events = state.fresh ? cssEvent(animation, "run", 0) : [];
  const active = state.time - delay + EPSILON_MS;
  if (active >= 0 && !state.started) events.push(...cssEvent(animation, "start", 0));
  state.fresh = false;
  state.started ||= active >= 0;
  const left = state.rate < 0 ? state.time : endTime - state.time;
  if (left <= EPSILON_MS && animation.playState !== "paused") {
    // Chromium restarts an animation whose rate is restored while it stands at its end.
    animation.currentTime = Math.min(endTime, state.time + 1) / 2;
    animation.finish();
    return [...events, ...finalEvents(animation, "end", "finish", activeDuration)];
  }
  const iteration = Math.max(0, Math.floor(active / duration));
  if (iteration > state.iteration) events.push(...cssEvent(animation, "iteration", active));
  state.iteration = iteration;
  const untilEvent = Math.min(left, active < 0 ? -active : duration - (active % duration));
  const due = now + (untilEvent || 0) / Math.abs(state.rate) - 1;
  nextAnimationEvent = Math.min(nextAnimationEvent, due);
  return events;
}

/** Yields one callback for each event that is due. */
export function* stepAnimations(now) {
  const elapsed = now - steppedAt;
  steppedAt = now;
  nextAnimationEvent = Infinity;
  freezeAnimations();
  const events = [];
  for (const each of tracked) events.push(...stepOne(...each, elapsed, now));
  for (const [target, event] of events) yield () => dispatch(target, event);
}

export function silenceAnimationEvents(root) {
  for (const type of CSS_EVENTS) listen(root, type, silenceTrusted, true);
}

export function installAnimations(win) {
  after(win.Element.prototype, "animate", (_, __, animation) => freeze(animation));
  after(win.Element.prototype, "attachShadow", (_, __, root) => {
    shadowRoots.add(root);
    silenceAnimationEvents(root);
  });
  for (const name of ["finish", "reverse"]) before(win.Animation.prototype, name, thaw);
  // The browser sends only its own events under their old names too.
  for (const name of ["addEventListener", "removeEventListener"]) {
    before(win.EventTarget.prototype, name, (_, args) => {
      const isOld = typeof args[0] === "string" && /^webkit(Animation|Transition)/.test(args[0]);
      if (isOld) args[0] = args[0].slice("webkit".length).toLowerCase();
    });
  }
  guardAnimations();
}

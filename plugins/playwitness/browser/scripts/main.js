// Installs the harness in the top window and its same-origin frames, and answers the runner.
import { freezeAnimations, installAnimations, silenceAnimationEvents } from "./animations.js";
import { awaitable, toJson, withOwnMethods } from "./builtins.js";
import { installCanvas } from "./canvas.js";
import { installChannel, takeEmissions } from "./channel.js";
import { hideDialog, showDialog } from "./dialog.js";
import { confirmNextFrame, nextRealFrame, reportPickers, stayForEveryFrame } from "./display.js";
import { hints, scrollerFor } from "./hints.js";
import { installImages } from "./images.js";
import { installInput, isDragging, listenFirst, takeReceipt, withhold } from "./input.js";
import { installLoading, waiting } from "./loading.js";
import {
  after, apply, clip, dispatch, lacking, listen, notices, ownEvents, replaceGetter,
  silence, uncontrolled, windows,
} from "./native.js";
import { pump, startPump } from "./pump.js";
import { installRandom, reseed } from "./random.js";
import { installScreen, screenText } from "./screen.js";
import { dialogs, installSeal, leaving } from "./seal.js";
import { sightImages, sightings } from "./sightings.js";
import { survey } from "./survey.js";
import { followDrawing } from "./things.js";
import { clock, installTime } from "./time.js";
import { callbacksUntil, installTimers } from "./timers.js";
import { finishAllPainting } from "./webgl.js";

const SCROLL_SHARE = 0.7;
const INSTALLERS = [
  installRandom, installTime, installAnimations, installTimers, installLoading, installInput,
  installChannel, installSeal, installCanvas, installImages, installScreen, installNavigator,
];

const installed = new WeakSet();
let callbacks = null;

/** Games have test modes. What is judged should be the game that a player gets. */
function installNavigator({ Navigator, navigator: { userAgent } }) {
  const usual = userAgent.replace("HeadlessChrome", "Chrome");
  replaceGetter(Navigator.prototype, "userAgent", () => usual);
  replaceGetter(Navigator.prototype, "webdriver", () => false);
}

function onNewFrame(event) {
  ownEvents.add(event);
  silence(event);
  withOwnMethods(() => install(event.detail));
}

function install(win) {
  const addListeners = () => {
    if (win === window) listen(win, CONFIG.secret, onNewFrame, true);
    listenFirst(win);
    silenceAnimationEvents(win);
  };
  addListeners();
  // A frame keeps its built-ins when its first real document replaces the blank one.
  if (installed.has(win.Document)) return;
  installed.add(win.Document);
  windows.add(win);
  for (const installer of INSTALLERS) installer(win);
  // Rewriting a document removes its window's listeners.
  for (const name of ["open", "write"]) after(win.Document.prototype, name, addListeners);
}

async function settleLayout(isNew) {
  freezeAnimations();
  void document.documentElement?.offsetWidth;
  // A new document needs one frame, for `autofocus` and lazy images.
  const frames = waiting.layout ? 2 : Number(isNew);
  for (let count = 0; count < frames; count++) await nextRealFrame();
}

/** With a screenshot, the runner asks for the text while that is being made. */
function look({ paint, hint }) {
  reportPickers();
  if (paint) finishAllPainting();
  if (paint) confirmNextFrame();
  return { text: hint && !paint ? screenText() : null, hints: hint ? hints() : null };
}

/** The runner will open it, and the game can fake the getter that it was read from. */
function isOwnPage(url) {
  const home = `${location.origin}/`;
  return typeof url === "string" && clip(url, home.length) === home;
}

function takeReport(endsStep) {
  const report = {
    now: clock.now,
    frame: clock.frame,
    callbacks: clock.callbacks,
    emissions: takeEmissions(),
    dialogs: dialogs.texts.splice(0),
    dragging: isDragging(),
    leaving: isOwnPage(leaving.url) ? leaving.url : null,
    notices: [...notices],
    uncontrolled: [...uncontrolled],
    lacking: [...lacking],
    drawn: [...sightings.drawn],
    shown: [...sightings.shown],
  };
  if (endsStep || leaving.url) report.receipt = takeReceipt();
  if (endsStep) dialogs.count = 0;
  leaving.url = null;
  return report;
}

/** Only text goes through a promise, which would call a `then` on `Object.prototype`. */
const reply = (work) => withOwnMethods(() => toJson(work()));

function finish(sight) {
  if (!clock.booted) history.scrollRestoration = "manual";
  clock.booted = true;
  if (sight) withhold(null);
  if (sight?.paint) sightImages();
  return { ...takeReport(sight), ...(sight && look(sight)), finished: true };
}

/** Run game time up to `end`. With `sight`, that ends a step, and says what to look at. */
async function advance(end, sight) {
  if (!callbacks) await awaitable(settleLayout(!clock.booted));
  callbacks ??= callbacksUntil(end);
  followDrawing(end, sight?.hint);
  const signalledBoot = () => !clock.booted && (window.__gameBooted || window.__genBooted);
  const finished = await pump(callbacks, () => leaving.url, signalledBoot);
  if (!finished) return reply(() => ({ ...takeReport(false), finished }));
  callbacks = null;
  await awaitable(settleLayout(false));
  return reply(() => finish(sight));
}

function scroll(dx, dy) {
  const scroller = scrollerFor(dx, dy);
  const [left, top] = [dx * scroller?.clientWidth, dy * scroller?.clientHeight];
  scroller?.scrollBy({ left: left * SCROLL_SHARE, top: top * SCROLL_SHARE, behavior: "instant" });
}

const COMMANDS = {
  hideDialog,
  look,
  screenText,
  scroll,
  showDialog,
  withhold,
  seed: () => CONFIG.seed,
  answer: (text) => void (dialogs.typed = text),
  survey: (samples) => ({ ...survey(samples), ...takeReport(false) }),
};

/** Returns the function through which the runner calls, or nothing in a frame. */
export function start() {
  if (window !== window.top) {
    try {
      dispatch(window.top, new CustomEvent(CONFIG.secret, { detail: window }));
    } catch {
      // A frame of another origin cannot join the clock. The survey records it.
    }
    return null;
  }
  if (CONFIG.used) {
    // Only now, because the last document may have saved something as it was unloaded.
    for (const storage of [localStorage, sessionStorage]) storage.clear();
  }
  reseed(clock.now, -2);
  startPump();
  stayForEveryFrame();
  install(window);
  return (name, ...args) =>
    name === "advance" ? apply(advance, null, args) : reply(() => apply(COMMANDS[name], null, args));
}

// Runs the clock's callbacks. Each is a listener of one message, so the browser itself drains the
// microtasks after it and reports what it throws, at a fraction of the cost of a task apiece.
import { guardAnimations } from "./animations.js";
import { awaitable } from "./builtins.js";
import { askForDrawing } from "./display.js";
import { isLoading, waiting } from "./loading.js";
import { listen, ownEvents, realNow, realTimeout, silence, uncurry } from "./native.js";
import { clock } from "./time.js";

const CALLBACKS_PER_TASK = 160;
// The runner hears from a busy page this often, which tells slow from hung.
const REPORT_EVERY_MS = 1000;
// Some loads, such as the decoding of an image, end only on a real frame.
const WAITS_PER_FRAME = 8;

const { port1, port2 } = new MessageChannel();
const nextTask = port2.postMessage.bind(port2, 0);
const resume = uncurry(Object.getPrototypeOf(function* () {}).prototype.next);
let job = null;

/** True while the clock, and not an input, is what runs the game's code. */
export const isPumping = () => job !== null;

function endJob(finished) {
  job.resolve(finished);
  job = null;
}

/** The next callback, or nothing if this task must end first. */
function nextCallback() {
  if (job.interrupted() || realNow() > job.reportAt) return endJob(false);
  if (isLoading() && !job.impatient()) {
    if (++job.waits % WAITS_PER_FRAME === 0) askForDrawing();
    guardAnimations();
    return void realTimeout(nextTask, 1);
  }
  // A game that posts to itself without end must not stop the clock.
  if (waiting.messages && job.deliveries++ < 4) {
    waiting.messages = false;
    guardAnimations();
    return void realTimeout(nextTask, 0);
  }
  job.deliveries = 0;
  const { value, done } = resume(job.callbacks);
  return done ? endJob(true) : value;
}

function turn(event, isLast) {
  const callback = nextCallback();
  if (!callback) return silence(event);
  if (isLast) nextTask();
  clock.callbacks++;
  clock.reads = 0;
  callback();
}

/** Resolves to whether the callbacks ran out. If they did not, pump the same ones again. */
export function pump(callbacks, interrupted, impatient) {
  const ended = new Promise((resolve) => {
    const reportAt = realNow() + REPORT_EVERY_MS;
    job = { callbacks, interrupted, impatient, resolve, reportAt, deliveries: 0, waits: 0 };
    nextTask();
  });
  return awaitable(ended);
}

export function startPump() {
  // The message leads to the port, with which a game could run the clock or stop it.
  listen(port1, "message", (event) => ownEvents.add(event));
  for (let count = 1; count <= CALLBACKS_PER_TASK; count++) {
    listen(port1, "message", (event) => turn(event, count === CALLBACKS_PER_TASK));
  }
  port1.start();
}

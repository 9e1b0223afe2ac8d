// Real frames, which Chromium may be drawing only when the runner tells it to.
import { openRoots } from "./animations.js";
import { awaitable } from "./builtins.js";
import { realFrame, realTimeout } from "./native.js";

const ASK_AGAIN_MS = 50;

const tellRunner = window[CONFIG.secret];
delete window[CONFIG.secret];

export const askForDrawing = () => tellRunner("draw");

/** A page that asks for a frame only once it has changed may be too late for the runner's. */
export function stayForEveryFrame() {
  if (CONFIG.isDriven) realFrame(stayForEveryFrame);
}

/** With this, the runner knows that the next frame had the page as it is now. */
export const confirmNextFrame = () => realFrame(() => tellRunner("begun"));

/** The list of a `<select>`, or a colour or date picker. A frame of another origin may hide one. */
export function reportPickers() {
  const mayHaveOne = (root) =>
    root.querySelector(":is(select:open, input:open)") || root.activeElement?.contentDocument === null;
  if (CONFIG.isDriven && openRoots().some(mayHaveOne)) tellRunner("picker");
}

export function nextRealFrame() {
  let isWaiting = true;
  (function ask() {
    if (!isWaiting) return;
    tellRunner("frame");
    realTimeout(ask, ASK_AGAIN_MS);
  })();
  return awaitable(new Promise((resolve) => realFrame(() => resolve((isWaiting = false)))));
}

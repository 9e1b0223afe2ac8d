// What would stop the page or leave it: dialogs, pop-ups, navigation, pointer lock, full screen.
import { isWithholding } from "./input.js";
import { clip, dispatch, listen, notices, prevent, replaceGetter, wrap } from "./native.js";
import { addTimer } from "./timers.js";

const MAX_DIALOG_TEXTS = 8;
// A game that asks this often in one step will never like our answers.
const MAX_DIALOGS_PER_STEP = 300;
// Nobody reads these, and each call would be sent out of the page. The channel hears the others.
const UNHEARD_CONSOLE = [
  "assert", "clear", "count", "countReset", "dir", "dirxml", "group", "groupCollapsed", "groupEnd",
  "table", "time", "timeEnd", "timeLog", "trace",
];
const ANSWERS = ["Player", "1", "5", "y"];

export const dialogs = { texts: [], count: 0, typed: null };

/** The game's own page that it asked to go to. The runner takes it there, on the same clock. */
export const leaving = { url: null };

function noteDialog(message) {
  if (++dialogs.count > MAX_DIALOGS_PER_STEP) {
    throw new DOMException("playwitness stopped a dialog that kept coming back", "AbortError");
  }
  const text = clip(message ?? "", 300);
  if (dialogs.texts.length < MAX_DIALOG_TEXTS && !dialogs.texts.includes(text)) {
    dialogs.texts.push(text);
  }
}

function installDialogs(win) {
  wrap(win, "alert", (_, __, [message]) => noteDialog(message));
  wrap(win, "confirm", (_, __, [message]) => {
    noteDialog(message);
    return dialogs.count <= MAX_DIALOG_TEXTS;
  });
  wrap(win, "prompt", (_, __, [message, suggested]) => {
    noteDialog(message);
    const first = dialogs.count === 1 && (dialogs.typed || suggested);
    return first ? `${first}` : ANSWERS[(dialogs.count - 1) % ANSWERS.length];
  });
  wrap(win, "print", () => {});
}

function emulateMode(win, notice, { enter, exit, element, change }) {
  let holder = null;
  const switchTo = (next) => {
    notices.add(notice);
    return new win.Promise((resolve) =>
      addTimer(() => {
        const changed = holder !== next;
        holder = next;
        resolve();
        if (changed) dispatch(win.document, new Event(change, { bubbles: true }));
      }),
    );
  };
  for (const name of enter) wrap(win.Element.prototype, name, (_, self) => switchTo(self));
  wrap(win.Document.prototype, exit, () => switchTo(null));
  replaceGetter(win.Document.prototype, element, () => holder);
}

function onNavigate(event) {
  const { url, sameDocument } = event.destination;
  if (sameDocument || !event.cancelable) return;
  prevent(event);
  if (event.downloadRequest !== null) notices.add("download");
  else if (!url.startsWith(`${location.origin}/`)) notices.add("outside-navigation");
  else if (!isWithholding()) leaving.url = url;
}

export function installSeal(win) {
  installDialogs(win);
  wrap(win, "open", () => notices.add("pop-up") && null);
  // In a player's tab these do nothing. Ours is alone in its window, where they would work.
  for (const name of ["close", "moveBy", "moveTo", "resizeBy", "resizeTo"]) wrap(win, name, () => {});
  // Playwright's own block covers `navigator.serviceWorker`, but not its prototype.
  wrap(win.ServiceWorkerContainer?.prototype, "register", () =>
    Promise.reject(new DOMException("playwitness runs no ServiceWorker", "SecurityError")),
  );
  for (const name of UNHEARD_CONSOLE) wrap(win.console, name, () => {});
  emulateMode(win, "pointer-lock", {
    enter: ["requestPointerLock"],
    exit: "exitPointerLock",
    element: "pointerLockElement",
    change: "pointerlockchange",
  });
  emulateMode(win, "full-screen", {
    enter: ["requestFullscreen", "webkitRequestFullscreen", "webkitRequestFullScreen"],
    exit: "exitFullscreen",
    element: "fullscreenElement",
    change: "fullscreenchange",
  });
  if (win === window) listen(win.navigation, "navigate", onNavigate);
}

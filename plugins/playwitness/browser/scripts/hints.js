// What helps the explorer choose. None of it is evidence.
import { hasAnimationEndingWithin } from "./animations.js";
import { listenedTypes, listeners } from "./input.js";
import { clip, stringify } from "./native.js";
import { boxOf, onScreen, opacityThrough, shownWindows, styleOf } from "./screen.js";
import { digest, thingsAmong } from "./things.js";
import { hasTimeoutWithin } from "./timers.js";
import { usesWebGL } from "./webgl.js";

const MAX_ELEMENTS_READ = 4000;
const MAX_CONTROLS = 300;
const MAX_STATE_CHARS = 4000;
const ROW_HEIGHT = 24;
const SOON_MS = 2400;
const CONTROLS =
  "button, a[href], input, textarea, select, summary, [role=button], [draggable=true]";
const TEXT_FIELDS = "textarea, input:not([type]), [type=text], [type=number], [type=search]";
const HANDLED = ["click", "pointerdown", "mousedown", "touchstart", "touchend"].concat(
  ["pointerup", "mouseup", "pointermove", "mousemove", "touchmove", "dragstart"],
  ["keydown", "keyup", "keypress"],
);
const PRESS_HANDLERS = HANDLED.slice(0, 5).map((type) => `on${type}`);
const STATE_HOOKS = [
  (win) => win.render_game_to_text?.(),
  (win) => win.gameAPI?.getState?.(),
  (win) => win.getGameState?.(),
  (win) => win.__GAME_STATE__,
  (win) => win.__gameTest?.getSnapshot?.(),
  (win) => win.__GAME_DIAGNOSTICS__,
];

const handlesPress = (element) =>
  listeners.has(element) || PRESS_HANDLERS.some((name) => element[name]);

/** One of many like children, on whose behalf the parent listens. */
function isDelegated(element) {
  const parent = element.closest("td") === element ? element.closest("table") : element.parentElement;
  const twin = element.nextElementSibling ?? element.previousElementSibling;
  const isAlike = twin?.localName === element.localName && twin.clientWidth === element.clientWidth;
  return isAlike && parent !== element.ownerDocument.body && handlesPress(parent);
}

function invitesInput(element) {
  if (element.matches(":disabled, html, body")) return false;
  if (element.matches(CONTROLS) || handlesPress(element) || isDelegated(element)) return true;
  const { cursor } = styleOf(element);
  return /pointer|grab|move/.test(cursor) && styleOf(element.parentElement).cursor !== cursor;
}

function kindOfControl(element) {
  if (element.localName === "canvas") return "canvas";
  if (element.matches(TEXT_FIELDS)) return "field";
  const isHandle = element.matches("[draggable=true], [type=range]");
  return isHandle || /grab|move/.test(styleOf(element).cursor) ? "handle" : "button";
}

function describeControl({ win, element, rect }) {
  const [x, y] = [(rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2];
  const isOutside = element.href?.startsWith?.("http") && element.origin !== location.origin;
  const isReachable = element.contains(win.document.elementFromPoint(x, y));
  if (isOutside || !isReachable || opacityThrough(element) < 0.05) return [];
  const name = element.innerText ?? element.textContent;
  const label = name || element.value || element.ariaLabel || element.title || "";
  const { backgroundColor, backgroundImage, backgroundPosition } = styleOf(element);
  const looks = [element.getAttribute("class"), backgroundColor, backgroundImage]
    .concat(backgroundPosition, element.getAttribute("src"), element.innerHTML.slice(0, 400))
    .join();
  return {
    kind: kindOfControl(element),
    box: boxOf(win, rect),
    label: clip(`${label}`.replace(/\s+/g, " ").trim(), 120),
    looks: `${digest(looks)}`,
  };
}

function shownElements(win) {
  return [...win.document.querySelectorAll("*")]
    .slice(0, MAX_ELEMENTS_READ)
    .map((element) => ({ win, element, rect: onScreen(win, element.getBoundingClientRect()) }))
    .filter(({ rect }) => rect);
}

function rowDigests(shown) {
  const rows = {};
  for (const { element, rect } of shown) {
    const row = Math.floor((rect.top + rect.bottom) / 2 / ROW_HEIGHT);
    const attributes = [...element.attributes].map(({ value }) => value.slice(0, 200));
    rows[row] = digest(`${attributes}${element.value}${element.checked}`, rows[row]);
  }
  return rows;
}

/** The page if it can move that way, else the largest panel on the screen that can. */
export function scrollerFor(dx, dy) {
  const [start, size, view] = dy
    ? ["scrollTop", "scrollHeight", "clientHeight"]
    : ["scrollLeft", "scrollWidth", "clientWidth"];
  const hasRoom = (each) => (dx + dy > 0 ? each[size] - each[view] - each[start] : each[start]) > 4;
  const overflow = (element) => (element ? styleOf(element)[dy ? "overflowY" : "overflowX"] : "");
  const page = document.scrollingElement;
  const isLocked = [document.documentElement, document.body].map(overflow).includes("hidden");
  if (page && !isLocked && hasRoom(page)) return page;
  const area = (element) => element.clientWidth * element.clientHeight;
  return [...document.querySelectorAll("body, body *")]
    .slice(0, MAX_ELEMENTS_READ)
    .filter((each) => hasRoom(each) && /auto|scroll/.test(overflow(each)))
    .filter((each) => onScreen(window, each.getBoundingClientRect()))
    .sort((a, b) => area(b) - area(a))[0];
}

function claimedState() {
  for (const read of STATE_HOOKS) {
    try {
      const state = read(window);
      if (state) return clip(typeof state === "string" ? state : stringify(state), MAX_STATE_CHARS);
    } catch {
      // A hook is only a claim, so a broken one is passed over.
    }
  }
  return "";
}

export function hints() {
  const all = shownWindows();
  const shown = all.flatMap(shownElements);
  const controls = shown.filter(({ element }) => invitesInput(element)).slice(0, MAX_CONTROLS);
  const canvases = shown.filter(({ element }) => element.localName === "canvas");
  const holders = all
    .flatMap((win) => [win, win.document])
    .concat([...controls, ...canvases].map(({ element }) => element));
  return {
    controls: controls.flatMap(describeControl),
    canvases: canvases.map(({ win, rect }) => boxOf(win, rect)),
    listens: [...listenedTypes, ...HANDLED.filter((t) => holders.some((each) => each[`on${t}`]))],
    scrolls: ["up", "down"].filter((_, down) => scrollerFor(0, down ? 1 : -1)),
    page_height: document.scrollingElement?.scrollHeight ?? 0,
    labels_below: [...document.querySelectorAll("button, [onclick], [role=button]")]
      .filter((each) => each.getBoundingClientRect().bottom > innerHeight)
      .slice(0, 20)
      .map((each) => clip(each.textContent.trim(), 80)),
    rows: rowDigests(shown),
    busy: hasTimeoutWithin(SOON_MS) || hasAnimationEndingWithin(SOON_MS),
    state: claimedState(),
    webgl: usesWebGL(),
    has_focused_button: !!document.querySelector(":is(button, [type=button], [type=submit]):focus")
      ?.checkVisibility({ visibilityProperty: true }),
    ...thingsAmong(shown),
  };
}

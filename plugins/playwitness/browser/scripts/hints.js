// What helps the explorer choose. None of it is evidence.
import { listenedTypes, listeners } from "./input.js";
import { clip, stringify } from "./native.js";
import { boxOf, onScreen, opacityThrough, shownWindows, styleOf } from "./screen.js";
import { frameLoops } from "./timers.js";

const MAX_ELEMENTS_READ = 4000;
const MAX_CONTROLS = 300;
const MAX_STATE_CHARS = 4000;
const CONTROLS = "button, a[href], input, textarea, select, summary, [role=button], [draggable=true]";
const TEXT_FIELDS = "textarea, input:not([type]), [type=text], [type=number], [type=search]";
const HANDLERS = ["onclick", "onpointerdown", "onmousedown", "ontouchstart", "ontouchend"];
const STATE_HOOKS = [
  (win) => win.render_game_to_text?.(),
  (win) => win.gameAPI?.getState?.(),
  (win) => win.getGameState?.(),
  (win) => win.__GAME_STATE__,
  (win) => win.__gameTest?.getSnapshot?.(),
  (win) => win.__GAME_DIAGNOSTICS__,
];

function invitesInput(element) {
  if (element.matches(":disabled, html, body")) return false;
  if (element.matches(CONTROLS) || listeners.has(element)) return true;
  if (HANDLERS.some((name) => element[name])) return true;
  const { cursor } = styleOf(element);
  return /pointer|grab|move/.test(cursor) && styleOf(element.parentElement).cursor !== cursor;
}

function describeControl(win, element, rect) {
  const hit = win.document.elementFromPoint((rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2);
  if (!element.contains(hit) || opacityThrough(element) < 0.05) return [];
  const label = element.innerText || element.value || element.ariaLabel || element.title || "";
  const { cursor, backgroundColor, backgroundImage } = styleOf(element);
  const leaves = element.localName === "a" && element.href.startsWith("http") && element.origin !== location.origin;
  if (leaves) return [];
  let kind = element.localName === "canvas" ? "canvas" : "button";
  if (element.matches(TEXT_FIELDS)) kind = "field";
  else if (element.matches("[draggable=true], [type=range]") || /grab|move/.test(cursor)) kind = "handle";
  const looks = `${element.getAttribute("class")} ${backgroundColor} ${backgroundImage.slice(-40)}`;
  return [{ kind, box: boxOf(win, rect), label: clip(`${label}`.replace(/\s+/g, " ").trim(), 80), looks: clip(looks, 160) }];
}

function controlsIn(win) {
  const elements = [...win.document.querySelectorAll("*")].slice(0, MAX_ELEMENTS_READ);
  return elements.flatMap((element) => {
    const rect = onScreen(win, element.getBoundingClientRect());
    return rect && invitesInput(element) ? describeControl(win, element, rect) : [];
  });
}

function canvasesIn(win) {
  return [...win.document.querySelectorAll("canvas")].flatMap((canvas) => {
    const rect = onScreen(win, canvas.getBoundingClientRect());
    return rect ? [boxOf(win, rect)] : [];
  });
}

/** The page if it can move that way, else the largest panel on the screen that can. */
export function scrollerFor(dx, dy) {
  const hasRoom = ({ scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth }) =>
    dy
      ? (dy > 0 ? scrollHeight - clientHeight - scrollTop : scrollTop) > 4
      : (dx > 0 ? scrollWidth - clientWidth - scrollLeft : scrollLeft) > 4;
  const overflow = (element) => (element ? styleOf(element)[dy ? "overflowY" : "overflowX"] : "");
  const page = document.scrollingElement;
  const locked = [document.documentElement, document.body].some((each) => overflow(each) === "hidden");
  if (page && !locked && hasRoom(page)) return page;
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
  const handled = (type) => all.some((win) => win[`on${type}`] || win.document[`on${type}`] || win.document.body?.[`on${type}`]);
  return {
    controls: all.flatMap(controlsIn).slice(0, MAX_CONTROLS),
    canvases: all.flatMap(canvasesIn),
    listens: [...listenedTypes, ...["keydown", "keyup", "keypress", "mousemove"].filter(handled)],
    scrolls: [["down", 1], ["up", -1]].filter(([, dy]) => scrollerFor(0, dy)).map(([name]) => name),
    state: claimedState(),
    frame_loops: frameLoops(),
  };
}

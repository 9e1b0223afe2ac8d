// The text tap: the text that a player can see, each piece with its box in the top window.
import { colourAlpha } from "./canvas.js";
import { FAINT, textsOn } from "./lettering.js";
import { clip, getOwnPropertyDescriptor, openWindows, uncurry } from "./native.js";

const MAX_TEXT_CHARS = 300;
const MAX_TEXT_NODES = 5000;

// None of these is the game's work, and a caret blinks in real time.
const QUIET_STYLE = `* { caret-color: transparent !important;
  -webkit-tap-highlight-color: transparent !important }
  ::selection { background: transparent !important }`;
// Hit testing tells what covers what, so for a moment everything must take part in it.
const SOLID_STYLE = "* { pointer-events: auto !important }";

export function adoptStyle(win, css) {
  const sheet = new win.CSSStyleSheet();
  sheet.replaceSync(css);
  win.document.adoptedStyleSheets.push(sheet);
  return () => win.document.adoptedStyleSheets.pop();
}

export function installScreen(win) {
  adoptStyle(win, QUIET_STYLE);
  // The real window is shrunk to save drawing.
  [win.outerWidth, win.outerHeight] = CONFIG.size;
}

export const styleOf = (element) => getComputedStyle(element);

// A game's `var innerWidth` replaces the window's.
const widthOf = uncurry(getOwnPropertyDescriptor(window, "innerWidth").get);
const heightOf = uncurry(getOwnPropertyDescriptor(window, "innerHeight").get);

/** The part of a rectangle that is inside its window, or null if too little is. */
export function onScreen(win, { left, top, right, bottom }) {
  const [x0, y0] = [Math.max(left, 0), Math.max(top, 0)];
  const [x1, y1] = [Math.min(right, widthOf(win)), Math.min(bottom, heightOf(win))];
  return x1 - x0 >= 2 && y1 - y0 >= 2 ? { left: x0, top: y0, right: x1, bottom: y1 } : null;
}

/** Four integers, even if the game has replaced what they were measured with. */
export const wholeBox = (x, y, width, height) => [whole(x), whole(y), whole(width), whole(height)];
const whole = (length) => Math.round(length) | 0;

export function boxOf(win, { left, top, right, bottom }) {
  let [x, y] = [left, top];
  for (let frame = win.frameElement; frame; frame = frame.ownerDocument.defaultView.frameElement) {
    const outer = frame.getBoundingClientRect();
    [x, y] = [x + outer.left + frame.clientLeft, y + outer.top + frame.clientTop];
  }
  return wholeBox(x, y, right - left, bottom - top);
}

export function opacityThrough(element) {
  let opacity = 1;
  for (let each = element; each; each = each.parentElement) opacity *= styleOf(each).opacity;
  return opacity;
}

function showsThrough(element) {
  const { backgroundColor, backgroundImage } = styleOf(element);
  const gradient = backgroundImage.includes("gradient") && !backgroundImage.includes("rgba");
  return 1 - (gradient ? 1 : colourAlpha(backgroundColor)) * opacityThrough(element);
}

function isUncovered(element, { left, top, right, bottom }) {
  const [root, x, y] = [element.getRootNode(), (left + right) / 2, (top + bottom) / 2];
  // Most text is on top, and the topmost element is found sooner than all of them.
  const stack = element.contains(root.elementFromPoint(x, y)) ? [element] : root.elementsFromPoint(x, y);
  const depth = stack.findIndex((each) => element.contains(each));
  const above = stack.slice(0, depth).filter((each) => !each.contains(element));
  const light = above.reduce((share, each) => share * showsThrough(each), opacityThrough(element));
  return depth >= 0 && light > FAINT;
}

function hasInk(element) {
  const style = styleOf(element);
  const fill = element instanceof element.ownerDocument.defaultView.SVGElement ? "" : style.webkitTextFillColor;
  if (colourAlpha(fill) > FAINT || style.textShadow !== "none") return true;
  for (let each = element; each; each = each.parentElement) {
    if (styleOf(each).backgroundClip.includes("text")) return true;
  }
  return parseFloat(style.webkitTextStrokeWidth) > 0;
}

const isWritten = (element) =>
  element.checkVisibility({ visibilityProperty: true }) && hasInk(element);

function blockOf(element) {
  let block = element;
  while (block.parentElement && styleOf(block).display === "inline") block = block.parentElement;
  return block;
}

/** A number that stands alone may have its caption in a style sheet. */
function styledCaption({ data, parentElement }) {
  if (!/^\s*\d+\s*$/.test(data)) return "";
  const styles = ["::before", "::after"].map((part) => getComputedStyle(parentElement, part));
  const shown = styles.filter(({ display, visibility }) => display !== "none" && visibility === "visible");
  return shown.map(({ content }) => /^"(.*\p{L}.*)"$/u.exec(content)?.[1].concat(" ") ?? "").join("");
}

function* piecesIn(root, win) {
  const walker = win.document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  const range = win.document.createRange();
  for (let count = 0; count < MAX_TEXT_NODES && walker.nextNode(); ) {
    const node = walker.currentNode;
    if (node.shadowRoot) yield* piecesIn(node.shadowRoot, win);
    else if (node.localName === "canvas") yield* canvasPieces(node);
    else if (node.localName === "br") yield { gap: true, ends: true };
    else if (node.localName === "input" && !/radio|checkbox|range|color|password/.test(node.type)) {
      yield { element: node, text: node.value || node.placeholder, rect: node.getBoundingClientRect() };
    } else if (node.nodeType === Node.TEXT_NODE && node.parentElement) {
      if (!node.data.trim()) yield { gap: true };
      else if (++count && isWritten(node.parentElement)) {
        range.selectNode(node);
        const rect = range.getBoundingClientRect();
        const text = styledCaption(node) + node.data;
        yield { element: node.parentElement, text, rect, flows: true };
      }
    }
  }
}

function* canvasPieces(canvas) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const [zoomX, zoomY] = [width / canvas.width, height / canvas.height];
  for (const { text, opacity, box: [x0, y0, x1, y1] } of textsOn(canvas)) {
    if (opacity <= FAINT) continue;
    const rect = new DOMRect(left + x0 * zoomX, top + y0 * zoomY, (x1 - x0) * zoomX, (y1 - y0) * zoomY);
    yield { element: canvas, text, rect, source: "canvas" };
  }
}

/** Pieces that flow in one block are one text, as `Score: <b>10</b>` is to a reader. */
function joined(pieces) {
  const texts = [];
  for (const { element, text, rect, flows, gap, ends, source = "dom" } of pieces) {
    const last = texts.at(-1);
    if (gap) {
      if (last) Object.assign(last, { text: `${last.text} `, block: ends ? null : last.block });
      continue;
    }
    const block = flows ? blockOf(element) : null;
    if (block && block === last?.block) {
      const { left, top, right, bottom } = last.rect;
      last.text += rect.left - right > 3 ? ` ${text}` : text;
      last.rect = {
        left: Math.min(left, rect.left), top: Math.min(top, rect.top),
        right: Math.max(right, rect.right), bottom: Math.max(bottom, rect.bottom),
      };
    } else texts.push({ text, rect, block, source });
  }
  return texts;
}

/** It restyles the whole page, so it is used only if a text or a cover lets the pointer through. */
function needsSolidStyle(win, pieces) {
  const ignoresPointer = (element) => element && styleOf(element).pointerEvents === "none";
  const covers = (element) => ignoresPointer(element) && showsThrough(element) <= FAINT;
  return pieces.some(({ element }) => ignoresPointer(element)) ||
    [...win.document.querySelectorAll("body *")].slice(0, MAX_TEXT_NODES).some(covers);
}

function textIn(win) {
  const pieces = [...piecesIn(win.document, win)]
    .map((piece) => (piece.gap ? piece : { ...piece, rect: onScreen(win, piece.rect) }))
    .filter((piece) => piece.gap || (piece.rect && piece.text));
  const restore = needsSolidStyle(win, pieces) ? adoptStyle(win, SOLID_STYLE) : null;
  const visible = pieces.filter((piece) => piece.gap || isUncovered(piece.element, piece.rect));
  restore?.();
  return joined(visible).map(({ text, rect, source }) => ({
    text: clip(text.replace(/\s+/g, " ").trim(), MAX_TEXT_CHARS),
    box: boxOf(win, rect),
    source,
  }));
}

export function shownWindows() {
  const isShown = (frame) =>
    !frame || (frame.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
      onScreen(frame.ownerDocument.defaultView, frame.getBoundingClientRect()));
  return openWindows().filter((win) => isShown(win.frameElement));
}

export const screenText = () => shownWindows().flatMap(textIn);

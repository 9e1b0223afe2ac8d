// A dialog is no part of the page, so it is drawn for the screenshot alone, by a style sheet.
import { adoptStyle, screenText, wholeBox } from "./screen.js";

const MAX_WIDTH_PX = 560;
const MARGIN_PX = 16;

let takeDown = null;

const quoted = (text) =>
  `"${[...text].map((character) => `\\${character.codePointAt(0).toString(16)} `).join("")}"`;

function draw(text, left, top, width) {
  const rules = [
    "all: initial", `content: ${quoted(text)}`, "position: fixed", "z-index: 2147483647",
    `left: ${left}px`, `top: ${top}px`, `width: ${width}px`,
    `max-height: ${innerHeight - 2 * MARGIN_PX}px`, "overflow: hidden", "box-sizing: border-box",
    "padding: 12px", "border: 2px solid #444", "background: #fff", "color: #000",
    "font: 22px/30px sans-serif", "white-space: pre-line", "overflow-wrap: anywhere",
    "pointer-events: none",
  ];
  hideDialog();
  takeDown = adoptStyle(window, `html::after { ${rules.join(" !important;")} !important }`);
}

const overlaps = ([x, y, width, height], [left, top, across, down]) =>
  x < left + across && left < x + width && y < top + down && top < y + height;

/** Draws the text where it hides the least of the page's own, and returns its box. */
export function showDialog(text) {
  const texts = screenText();
  const width = Math.min(MAX_WIDTH_PX, innerWidth - 2 * MARGIN_PX);
  const left = Math.round((innerWidth - width) / 2);
  draw(text, left, 0, width);
  const height = Math.ceil(parseFloat(getComputedStyle(document.documentElement, "::after").height)) || 0;
  const room = innerHeight - height - 2 * MARGIN_PX;
  const hidden = (box) => texts.filter((each) => overlaps(each.box, box)).length;
  const [box] = [0.5, 0.25, 0.75, 0, 1]
    .map((share) => [left, MARGIN_PX + Math.round(room * share), width, height])
    .sort((a, b) => hidden(a) - hidden(b));
  draw(text, left, box[1], width);
  return wholeBox(...box);
}

export function hideDialog() {
  takeDown?.();
  takeDown = null;
}

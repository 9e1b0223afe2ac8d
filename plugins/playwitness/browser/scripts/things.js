// The things in play, for the explorer: small elements, and what was last drawn on a 2D canvas.
// They cost a tenth of a screenshot. None of it is evidence.
import { after } from "./native.js";
import { boxOf, onScreen, styleOf } from "./screen.js";
import { clock } from "./time.js";

const MAX_SHAPES = 1500;
const MAX_THINGS = 200;
// More of one look are a background: stars, bricks or empty cells.
const MAX_ALIKE = 30;
const SMALLEST_THING = 6;
const ONE_FRAME_MS = 20;

const drawings = new WeakMap();
const imageNumbers = new WeakMap();
let imageCount = 0;
let drawingEnd = null;

export function digest(text, start = 0) {
  let hash = start;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
}

/** The canvas's drawing, unless it is redrawn on every frame and this one is not the last. */
function drawingOn({ canvas }) {
  if (!drawings.has(canvas)) drawings.set(canvas, { at: -Infinity, shapes: [], path: [] });
  const drawing = drawings.get(canvas);
  if (drawing.at !== clock.now) {
    drawing.isNoted = drawingEnd - clock.now < ONE_FRAME_MS || clock.now - drawing.at > ONE_FRAME_MS;
    drawing.at = clock.now;
    if (drawing.isNoted) [drawing.shapes, drawing.path] = [[], []];
  }
  return drawing.isNoted && drawing.shapes.length < MAX_SHAPES ? drawing : null;
}

function addToPath({ path }, context, x, y, width = 0, height = 0) {
  const { a, b, c, d, e, f } = context.getTransform();
  for (const [u, v] of [[x, y], [x + width, y + height], [x, y + height], [x + width, y]]) {
    path.push([a * u + c * v + e, b * u + d * v + f]);
  }
}

function addShape(drawing, look, points) {
  const [xs, ys] = [0, 1].map((axis) => points.slice(0, MAX_SHAPES).map((point) => point[axis]));
  const box = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  if (box.every(Number.isFinite)) drawing.shapes.push({ look, box });
}

function addBox(drawing, context, look, ...box) {
  const path = [];
  addToPath({ path }, context, ...box);
  addShape(drawing, look, path);
}

const paintOf = (style) => (typeof style === "string" ? style : "gradient");

function imageShape(drawing, context, [source, ...numbers]) {
  if (!imageNumbers.has(source)) imageNumbers.set(source, ++imageCount);
  const [x, y, width = source.width, height = source.height] = numbers.slice(numbers.length === 8 ? 4 : 0);
  const look = `${imageNumbers.get(source)} ${Math.round(width / 8)} ${Math.round(height / 8)}`;
  addBox(drawing, context, look, x, y, width, height);
}

function textShape(drawing, context, [text, x, y]) {
  const size = context.measureText(text);
  const [left, up] = [size.actualBoundingBoxLeft, size.actualBoundingBoxAscent];
  const extent = [left + size.actualBoundingBoxRight, up + size.actualBoundingBoxDescent];
  addBox(drawing, context, `${text}`.slice(0, 20), x - left, y - up, ...extent);
}

const corner = (drawing, context, numbers) => addToPath(drawing, context, ...numbers.slice(-2));
const rectangle = (drawing, context, numbers) => addToPath(drawing, context, ...numbers.slice(0, 4));
const NOTES = {
  beginPath: (drawing) => (drawing.path = []),
  moveTo: corner,
  lineTo: corner,
  quadraticCurveTo: corner,
  bezierCurveTo: corner,
  rect: rectangle,
  roundRect: rectangle,
  arc: (drawing, context, [x, y, r]) => addToPath(drawing, context, x - r, y - r, 2 * r, 2 * r),
  ellipse: (drawing, context, [x, y, w, h]) => addToPath(drawing, context, x - w, y - h, 2 * w, 2 * h),
  fill: (drawing, context) => addShape(drawing, `path ${paintOf(context.fillStyle)}`, drawing.path),
  stroke: (drawing, context) => addShape(drawing, `line ${paintOf(context.strokeStyle)}`, drawing.path),
  fillRect: (drawing, context, box) => addBox(drawing, context, paintOf(context.fillStyle), ...box),
  drawImage: imageShape,
  fillText: textShape,
};

/** Game time is about to run up to `end`. Only a page that is asked for hints pays for this. */
export function followDrawing(end, isWanted) {
  if (drawingEnd === null && !isWanted) return;
  for (const [name, note] of drawingEnd === null ? Object.entries(NOTES) : []) {
    after(CanvasRenderingContext2D.prototype, name, (context, args) => {
      const drawing = drawingOn(context);
      if (drawing) note(drawing, context, args);
    });
  }
  drawingEnd = end;
}

function drawnThings({ win, element }) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const [zoomX, zoomY] = [width / element.width, height / element.height];
  const inside = (value, limit) => Math.min(Math.max(value, 0), limit);
  return (drawings.get(element)?.shapes ?? []).map(({ look, box }) => {
    const [x0, x1] = [box[0], box[2]].map((x) => left + inside(x * zoomX, width));
    const [y0, y1] = [box[1], box[3]].map((y) => top + inside(y * zoomY, height));
    return { win, look, rect: onScreen(win, { left: x0, top: y0, right: x1, bottom: y1 }) };
  });
}

function elementThing({ win, element, rect }) {
  const { position, backgroundColor, visibility, opacity } = styleOf(element);
  const isLoose = position === "absolute" || !element.firstElementChild;
  if (!isLoose || visibility === "hidden" || opacity === "0") return [];
  const icon = /^\P{N}{1,3}$/u.exec(element.textContent.trim()) ?? "";
  return { win, rect, look: `${element.getAttribute("class")} ${backgroundColor} ${icon}` };
}

/** `shown` are the elements on the screen. `drawing` is a digest of all that is on the canvases. */
export function thingsAmong(shown) {
  const isCanvas = ({ element }) => element.localName === "canvas";
  const drawn = shown.filter(isCanvas).flatMap(drawnThings);
  const all = [...drawn, ...shown.filter((each) => !isCanvas(each)).flatMap(elementThing)]
    .filter(({ rect }) => rect)
    .map(({ win, rect, look }) => [digest(look), boxOf(win, rect)])
    .filter(([, [, , width, height]]) => Math.min(width, height) >= SMALLEST_THING)
    .filter(([, [, , width, height]]) => width * height * 5 < innerWidth * innerHeight);
  const counts = Map.groupBy(all, ([look]) => look);
  return {
    things: all.filter(([look]) => counts.get(look).length <= MAX_ALIKE).slice(0, MAX_THINGS),
    drawing: drawn.reduce((sum, { look, rect }) => digest(`${look}${rect?.left}${rect?.top}`, sum), 0),
  };
}

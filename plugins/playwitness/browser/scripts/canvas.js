// Follows 2D drawing: which text is still on each canvas, and when all of it is painted over.
import { bringsImages, dropImages, followImages2d, passImages } from "./images.js";
import { addText, cover, dropTexts, FAINT, hasText, holdsCentre, max, min, textsOn } from "./lettering.js";
import { checkCanvas } from "./limits.js";
import { after, afterSet, apply, before, clip, lacking, wrap } from "./native.js";
import { followTextures } from "./textures.js";
import { clock } from "./time.js";
import { finishPainting, installWebGL, watchWebGL } from "./webgl.js";

const MAX_MEASUREMENTS = 2000;

const seeThroughGradients = new WeakSet();
const panels = new WeakMap();
const measurements = new Map();
const followedKinds = new WeakSet();
const savesSinceClip = new WeakMap();

// These run for every rectangle, image and text that a game draws, so they allocate little.
function placed(context, x, y, width, height) {
  const { a, b, c, d, e, f } = context.getTransform();
  const left = a * x + c * y + e + min(a * width, 0) + min(c * height, 0);
  const top = b * x + d * y + f + min(b * width, 0) + min(d * height, 0);
  const across = Math.abs(a * width) + Math.abs(c * height);
  return [left, top, left + across, top + Math.abs(b * width) + Math.abs(d * height)];
}

export function colourAlpha(colour) {
  const alpha = /^(?:rgba|hsla)\((?:[^,]+,){3}([^)]+)\)|\/ *([\d.]+)\)/.exec(colour);
  return alpha ? Number(alpha[1] ?? alpha[2]) : 1;
}

function opacityOf(context, style) {
  if (context.globalCompositeOperation !== "source-over") return 0;
  if (typeof style === "string") return context.globalAlpha * colourAlpha(style);
  return style.addColorStop && !seeThroughGradients.has(style) ? context.globalAlpha : 0;
}

function measure(context, text) {
  const key = `${context.font}|${context.textAlign}|${context.textBaseline}|${text}`;
  if (measurements.size > MAX_MEASUREMENTS) measurements.clear();
  if (!measurements.has(key)) {
    const size = context.measureText(text);
    const [left, up] = [size.actualBoundingBoxLeft, size.actualBoundingBoxAscent];
    const extent = [left + size.actualBoundingBoxRight, up + size.actualBoundingBoxDescent];
    measurements.set(key, [left, up, ...extent]);
  }
  return measurements.get(key);
}

function onText(context, [value, x, y], style) {
  const text = clip(value, 300).trim();
  const opacity = context.globalAlpha * (typeof style === "string" ? colourAlpha(style) : 1);
  if (!text || opacity <= FAINT) return;
  const [left, up, width, height] = measure(context, `${value}`);
  addText(context.canvas, text, placed(context, x - left, y - up, width, height), opacity);
}

function onFillRect(context, [x, y, width, height]) {
  const { canvas } = context;
  const mayCoverAll = x <= 0 && y <= 0 && width * 4 >= canvas.width && height * 4 >= canvas.height;
  if (!mayCoverAll && !hasText(canvas)) return;
  const box = placed(context, +x, +y, +width, +height);
  const opacity = () => opacityOf(context, context.fillStyle);
  cover(canvas, box, opacity);
  if (!mayCoverAll || opacity() < 1 || !CONFIG.skipPaint || context.filter !== "none") return;
  if (savesSinceClip.has(context)) return;
  const { b, c } = context.getTransform();
  const [left, top, right, bottom] = box;
  // Chromium drops the drawing that it has not painted yet when it sees the canvas cleared.
  if (!b && !c && left <= 0 && top <= 0 && right >= canvas.width && bottom >= canvas.height) {
    context.clearRect(x, y, width, height);
  }
}

const leavesMark = ({ canvas, globalAlpha }, [left, top, right, bottom]) =>
  globalAlpha > 0 && min(right, canvas.width) > max(left, 0) && min(bottom, canvas.height) > max(top, 0);

function onDrawImage(context, [source, ...numbers]) {
  const copied = textsOn(source);
  const isNew = bringsImages(source, context.canvas);
  if (!isNew && !copied.length && !hasText(context.canvas)) return;
  const whole = [0, 0, source.width, source.height];
  const [sx, sy, sw, sh] = numbers.length === 8 ? numbers : whole;
  const [x, y, width = sw, height = sh] = numbers.length === 8 ? numbers.slice(4) : numbers;
  const place = placed(context, x, y, width, height);
  if (isNew && leavesMark(context, place)) passImages(source, context.canvas);
  cover(context.canvas, place, () => context.globalAlpha, clock.frame);
  const [zoomX, zoomY] = [width / sw, height / sh];
  for (const { text, box, opacity } of copied) {
    if (!holdsCentre([sx, sy, sx + sw, sy + sh], box)) continue;
    const [x0, y0, x1, y1] = box;
    const size = [(x1 - x0) * zoomX, (y1 - y0) * zoomY];
    const moved = placed(context, x + (x0 - sx) * zoomX, y + (y0 - sy) * zoomY, ...size);
    addText(context.canvas, text, moved, opacity * context.globalAlpha);
  }
}

/** Most games never clip, so only those that do pay for counting saves. */
function followClips(kind) {
  let counting = false;
  const count = (change) => (context) => {
    const saves = savesSinceClip.get(context) + change;
    if (saves >= 0) savesSinceClip.set(context, saves);
    else savesSinceClip.delete(context);
  };
  after(kind, "clip", (context) => {
    if (!savesSinceClip.has(context)) savesSinceClip.set(context, 0);
    if (counting) return;
    counting = true;
    after(kind, "save", count(1));
    after(kind, "restore", count(-1));
  });
}

function follow2d(kind) {
  if (followedKinds.has(kind)) return;
  followedKinds.add(kind);
  followClips(kind);
  followImages2d(kind);
  after(kind, "fillText", (context, args) => onText(context, args, context.fillStyle));
  after(kind, "strokeText", (context, args) => onText(context, args, context.strokeStyle));
  before(kind, "fillRect", onFillRect);
  after(kind, "clearRect", (context, [x, y, width, height]) => {
    const { canvas } = context;
    if (x <= 0 && y <= 0 && width >= canvas.width && height >= canvas.height) dropImages(canvas);
    if (hasText(canvas)) cover(canvas, placed(context, +x, +y, +width, +height), () => 1);
  });
  after(kind, "reset", (context) => dropTexts(context.canvas));
  for (const name of ["drawImage", "createPattern"]) {
    before(kind, name, (_, [source]) => finishPainting(source));
  }
  after(kind, "drawImage", onDrawImage);
  after(kind, "roundRect", (context, [x, y, width, height]) => {
    if (hasText(context.canvas)) panels.set(context, placed(context, x, y, width, height));
  });
  after(kind, "fill", (context) => {
    const panel = panels.get(context);
    if (panel) cover(context.canvas, panel, () => opacityOf(context, context.fillStyle));
    panels.delete(context);
  });
}

function getContext(original, canvas, [type, options]) {
  checkCanvas(canvas);
  const isWebGL = /webgl/.test(type);
  // Software rendering is a "performance caveat", but only ours.
  const allowed = isWebGL ? { ...options, failIfMajorPerformanceCaveat: false } : options;
  const context = apply(original, canvas, [type, allowed]);
  if (context && isWebGL) watchWebGL(context);
  if (context && isWebGL) followTextures(context);
  if (context && type === "2d") follow2d(Object.getPrototypeOf(context));
  // The canvas may only be in use for 2D already, so ask a fresh one.
  if (!context && isWebGL && !apply(original, document.createElement("canvas"), ["webgl"])) {
    lacking.add("webgl");
  }
  return context;
}

export function installCanvas(win) {
  wrap(win.HTMLCanvasElement.prototype, "getContext", getContext);
  after(win.OffscreenCanvas.prototype, "getContext", (_, [type], context) => {
    if (context && /webgl/.test(type)) followTextures(context);
    if (context && type === "2d") follow2d(Object.getPrototypeOf(context));
  });
  for (const side of ["width", "height"]) {
    afterSet(win.OffscreenCanvas.prototype, side, dropTexts);
    afterSet(win.HTMLCanvasElement.prototype, side, (canvas) => {
      finishPainting(canvas);
      dropTexts(canvas);
      dropImages(canvas);
    });
  }
  after(win.CanvasGradient.prototype, "addColorStop", (gradient, [, colour]) => {
    const isOpaque = /^(#([\da-f]{3}){1,2}|(rgb|hsl)\(([^,/]+,){2}[^,/]+\))$/i.test(colour);
    if (!isOpaque) seeThroughGradients.add(gradient);
  });
  // A radial gradient may leave parts of a fill unpainted.
  after(win.CanvasRenderingContext2D.prototype, "createRadialGradient", (_, args, gradient) => {
    const [x0, y0, r0, x1, y1, r1] = args;
    if (Math.hypot(x1 - x0, y1 - y0) >= Math.abs(r1 - r0)) seeThroughGradients.add(gradient);
  });
  installWebGL(win);
}

// The text that still stands on each canvas. A box is left, top, right and bottom in its pixels.
import { checkLimit } from "./limits.js";
import { clock } from "./time.js";

// Text of which less than this shows through cannot be read.
export const FAINT = 0.12;
// Past this many, text from earlier frames makes room, as in a trail.
const MAX_LINGERING = 400;
// Texts are filed by height, or drawing a grid of them would take the square of their number.
const BAND_PIXELS = 16;

const letterings = new WeakMap();
export const { min, max } = Math;

export const hasText = (canvas) => letterings.get(canvas)?.all.size > 0;
export const dropTexts = (canvas) => letterings.delete(canvas);
/** Each has `text`, `box` and `opacity`. The oldest comes first. */
export const textsOn = (canvas) => (hasText(canvas) ? [...letterings.get(canvas).all] : []);

export function holdsCentre(outer, box) {
  const x = (box[0] + box[2]) / 2;
  const y = (box[1] + box[3]) / 2;
  return outer[0] <= x && x <= outer[2] && outer[1] <= y && y <= outer[3];
}

const holdsAll = (outer, box, { width, height }) =>
  outer[0] <= max(box[0], 0) + 1 &&
  outer[1] <= max(box[1], 0) + 1 &&
  outer[2] >= min(box[2], width) - 1 &&
  outer[3] >= min(box[3], height) - 1;

const bandOf = ({ height }, y) => Math.floor(min(max(y || 0, 0), height) / BAND_PIXELS);

function remove({ all }, each) {
  all.delete(each);
  each.band.delete(each);
}

/** Remove those texts near this box for which `goes` holds. */
function removeNear(lettering, box, goes) {
  const last = bandOf(lettering, box[3] + 1);
  for (let band = bandOf(lettering, box[1] - 1); band <= last; band++) {
    lettering.bands[band]?.forEach((each) => goes(each) && remove(lettering, each));
  }
}

/** `opacity` is asked for only if the box covers some text. */
export function cover(canvas, box, opacity, sparedFrame = -1) {
  if (!hasText(canvas)) return;
  const lettering = letterings.get(canvas);
  removeNear(lettering, box, (each) => {
    if (each.frame !== sparedFrame && holdsAll(box, each.box, lettering)) each.opacity *= 1 - opacity();
    return each.opacity <= FAINT;
  });
}

export function addText(canvas, text, box, opacity) {
  if (opacity <= FAINT) return;
  if (!hasText(canvas)) {
    letterings.set(canvas, { all: new Set(), bands: [], width: canvas.width, height: canvas.height });
  }
  const lettering = letterings.get(canvas);
  const { frame } = clock;
  // Outlines and shadows repeat a text; a later frame's text replaces what stood in its place.
  removeNear(lettering, box, (old) => holdsCentre(box, old.box) && (old.frame !== frame || old.text === text));
  const band = (lettering.bands[bandOf(lettering, (box[1] + box[3]) / 2)] ??= new Set());
  const added = { text, box, opacity, frame, band };
  band.add(added);
  if (lettering.all.add(added).size <= MAX_LINGERING) return;
  const [oldest] = lettering.all;
  if (oldest.frame !== frame) remove(lettering, oldest);
  checkLimit("canvasTexts", lettering.all.size);
}

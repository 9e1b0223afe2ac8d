// Follows the game's own image files into whatever holds their pixels: a blob, a bitmap, a
// pattern, a texture or a canvas. Only what reaches a canvas on the screen is use.
import { after, afterConstruct, apply, defineProperty, getOwnPropertyDescriptor, wrap } from "./native.js";

// A game may make a new address on every frame.
const MAX_ADDRESSES = 5000;
const OWN_FILES = `${location.origin}/`;

// A cargo has `urls`, which only grows, and `taken`: how many each other cargo had when it came.
const cargoes = new WeakMap();
const cargoesAt = new Map();
/** Weak references to each canvas element that has been given an image. */
export const imageCanvases = new Set();

const newCargo = (urls) => ({ urls: new Set(urls), taken: new WeakMap() });

function cargoAt(url) {
  if (!cargoesAt.has(url) && url.startsWith(OWN_FILES)) keepAt(url, newCargo([url.split(/[?#]/)[0]]));
  return cargoesAt.get(url);
}

function keepAt(url, cargo) {
  if (cargoesAt.size > MAX_ADDRESSES) cargoesAt.clear();
  if (cargo) cargoesAt.set(url, cargo);
}

function cargoOf(holder) {
  const url = holder?.currentSrc;
  return url ? cargoAt(url) : cargoes.get(holder);
}

export const imagesIn = (holder) => cargoOf(holder)?.urls ?? [];

/** It runs for every draw, so it is a few look-ups and allocates nothing. */
export function bringsImages(source, target) {
  const cargo = cargoOf(source);
  return cargo !== undefined && cargoes.get(target)?.taken.get(cargo) !== cargo.urls.size;
}

export function passImages(source, target) {
  if (!target || source?.naturalWidth === 0 || !bringsImages(source, target)) return;
  if (!cargoes.has(target)) carry(target, newCargo());
  const [from, to] = [cargoOf(source), cargoes.get(target)];
  for (const url of from.urls) to.urls.add(url);
  to.taken.set(from, from.urls.size);
}

function carry(holder, cargo) {
  if (!cargo || typeof holder !== "object" || !holder) return;
  cargoes.set(holder, cargo);
  if (holder.localName === "canvas") imageCanvases.add(new WeakRef(holder));
}

/** For a holder that is wiped. A canvas in the page may have been seen already, so it is spared. */
export function dropImages(holder) {
  if (holder && !holder.isConnected && !cargoes.get(holder)?.isInPage) cargoes.delete(holder);
}

/** The promise is chained, because a handler beside it would hide an unhandled rejection. */
function carryToResult(owner, name, cargoFor) {
  wrap(owner, name, (original, self, args) => {
    const promise = apply(original, self, args);
    const urls = [...(cargoFor(self, args)?.urls ?? [])];
    return urls.length ? promise.then((made) => (carry(made, newCargo(urls)), made)) : promise;
  });
}

function followDownloads(win) {
  for (const name of ["blob", "arrayBuffer", "bytes"]) {
    carryToResult(win.Response.prototype, name, (response) => cargoAt(response.url));
  }
  const response = getOwnPropertyDescriptor(win.XMLHttpRequest.prototype, "response");
  after(response, "get", (request, _, body) => carry(body, cargoAt(request.responseURL)));
  defineProperty(win.XMLHttpRequest.prototype, "response", response);
  afterConstruct(win, "Blob", (blob, [parts]) => {
    if (!Array.isArray(parts)) return;
    for (const part of parts) passImages(cargoes.has(part) ? part : part?.buffer, blob);
  });
  win.Blob.prototype.constructor = win.Blob;
  after(win.URL, "createObjectURL", (_, [blob], url) => keepAt(url, cargoes.get(blob)));
}

export function installImages(win) {
  followDownloads(win);
  carryToResult(win, "createImageBitmap", (_, [source]) => cargoOf(source));
  after(win.OffscreenCanvas.prototype, "transferToImageBitmap", (canvas, _, bitmap) => {
    passImages(canvas, bitmap);
    dropImages(canvas);
  });
  after(win.ImageBitmapRenderingContext.prototype, "transferFromImageBitmap", (context, [bitmap]) =>
    passImages(bitmap, context.canvas),
  );
  after(win.HTMLCanvasElement.prototype, "transferControlToOffscreen", (canvas, _, offscreen) => {
    const shared = { ...newCargo(), isInPage: true };
    for (const holder of [canvas, offscreen]) carry(holder, shared);
  });
}

/** `drawImage` is left to the caller, which wraps it already. */
export function followImages2d(kind) {
  let hasPatterns = false;
  after(kind, "getImageData", (context, _, pixels) => passImages(context.canvas, pixels));
  after(kind, "putImageData", (context, [pixels]) => passImages(pixels, context.canvas));
  after(kind, "createPattern", (_, [source], pattern) => {
    passImages(source, pattern);
    // Most games have no pattern, so only those that do pay for watching every fill.
    if (hasPatterns || !cargoes.has(pattern)) return;
    hasPatterns = true;
    for (const verb of ["fill", "stroke"]) {
      const style = `${verb}Style`;
      const onPaint = (context) => context.globalAlpha && passImages(context[style], context.canvas);
      for (const shape of ["", "Rect", "Text"]) after(kind, verb + shape, onPaint);
    }
  });
}

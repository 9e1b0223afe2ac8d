// Skips WebGL painting that is painted over, with no guess. From a frame's first draw to the
// screen, calls wait in a queue. If the next frame replaces the picture, the queue runs without
// those draws. If anything reads first, or a screenshot is due, it runs whole.
import { after, apply, before, wrap } from "./native.js";
import { clock } from "./time.js";

const PAINTS = /^(clear|(multiD|d)raw(Arrays|Elements|RangeElements)\w*)$/;
// No queued call changes these answers. Locations change with a link, which is never queued.
const IMMEDIATE =
  /^(create[A-Z]\w*|get(Extension|ContextAttributes|\w+Location)|isContextLost|constructor)$/;
const RELINKS = /^(link|delete)Program$/;
const READS = /^(get|is|check|read|copyTex|blit|fence|clientWait|finish|begin|clearBuffer|lose)/;
// Copying an argument larger than this, or queueing more calls, costs more than it saves.
const MAX_COPY_BYTES = 8 * 2 ** 20;
const MAX_QUEUE = 200000;

const surfaces = new Map();
const surfaceOf = new WeakMap();
const preparedKinds = new WeakSet();
let replaying = false;

function drain(surface, paint) {
  if (!surface.queue.length) return;
  replaying = true;
  try {
    for (const [method, self, args, paints] of surface.queue.splice(0)) {
      if (paint || !paints) apply(method, self, args);
    }
  } finally {
    replaying = false;
  }
  surface.painted ||= paint;
}

/** Call before anything looks at a canvas. Any other value is passed over. */
export function finishPainting(canvas) {
  const surface = surfaces.get(canvas);
  if (surface) drain(surface, true);
}

export const usesWebGL = () => surfaces.size > 0;

export function finishAllPainting() {
  for (const surface of surfaces.values()) drain(surface, true);
}

/** Browsers clear the picture between real frames. Game frames must start in the same way. */
function wipe({ gl }) {
  const scissor = gl.isEnabled(gl.SCISSOR_TEST);
  const colour = gl.getParameter(gl.COLOR_CLEAR_VALUE);
  const depth = gl.getParameter(gl.DEPTH_WRITEMASK);
  const channels = gl.getParameter(gl.COLOR_WRITEMASK);
  gl.disable(gl.SCISSOR_TEST);
  gl.colorMask(true, true, true, true);
  gl.clearColor(0, 0, 0, 0);
  gl.depthMask(true);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
  gl.clearColor(...colour);
  gl.colorMask(...channels);
  gl.depthMask(depth);
  if (scissor) gl.enable(gl.SCISSOR_TEST);
}

function beginPicture(surface, name, [bits]) {
  const { gl, preserved, stencil, limits } = surface;
  const whole = gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | (stencil ? gl.STENCIL_BUFFER_BIT : 0);
  const clearsAll = name === "clear" && (bits & whole) === whole && !limits.size;
  surface.frame = clock.frame;
  drain(surface, preserved && !clearsAll);
  // The wipe is painting too, and waits with the rest.
  if (surface.painted && !preserved && !clearsAll) surface.queue.push([wipe, null, [surface], true]);
}

/** Arguments as they are now, or null if one cannot be kept for later. */
function frozenArguments(args) {
  for (let i = 0; i < args.length; i++) {
    const value = args[i];
    if (typeof value !== "object" || value === null || value instanceof WebGLTexture) continue;
    if (value.byteLength > MAX_COPY_BYTES) return null;
    if (value.slice) args[i] = value.slice(0);
    else if ("width" in value || "byteLength" in value) return null;
  }
  return args;
}

function follow(surface, name, args) {
  const { gl, limits } = surface;
  const [first, second] = args;
  const limit = (what, applies) => (applies ? limits.add(what) : limits.delete(what));
  if (name === "bindFramebuffer" && first !== gl.READ_FRAMEBUFFER) surface.onScreen = !second;
  if (first === gl.SCISSOR_TEST && /^(en|dis)able$/.test(name)) limit(first, name === "enable");
  if (name.endsWith("Mask")) limit(name, !args.every(Boolean));
  // Queries and transform feedback give a draw effects beyond its picture.
  if (name.startsWith("begin")) surface.skips = false;
}

function queueing(name) {
  const [paints, reads] = [PAINTS.test(name), READS.test(name) || RELINKS.test(name)];
  const followed = /^(bindFramebuffer|enable|disable|colorMask|depthMask|begin\w+)$/.test(name);
  const takesImage = name.startsWith("tex");
  return (method, self, args) => {
    const surface = surfaceOf.get(self);
    if (!surface || replaying) return apply(method, self, args);
    if (followed) follow(surface, name, args);
    if (takesImage) finishPainting(args.at(-1));
    const toScreen = paints && surface.onScreen;
    if (toScreen && surface.frame !== clock.frame) beginPicture(surface, name, args);
    const { length } = surface.queue;
    const waits = surface.skips && !reads && (toScreen || length > 0) && length < MAX_QUEUE;
    if (waits && frozenArguments(args)) return void surface.queue.push([method, self, args, toScreen]);
    drain(surface, true);
    surface.painted ||= toScreen;
    return apply(method, self, args);
  };
}

function adopt(object, surface) {
  surfaceOf.set(object, surface);
  const kind = Object.getPrototypeOf(object);
  if (preparedKinds.has(kind)) return;
  preparedKinds.add(kind);
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(kind))) {
    if (typeof value === "function" && !IMMEDIATE.test(name)) wrap(kind, name, queueing(name));
  }
  after(kind, "getExtension", (gl, _, extension) => extension && adopt(extension, surfaceOf.get(gl)));
}

export function watchWebGL(gl) {
  if (surfaceOf.has(gl)) return;
  const { preserveDrawingBuffer: preserved, stencil } = gl.getContextAttributes() ?? {};
  // `limits` holds whatever now keeps a clear from reaching the whole picture.
  const surface = {
    gl, preserved, stencil, limits: new Set(), queue: [], frame: -1, onScreen: true,
    skips: CONFIG.skipPaint,
  };
  surfaces.set(gl.canvas, surface);
  adopt(gl, surface);
}

export function installWebGL(win) {
  for (const name of ["toDataURL", "toBlob", "captureStream"]) {
    before(win.HTMLCanvasElement.prototype, name, finishPainting);
  }
  before(win, "createImageBitmap", (_, [source]) => finishPainting(source));
}

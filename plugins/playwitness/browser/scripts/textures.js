// Follows images through WebGL. An upload is not use: a draw must have the texture bound to a unit
// that its program samples. State is mirrored here, because asking for it would end a skipped frame.
import { bringsImages, dropImages, passImages } from "./images.js";
import { after } from "./native.js";

const DRAWS = /^(multiD|d)raw(Arrays|Elements|RangeElements)/;

const glStates = new WeakMap();
const texturedKinds = new WeakSet();
// By program: each sampler's unit by name, once it is set; and the names that its shaders use.
const samplerUnits = new WeakMap();
const activeSamplers = new WeakMap();
const uniformNames = new WeakMap();
const colourTextures = new WeakMap();

function samplersOf(gl, program) {
  if (activeSamplers.has(program)) return activeSamplers.get(program);
  const kinds = [gl.SAMPLER_2D, gl.SAMPLER_CUBE, gl.SAMPLER_2D_ARRAY, gl.SAMPLER_3D];
  const length = gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) ?? 0;
  const names = Array.from({ length }, (_, index) => gl.getActiveUniform(program, index))
    .filter((uniform) => uniform && kinds.includes(uniform.type))
    .flatMap(({ name, size }) => Array.from({ length: size }, (_, at) => elementName(name, at)));
  activeSamplers.set(program, names);
  return names;
}

/** `maps`, `maps[0]` and `maps[2]` all name elements of one array. */
function elementName(name, offset) {
  const [, array, first = 0] = /^(.*?)(?:\[(\d+)\])?$/s.exec(name);
  return `${array}[${Number(first) + offset}]`;
}

function onTexturedDraw({ gl, units, program, framebuffer, hasUploads }) {
  if (!hasUploads || !program) return;
  const target = framebuffer ? colourTextures.get(framebuffer) : gl.canvas;
  for (const name of samplersOf(gl, program)) {
    units[samplerUnits.get(program)?.get(name) ?? 0]?.forEach((texture) => passImages(texture, target));
  }
}

function onUpload(state, args, replaces) {
  const { gl, units, unit } = state;
  const [target, level] = args;
  const isFace = target >= gl.TEXTURE_CUBE_MAP_POSITIVE_X && target <= gl.TEXTURE_CUBE_MAP_NEGATIVE_Z;
  const texture = units[unit]?.get(isFace ? gl.TEXTURE_CUBE_MAP : target);
  if (replaces && !isFace && !level) dropImages(texture);
  state.hasUploads ||= bringsImages(args.at(-1), texture);
  passImages(args.at(-1), texture);
}

function onUnits({ program }, location, values) {
  const known = uniformNames.get(location);
  if (!program || !known) return;
  if (!samplerUnits.has(program)) samplerUnits.set(program, new Map());
  for (let at = 0; at < values.length; at++) {
    samplerUnits.get(program).set((known.elements[at] ??= elementName(known.name, at)), values[at]);
  }
}

const GL_OBSERVERS = {
  activeTexture: (state, [unit]) => (state.unit = unit - state.gl.TEXTURE0),
  bindTexture: ({ units, unit }, [target, texture]) => (units[unit] ??= new Map()).set(target, texture),
  texImage2D: (state, args) => onUpload(state, args, true),
  texSubImage2D: (state, args) => onUpload(state, args, false),
  texImage3D: (state, args) => onUpload(state, args, true),
  texSubImage3D: (state, args) => onUpload(state, args, false),
  useProgram: (state, [program]) => (state.program = program),
  linkProgram: (_, [program]) => [samplerUnits, activeSamplers].map((each) => each.delete(program)),
  getUniformLocation: (_, [, name], at) => at && uniformNames.set(at, { name, elements: [] }),
  uniform1i: (state, [location, unit]) => onUnits(state, location, [unit]),
  uniform1iv: (state, [location, units]) => onUnits(state, location, units),
  bindFramebuffer(state, [target, framebuffer]) {
    if (target === state.gl.READ_FRAMEBUFFER) state.read = framebuffer;
    else state.framebuffer = framebuffer;
    if (target === state.gl.FRAMEBUFFER) state.read = framebuffer;
  },
  framebufferTexture2D: (state, [target, slot, , texture]) => onAttach(state, target, slot, texture),
  framebufferRenderbuffer: (state, [target, slot, , buffer]) => onAttach(state, target, slot, buffer),
  blitFramebuffer({ gl, read, framebuffer }) {
    passImages(colourTextures.get(read), framebuffer ? colourTextures.get(framebuffer) : gl.canvas);
  },
  getExtension: (state, _, extension) => extension && observeGl(extension, state),
};

function onAttach({ gl, read, framebuffer }, target, slot, holder) {
  const bound = target === gl.READ_FRAMEBUFFER ? read : framebuffer;
  if (bound && slot === gl.COLOR_ATTACHMENT0) colourTextures.set(bound, holder);
}

/** `object` is a context, or one of its extensions, which may draw too. */
function observeGl(object, state) {
  glStates.set(object, state);
  const kind = Object.getPrototypeOf(object);
  if (texturedKinds.has(kind)) return;
  texturedKinds.add(kind);
  for (const name of Object.keys(kind)) {
    const observer = DRAWS.test(name) ? onTexturedDraw : GL_OBSERVERS[name];
    if (!observer) continue;
    after(kind, name, (self, args, result) => {
      if (glStates.has(self)) observer(glStates.get(self), args, result);
    });
  }
}

/** Call after `watchWebGL`, so that calls are seen as they are made, and not as they leave its queue. */
export function followTextures(gl) {
  if (!glStates.has(gl)) observeGl(gl, { gl, units: [], unit: 0 });
}

// `window.playwitness.event`, and the older ways of reporting that an adapter can map.
import { inHandler } from "./input.js";
import { before, clip, defineProperty, notices, stringify, uncurry, wellFormed, wrap } from "./native.js";
import { clock } from "./time.js";

// Far more than a board or a battle needs, and little enough to keep in evidence.
const MAX_PAYLOAD_CHARS = 65536;
const MAX_DEPTH = 32;
const MAX_EMISSIONS_PER_STEP = 500;

const matches = uncurry(RegExp.prototype.exec);
const kindOf = uncurry(Object.prototype.toString);
const sort = uncurry(Array.prototype.sort);
const { isArray } = Array;
const { keys: ownKeys } = Object;
const { isFinite: isFiniteNumber } = Number;
const watchedBuses = new WeakSet();

// With no prototype, the list is never handed to a method or a setter of the game's.
const newList = () => Object.setPrototypeOf([], null);
let emissions = newList();

export function takeEmissions() {
  const taken = emissions;
  emissions = newList();
  return taken;
}

/** It checks as it goes, because a sparse or self-sharing payload may have no practical end. */
function joinParts(count, part) {
  let text = "";
  for (let i = 0; i < count; i++) {
    const next = part(i);
    text += text && next ? `,${next}` : next;
    if (text.length + "{}".length > MAX_PAYLOAD_CHARS) {
      throw `the payload is over ${MAX_PAYLOAD_CHARS} characters`;
    }
  }
  return text;
}

/** RFC 8785 text. Throws a string that says what is not JSON. */
function canonical(value, path, depth) {
  if (depth > MAX_DEPTH) throw "the payload contains itself, or is nested too deeply";
  if (typeof value === "string") return stringify(wellFormed(value));
  if (value === null || typeof value === "boolean" || isFiniteNumber(value)) return stringify(value);
  const inner = (key, item) => canonical(item ?? null, `${path}.${key}`, depth + 1);
  if (isArray(value)) return `[${joinParts(value.length, (i) => inner(i, value[i]))}]`;
  if (kindOf(value) !== "[object Object]") {
    throw `${path} is ${typeof value === "number" ? value : kindOf(value)}, which is not JSON`;
  }
  const member = (key, item) =>
    item === undefined ? "" : `${stringify(wellFormed(key))}:${inner(key, item)}`;
  const keys = sort(ownKeys(value));
  return `{${joinParts(keys.length, (i) => member(keys[i], value[keys[i]]))}}`;
}

function describe(channel, type, payload, message) {
  const report = { type: "", payload_canonical: "{}", message: "", problem: null };
  try {
    report.type = clip(type, 200);
    report.message = clip(message ?? "", 500);
    const text = canonical(payload, "payload", 0);
    report.payload_canonical = clip(text, MAX_PAYLOAD_CHARS);
    if (text[0] !== "{") throw "the payload must be a plain object";
    if (channel === "native" && !matches(/^[\w-]+(\.[\w-]+)+$/, report.type)) {
      throw "the type must be written as <genre>.<result>";
    }
  } catch (problem) {
    report.problem = typeof problem === "string" ? clip(problem, 300) : "reading the payload threw";
  }
  return report;
}

function emit(channel, type, payload = {}, message = "") {
  const report = describe(channel, type, payload, message);
  if (emissions.length >= MAX_EMISSIONS_PER_STEP) notices.add("events-dropped");
  else if (channel === "native" || !report.problem) {
    emissions[emissions.length] = { ...report, channel, virtual_time_ms: clock.now, in_handler: inHandler() };
  }
  return !report.problem;
}

/** A tag and then an object, as two arguments or as one line that ends in JSON. */
function emitConsoleLine([first, second]) {
  if (typeof first !== "string") return;
  if (kindOf(second) === "[object Object]") return void emit("console", first.trim(), second);
  const line = matches(/^([^{]{1,200})(\{.*\})\s*$/s, typeof second === "string" ? first + second : first);
  try {
    if (line) emit("console", line[1].trim(), JSON.parse(line[2]));
  } catch {
    // Prose in braces is not a report.
  }
}

function watchBus(bus) {
  if (Object(bus) !== bus || watchedBuses.has(bus)) return;
  watchedBuses.add(bus);
  for (const name of ["emit", "publish", "trigger"]) {
    before(bus, name, (_, [type, payload]) => emit("bus", type, payload));
  }
  before(bus, "dispatchEvent", (_, [event]) => emit("bus", event.type, event.detail ?? {}));
  before(bus, "push", (_, [item]) => emit("bus", item?.type ?? item?.name, item?.payload ?? item));
}

export function installChannel(win) {
  const event = (type, payload, message) => emit("native", type, payload, message);
  const channel = Object.freeze({ event });
  // A game may assign a stand-in, or declare a `const` of this name. Neither may throw.
  defineProperty(win, "playwitness", { configurable: true, get: () => channel, set() {} });
  let bus;
  defineProperty(win, "__EVENT_BUS__", {
    configurable: true,
    get: () => bus,
    set: (value) => watchBus((bus = value)),
  });
  // Nobody reads the console, and sending it out of the page is slow.
  for (const name of ["log", "info", "debug", "warn", "error"]) {
    wrap(win.console, name, (_, __, args) => emitConsoleLine(args));
  }
}

// What the game reads when it asks for the time.
import { apply, getOwnPropertyDescriptor, proxy, replaceGetter, wrap } from "./native.js";

// Games test `if (!lastTime)`, so the page's time never reads zero.
const ORIGIN_MS = 100;
// A callback that reads the time this often is waiting for it to move, so it creeps forward.
const BUSY_READS = 20000;
const CREEP_MS = 0.05;

/** `now` is game time in milliseconds; `frame` counts the animation frames that have begun. */
export const clock = {
  now: CONFIG.now, frame: CONFIG.frame, callbacks: 0, reads: 0, crept: 0, booted: false,
};
export const frameTime = (frame) => (frame * 50) / 3;

export function pageTime() {
  if (++clock.reads > BUSY_READS) clock.crept += CREEP_MS;
  return ORIGIN_MS + clock.now + clock.crept;
}

const dateNow = () => Math.floor(CONFIG.epoch - ORIGIN_MS + pageTime());

function installDate(win) {
  const RealDate = win.Date;
  wrap(RealDate, "now", dateNow);
  win.Date = RealDate.prototype.constructor = proxy(RealDate, {
    apply: () => new RealDate(dateNow()).toString(),
    construct: (_, args, target) =>
      Reflect.construct(RealDate, args.length ? args : [dateNow()], target),
  });
}

function installTemporal({ Temporal }) {
  const now = Temporal?.Now;
  wrap(now, "instant", () => Temporal.Instant.fromEpochMilliseconds(dateNow()));
  wrap(now, "zonedDateTimeISO", (_, __, [zone = "UTC"]) => now.instant().toZonedDateTimeISO(zone));
  for (const kind of ["DateTime", "Date", "Time"]) {
    wrap(now, `plain${kind}ISO`, (_, __, [zone]) => now.zonedDateTimeISO(zone)[`toPlain${kind}`]());
  }
}

/** Given no date, a formatter reads the real one. */
function installFormats({ prototype }) {
  const { get } = getOwnPropertyDescriptor(prototype, "format");
  replaceGetter(prototype, "format", function () {
    const format = apply(get, this, []);
    return (date = dateNow()) => format(date);
  });
  wrap(prototype, "formatToParts", (original, self, [date = dateNow()]) =>
    apply(original, self, [date]),
  );
}

/** A getter whose value for each object is computed from the time at which it was first read. */
function fromFirstRead(owner, name, value) {
  const firstRead = new WeakMap();
  replaceGetter(owner, name, function () {
    if (!firstRead.has(this)) firstRead.set(this, pageTime());
    return value(firstRead.get(this));
  });
}

export function installTime(win) {
  installDate(win);
  installTemporal(win);
  installFormats(win.Intl.DateTimeFormat);
  replaceGetter(win.DocumentTimeline.prototype, "currentTime", pageTime);
  wrap(win.Performance.prototype, "now", pageTime);
  replaceGetter(win.Performance.prototype, "timeOrigin", () => CONFIG.epoch - ORIGIN_MS);
  fromFirstRead(win.Event.prototype, "timeStamp", (first) => first);
  fromFirstRead(win.AudioContext.prototype, "currentTime", (first) => (pageTime() - first) / 1000);
  wrap(win.Performance.prototype, "mark", (original, self, [name, options]) =>
    apply(original, self, [name, { startTime: pageTime(), ...options }]),
  );
}

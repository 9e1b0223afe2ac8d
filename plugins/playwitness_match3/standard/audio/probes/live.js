// Paces a play in real time by what the game and the audio clock have reached, never by the wall.
import { bypasses, ears, installBridge } from "./bridge.js";
import { hostKit, keepJournal } from "./journal.js";

const POLL_MS = 10;
// The longest move takes 5 s.
const PATIENCE_MS = 15000;
const IDLE_MS = 400;
const [later, now] = [setTimeout.bind(window), performance.now.bind(performance)];

const pause = (ms) => new Promise((resolve) => later(resolve, ms));
const clocks = () => ears.map(({ context }) => context.currentTime);

/** Frames of another origin, and a video's own sound, are beyond the bridge. */
const hasUnheard = () =>
  [...document.querySelectorAll("iframe")].some((frame) => !frame.contentDocument) ||
  [...document.querySelectorAll("video")].some((video) => !video.muted && !video.paused);

function pacer(kit) {
  const load = { stall_ms: 0, gave_up: null };

  async function until(what, holds) {
    const deadline = now() + PATIENCE_MS;
    while (!load.gave_up && !holds()) {
      const due = now() + POLL_MS;
      await pause(POLL_MS);
      load.stall_ms = Math.max(load.stall_ms, now() - due);
      if (now() > deadline) load.gave_up = what;
    }
  }

  /** Until every running context's meter has reported this much more sound. */
  function hear(seconds) {
    const ends = clocks().map((time) => time + seconds);
    const isDone = (end, n) => ears[n].frames.at(-1)?.[1] >= end || ears[n].context.state !== "running";
    return until("the audio clock", () => ends.every(isDone));
  }

  const metersReady = () => until("the meters", () => ears.every((ear) => ear.meter));
  const waits = {
    async idle() {
      await until("the game's start", () => kit.audio && kit.timeline && kit.producer);
      await pause(IDLE_MS);
      await metersReady();
      // A browser that allows autoplay would not have held these back.
      await Promise.race([Promise.all(ears.map(({ context }) => context.resume())), pause(PATIENCE_MS)]);
    },
    async music() {
      await until("the music", () => ["playing", "failed"].includes(kit.audio.state().load_state));
      await until("the audio device", () => kit.audio.state().context_state === "running");
      await metersReady();
      load.stall_ms = 0; // Loading is the page's own work, and no cue has been due yet.
    },
    async settled() {
      // Reading the timeline is dear, so most of the move is slept through.
      const { duration_ms, started_at_ms } = kit.timeline.read();
      await until("the move", () => now() >= started_at_ms + duration_ms);
      await until("the move's end", () => !kit.timeline.read().locked);
    },
    muted: () => until("the mute button", () => kit.audio.state().muted),
    restored: () => until("the mute button", () => !kit.audio.state().muted),
  };
  return { load, hear, waits };
}

/** Each stop is `[name, seconds]`: wait for that, mark the audio clocks, then listen that long. */
export function probe(stops, secret) {
  if (window !== top) return void EventTarget.prototype.dispatchEvent.call(top, new CustomEvent(secret, { detail: window }));
  installBridge(window);
  addEventListener(secret, (event) => installBridge(event.detail));
  const kit = hostKit();
  const journal = keepJournal(kit, (context) => ears.findIndex((ear) => ear.context === context));
  const { load, hear, waits } = pacer(kit);
  const marks = [];
  return async () => {
    const [name, seconds] = stops[marks.length];
    if (!load.gave_up) await waits[name]();
    const from = clocks();
    if (seconds) await hear(seconds);
    const loops = kit.audio?.state().active_bgm_source_ids ?? [];
    marks.push({ name, began: from, ended: clocks(), loops });
    if (marks.length < stops.length) return null;
    return {
      ...load,
      marks,
      journal: journal(),
      ears: ears.map(({ frames, isEarly }) => ({ frames, is_early: isEarly })),
      bypasses: [...bypasses],
      has_unheard: hasUnheard(),
    };
  };
}

// Has the kit render its graph offline, and measures the samples. It also hands over the music file.
import { hostKit } from "./journal.js";

const RATE = 44100;
// A browser's compressor looks 6 ms ahead, and so delays its output.
const LIMITER_DELAY = Math.floor(0.006 * RATE);
const { fetch, OfflineAudioContext } = window;

/** The samples at each of these points of the graph, as [left, right]. */
async function render(audio, { cues, seconds }, points) {
  const context = new OfflineAudioContext(2 * points.length, seconds * RATE, RATE);
  const nodes = await audio.rehearse(context, cues, { withMusic: points.includes("music") });
  const merger = new ChannelMergerNode(context, { numberOfInputs: 2 * points.length });
  nodes.tap.disconnect();
  points.forEach((name, n) => {
    const stereo = new GainNode(context, { channelCount: 2, channelCountMode: "explicit" });
    const splitter = nodes[name].connect(stereo).connect(new ChannelSplitterNode(context));
    for (const side of [0, 1]) splitter.connect(merger, side, 2 * n + side);
  });
  merger.connect(context.destination);
  const rendered = await context.startRendering();
  return points.map((_, n) => [0, 1].map((side) => rendered.getChannelData(2 * n + side)));
}

function peaks([left, right], windowMs, delay = 0) {
  const size = (windowMs * RATE) / 1000;
  return Array.from({ length: Math.floor((left.length - LIMITER_DELAY) / size) }, (_, n) => {
    let peak = 1e-6;
    for (let i = n * size + delay; i < (n + 1) * size + delay; i++) {
      peak = Math.max(peak, Math.abs(left[i]), Math.abs(right[i]));
    }
    return Math.round(2000 * Math.log10(peak)) / 100;
  });
}

function fingerprints([samples], { slots }) {
  return Promise.all(slots.map(async (slot) => {
    const part = samples.slice(...slot.map((seconds) => Math.round(seconds * RATE)));
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", part));
    return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  }));
}

async function mixOf(audio, scene) {
  const [music, effects, master, tap] = await render(audio, scene, ["music", "effects", "master", "tap"]);
  const [again] = await render(audio, scene, ["effects"]);
  return {
    music: peaks(music, scene.window_ms),
    effects: peaks(effects, scene.window_ms),
    before_limiter: peaks(master, scene.window_ms),
    after_limiter: peaks(tap, scene.window_ms, LIMITER_DELAY),
    pcm_hashes: await fingerprints(effects, scene),
    pcm_hashes_again: await fingerprints(again, scene),
  };
}

async function base64Of(url, maxBytes) {
  const response = await fetch(url);
  const bytes = new Uint8Array(response.ok ? await response.arrayBuffer() : 0).slice(0, maxBytes + 1);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export function probe(scene) {
  const kit = hostKit();
  return async () => {
    const music_file = await base64Of(scene.music_url, scene.max_music_bytes);
    if (!kit.audio) return { music_file, refusal: "The game starts no audio director." };
    return mixOf(kit.audio, scene).then(
      (mix) => ({ music_file, mix }),
      (error) => ({ music_file, refusal: `${error.message}`.toWellFormed() }),
    );
  };
}

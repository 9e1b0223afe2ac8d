// The one audio graph: music and effects > master > limiter > tap > destination.
import { synthesize } from "./audio-cues.js";

// With its five fixed nodes, the graph then stays far below 64.
const MAX_SOURCES = 16;
const LIMITER = { threshold: -1, knee: 0, ratio: 20, attack: 0.002, release: 0.08 };
// A compressor makes up for 0.6 of what it would take from a full-scale signal. The tap undoes it.
const MAKEUP_DB = -0.6 * LIMITER.threshold * (1 - 1 / LIMITER.ratio);
const FADE_IN_SECONDS = 0.3;
const MUTE_SECONDS = 0.04;
const RESTORE_SECONDS = 0.12;

const gainOf = (db) => 10 ** (db / 20);

/** `context` is the player's, or an offline one in which a host renders the same mix. */
export function audioGraph(context, theme, isAudible) {
  const music = new GainNode(context, { gain: 0 });
  const effects = new GainNode(context, { gain: gainOf(theme.cue.sfx_gain_db) });
  const master = new GainNode(context, { gain: Number(isAudible) });
  const limiter = new DynamicsCompressorNode(context, LIMITER);
  const tap = new GainNode(context, { gain: gainOf(-MAKEUP_DB) });
  music.connect(master);
  effects.connect(master).connect(limiter).connect(tap).connect(context.destination);
  const [buffers, cues, loops] = [new Map(), new Set(), new Map()];
  let loopCount = 0;

  function stop(source) {
    source.stop();
    source.disconnect();
    cues.delete(source);
    loops.delete(source);
  }

  return {
    nodes: { music, effects, master, tap },
    gains: () => ({ music: music.gain.value, effects: effects.gain.value, master: master.gain.value }),
    loopIds: () => [...loops.values()],
    sourceCount: () => cues.size + loops.size,

    /** Synthesis takes some milliseconds, which must pass before the cue's time is chosen. */
    prepare(cue) {
      const key = `${cue.kind}:${cue.pitch}`;
      if (!buffers.has(key)) buffers.set(key, synthesize(cue, theme.cue, context.sampleRate));
      return buffers.get(key);
    },

    playCue(cue, at) {
      if (this.sourceCount() >= MAX_SOURCES) stop([...cues][0]);
      const source = new AudioBufferSourceNode(context, { buffer: this.prepare(cue) });
      source.addEventListener("ended", () => stop(source));
      source.connect(effects);
      source.start(at);
      cues.add(source);
    },

    playMusic(buffer) {
      const [loopStart, loopEnd] = [theme.bgm.loop_start_ms / 1000, theme.bgm.loop_end_ms / 1000];
      const source = new AudioBufferSourceNode(context, { buffer, loop: true, loopStart, loopEnd });
      const now = context.currentTime;
      music.gain.setValueAtTime(0, now);
      music.gain.linearRampToValueAtTime(gainOf(theme.bgm.gain_db), now + FADE_IN_SECONDS);
      source.connect(music);
      source.start(0, loopStart);
      loops.set(source, `bgm-${++loopCount}`);
    },

    setAudible(audible) {
      const [now, { value }] = [context.currentTime, master.gain];
      const seconds = audible ? RESTORE_SECONDS : MUTE_SECONDS;
      master.gain.cancelScheduledValues(0).setValueAtTime(value, now);
      master.gain.linearRampToValueAtTime(Number(audible), now + seconds);
    },

    stopCues: () => cues.forEach(stop),
    stopAll: () => [...cues, ...loops.keys()].forEach(stop),
  };
}

// The nine cues: which transition calls for which, and how each sounds in a theme.

const RISE_SEMITONES = 2;
const HIGHEST_ROUND = 3;
// Enough for each waveform's character, without the harshness of the full series.
const HARMONICS = 7;
const PARTIALS = {
  sine: (n) => Number(n === 1),
  triangle: (n) => (n % 2 ? (-1) ** ((n - 1) / 2) / n ** 2 : 0),
  square: (n) => (n % 2 ? 1 / n : 0),
  sawtooth: (n) => 1 / n,
};
const ATTACK_MS = 4;
/** Each cue's peak, as a share of the theme's `sfx_gain_db`. */
const PEAKS = { swap: 0.8, rollback: 0.9, clear: 1, fall: 0.76, win: 1, lose: 0.9 };
const KINDS = {
  swap: "swap", swap_forward: "swap", rollback: "rollback", clear: "clear", fall_refill: "fall",
};
const ENDINGS = { win: "win", won: "win", lose: "lose", lost: "lose" };

/** `{ kind, pitch }`, or null for a transition that is silent. */
export function cueFor({ phase, cascade_index: round, terminal_kind: ending }) {
  const kind = phase === "settle" ? ENDINGS[ending] : KINDS[phase];
  const pitch = kind === "clear" ? RISE_SEMITONES * Math.min(round, HIGHEST_ROUND) : 0;
  return kind ? { kind, pitch } : null;
}

/** The notes of a cue. Each glides `from` one pitch `to` another, in semitones above the root. */
export function layersOf({ kind, pitch }, voice) {
  const { scale_semitones: scale, tone_waveform: tone, accent_waveform: accent } = voice;
  const nearest = (wanted) =>
    scale.reduce((best, step) => (Math.abs(step - wanted) < Math.abs(best - wanted) ? step : best));
  const [third, fifth] = [nearest(4), nearest(7)];
  const note = (wave, level, at, ms, from, to = from) =>
    ({ wave, level, at, ms, from: from + pitch, to: to + pitch });
  const tune = (steps, apart, ms) => steps.map((step, n) => note(tone, 1, n * apart, ms, step));
  return {
    swap: () => [note(tone, 1, 0, 120, 0, fifth)],
    rollback: () => [note("triangle", 1, 0, 170, fifth - 12, -12)],
    clear: () => [
      note(accent, 0.35, 0, 28, 24),
      note(tone, 1, 0, 180, 12),
      note("sine", 0.45, 0, voice.tail_ms, 12 + fifth),
    ],
    fall: () => [note("sine", 1, 0, 110, 0, fifth - 12)],
    win: () => [...tune([0, third, fifth, 12], 100, 320), note(accent, 0.3, 300, 500, 12 + fifth)],
    lose: () => tune([fifth, third, 0, fifth - 12], 150, 340),
  }[kind]();
}

function addLayer(samples, rate, rootHz, { wave, level, at, ms, from, to }) {
  const [first, length] = [at, ms].map((time) => Math.floor((time * rate) / 1000));
  let angle = 0;
  for (let i = 0; i < length; i++) {
    const share = i / length;
    const hz = rootHz * 2 ** ((from + (to - from) * share) / 12);
    const envelope = Math.min(1, (share * ms) / ATTACK_MS) * (1 - share) ** 1.5;
    angle += (2 * Math.PI * hz) / rate;
    for (let n = 1; n <= HARMONICS && n * hz < rate / 2; n++) {
      const partial = PARTIALS[wave](n);
      if (partial) samples[first + i] += level * envelope * partial * Math.sin(n * angle);
    }
  }
}

/** One buffer for the whole cue, so that it costs one source and has an exact peak. */
export function synthesize(cue, voice, sampleRate) {
  const layers = layersOf(cue, voice);
  const length = Math.ceil((Math.max(...layers.map(({ at, ms }) => at + ms)) * sampleRate) / 1000);
  const buffer = new AudioBuffer({ length, sampleRate });
  const samples = buffer.getChannelData(0);
  for (const layer of layers) addLayer(samples, sampleRate, voice.root_hz, layer);
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  samples.set(samples.map((sample) => (sample * PEAKS[cue.kind]) / peak));
  return buffer;
}

// What a theme may say. Outside these ranges music and cues no longer sit well together.

const WAVEFORMS = ["sine", "triangle", "square", "sawtooth"];

const between = (low, high) => [
  `a number from ${low} to ${high}`,
  (value) => Number.isFinite(value) && value >= low && value <= high,
];
const oneOf = (choices) => [`one of ${choices.join(", ")}`, (value) => choices.includes(value)];
const like = (pattern) => [
  `text like ${pattern}`,
  (value) => typeof value === "string" && pattern.test(value),
];
const isScale = (steps) =>
  Array.isArray(steps) &&
  steps.length > 0 &&
  steps.every((step, n) => Number.isInteger(step) && step > (steps[n - 1] ?? -1) && step <= 11);

const RULES = {
  theme_id: like(/^[a-z0-9-]{1,32}$/),
  bgm: {
    url: like(/^\.\/assets\/audio\/[\w-]{1,64}\.mp3$/),
    sha256: like(/^[0-9a-f]{64}$/),
    bpm: between(80, 120),
    beats_per_bar: oneOf([3, 4]),
    loop_start_ms: between(0, 32000),
    loop_end_ms: between(0, 32000),
    gain_db: between(-24, -6),
  },
  cue: {
    root_hz: between(110, 880),
    scale_semitones: ["a list of ascending whole numbers from 0 to 11", isScale],
    tone_waveform: oneOf(WAVEFORMS),
    accent_waveform: oneOf(WAVEFORMS),
    sfx_gain_db: between(-12, -1),
    tail_ms: between(200, 450),
  },
  control: { default_muted: oneOf([true, false]) },
};

function check(value, rule, path) {
  if (Array.isArray(rule)) {
    const [expected, holds] = rule;
    if (!holds(value)) throw new TypeError(`${path} must be ${expected}.`);
    return;
  }
  for (const key of Object.keys(rule)) check(value?.[key], rule[key], `${path}.${key}`);
  const unknown = Object.keys(value).find((key) => !Object.hasOwn(rule, key));
  if (unknown !== undefined) throw new TypeError(`${path}.${unknown} is no field of a theme.`);
}

/** A copy that game code cannot reach. Throws a TypeError that names the first wrong field. */
export function checkedTheme(given) {
  const theme = structuredClone(given);
  check(theme, RULES, "theme");
  if (theme.bgm.loop_start_ms >= theme.bgm.loop_end_ms) {
    throw new TypeError("theme.bgm.loop_start_ms must be less than loop_end_ms.");
  }
  return theme;
}

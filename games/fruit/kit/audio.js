// The audio director. Game code hands it the timeline's transitions, and never sees the graph.
import { muteButton } from "./audio-button.js";
import { cueFor, layersOf } from "./audio-cues.js";
import { audioGraph } from "./audio-graph.js";
import { loadMusic } from "./audio-music.js";
import { checkedTheme } from "./audio-theme.js";
import { canonicalJson, hashOf } from "./hash.js";

// The music's own rate, so that decoding need not resample it.
const SAMPLE_RATE = 44100;
// More than any level has cues.
const MAX_RECEIPTS = 512;

export function match3AudioDirector(givenTheme, { parent = document.body } = {}) {
  const theme = checkedTheme(givenTheme);
  const themeHash = hashOf("match3-audio-theme", canonicalJson(theme));
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const button = muteButton(theme, parent, applyMute);
  const receipts = [];
  const load = { state: "idle", problem: null };
  let [context, graph] = [null, null];
  let [generation, epoch, lastSeq] = [0, 0, -1];

  const isAudible = () => !button.isMuted() && !document.hidden;

  function applyMute() {
    graph?.setAudible(isAudible());
  }

  /** Whatever fails here, the game plays on: with cues alone, or in silence. */
  async function start() {
    load.state = "loading";
    try {
      context = new AudioContext({ sampleRate: SAMPLE_RATE });
      graph = audioGraph(context, theme, isAudible());
      generation++;
      const buffer = await loadMusic(context, theme.bgm, signal);
      signal.throwIfAborted();
      graph.playMusic(buffer);
      load.state = "playing";
    } catch (error) {
      Object.assign(load, { state: "failed", problem: error.message });
    }
  }

  function unlock(event) {
    if (!event.isTrusted || navigator.userActivation?.hasBeenActive === false) return;
    if (load.state === "idle") start();
    else if (context && context.state !== "running") context.resume().catch(() => {});
  }

  function isNew(transition) {
    if (transition.transition_seq <= lastSeq) return false;
    lastSeq = transition.transition_seq;
    return true;
  }

  /** If an update skipped phases, the whole batch is late alike, so its cues keep their spacing. */
  function consume(transitions, nowMs) {
    const batch = transitions.filter(isNew).filter(cueFor);
    if (signal.aborted || !batch.length) return;
    for (const transition of batch) graph?.prepare(cueFor(transition));
    const lateMs = Math.max(0, nowMs - batch[0].transition_virtual_time_ms);
    const audioNow = graph ? context.currentTime : null;
    epoch++;
    for (const transition of batch) {
      const cue = cueFor(transition);
      const layers = layersOf(cue, theme.cue);
      const dueInMs = transition.transition_virtual_time_ms - nowMs;
      const audioTime = (inMs) => graph && Math.max(0, audioNow + inMs / 1000);
      graph?.playCue(cue, audioTime(dueInMs + lateMs));
      receipts.push({
        transition: { ...transition },
        epoch_id: epoch,
        cue_kind: cue.kind,
        pitch_semitones: cue.pitch,
        layer_count: layers.length,
        cue_semantic_hash: hashOf("match3-audio-cue", canonicalJson([theme.cue.root_hz, layers])),
        scheduled_time: audioTime(dueInMs),
        actual_time: audioTime(dueInMs + lateMs),
        late_by_ms: lateMs,
      });
    }
    receipts.splice(0, receipts.length - MAX_RECEIPTS);
  }

  function reset() {
    graph?.stopCues();
    lastSeq = -1;
  }

  function destroy() {
    if (signal.aborted) return;
    lifetime.abort();
    graph?.stopAll();
    context?.close();
    button.element.remove();
  }

  const state = () => ({
    context_state: context?.state ?? "none",
    load_state: load.state,
    load_problem: load.problem,
    muted: button.isMuted(),
    theme_hash: themeHash,
    bgm_sha256: theme.bgm.sha256,
    gains: graph?.gains() ?? null,
    graph_generation: generation,
    active_bgm_source_ids: graph?.loopIds() ?? [],
    receipts,
  });

  /** Builds the same graph in a host's offline context, with each cue at its time `at`. */
  async function rehearse(offline, cues, { withMusic }) {
    const rehearsal = audioGraph(offline, theme, true);
    if (withMusic) rehearsal.playMusic(await loadMusic(offline, theme.bgm, signal));
    for (const cue of cues) rehearsal.playCue(cue, cue.at);
    return rehearsal.nodes;
  }

  for (const type of ["pointerdown", "keydown"]) {
    window.addEventListener(type, unlock, { capture: true, signal });
  }
  document.addEventListener("visibilitychange", applyMute, { signal });
  window.playwitness_match3?.register(
    "audio",
    Object.freeze({ state: () => structuredClone(state()), button: button.element, rehearse }),
  );
  return Object.freeze({ consume, reset, destroy });
}

// Replays a move that the game has already settled. It never changes the game's state, and it
// does not judge the move: it shows a wrong transaction as faithfully as a right one.
import { drawEffects, effectsOf, paletteOf, viewOf } from "./effects.js";
import { canonicalJson, frozenCopy, hashOf, identityOf } from "./hash.js";
import { phasesOf, piecesDuring, resting } from "./motion.js";
import CONFIG from "./timeline-config.js";

const IDENTITY = frozenCopy(identityOf(CONFIG));
const IDLE = { phase: "idle", cascade_index: null, progress: 0 };
const TERMINAL_KINDS = { win: "win", won: "win", lose: "lose", lost: "lose" };

export const MAX_ROUNDS = CONFIG.max_rounds;

export function match3VisualTimeline({ canvas, palette }) {
  const timeline = new Timeline(canvas, paletteOf(palette));
  window.playwitness_match3?.register("timeline", Object.freeze({ read: () => timeline.read() }));
  return Object.freeze(timeline);
}

class Timeline {
  #canvas;
  #palette;
  #board = [];
  #transaction = null;
  #phases = [];
  #effects = [];
  #transitions = [];
  #current = null; // The phase on show; null when idle.
  #startedAtMs = null;
  #elapsedMs = 0;
  #transitionSeq = 0;
  #updateSeq = 0;
  #renderSeq = 0;
  #rendered = null;

  constructor(canvas, palette) {
    this.#canvas = canvas;
    this.#palette = palette;
  }

  identity() {
    return IDENTITY;
  }

  isLocked() {
    return this.#current !== null;
  }

  /** Shows a board at rest, and drops whatever was playing. */
  reset(board) {
    this.#board = frozenCopy(board);
    this.#transaction = this.#current = this.#startedAtMs = null;
    this.#transitions = [];
    this.#phases = [];
    this.#elapsedMs = 0;
  }

  /** Starts a transaction, and locks input until it has settled. */
  play(given, nowMs) {
    const { transaction_hash: _, ...fields } = frozenCopy(given);
    const transaction_hash = hashOf("match3-visual-transaction", canonicalJson(fields));
    const transaction = Object.freeze({ ...fields, transaction_hash });
    this.reset(transaction.final_board);
    this.#transaction = transaction;
    this.#effects = transaction.rounds.map((_round, index) => effectsOf(transaction, index, this.#palette));
    this.#phases = phasesOf(transaction);
    this.#current = this.#phases[0];
    this.#startedAtMs = nowMs;
  }

  /** Moves to `nowMs`, and returns a transition for each phase begun since, skipped ones too. */
  update(nowMs) {
    this.#updateSeq += 1;
    if (!this.#current) return [];
    // A frame's timestamp can be earlier than the input that it follows.
    this.#elapsedMs = Math.max(this.#elapsedMs, nowMs - this.#startedAtMs);
    this.#current = this.#phases.find(({ end_ms }) => this.#elapsedMs < end_ms) ?? null;
    const begun = this.#phases.filter(({ start_ms }) => start_ms <= this.#elapsedMs);
    const fresh = begun.slice(this.#transitions.length).map((phase) => this.#transitionTo(phase));
    this.#transitions.push(...fresh);
    return fresh;
  }

  /** What to draw now. */
  snapshot() {
    if (!this.#current) return { ...IDLE, pieces: resting(this.#board) };
    const { phase, cascade_index, start_ms, end_ms } = this.#current;
    const progress = (this.#elapsedMs - start_ms) / (end_ms - start_ms);
    return { phase, cascade_index, progress, pieces: piecesDuring(this.#transaction, this.#current, progress) };
  }

  /** Call it once in each frame, last, on the main canvas and with no clip. */
  renderEffects(context) {
    const views = this.#views();
    this.#rendered = {
      views,
      render_seq: (this.#renderSeq += 1),
      transaction_id: views[0]?.transaction_id ?? null,
      cascade_index: views[0]?.cascade_index ?? null,
      context: { is_main_canvas: context.canvas === this.#canvas, ...stateOf(context) },
      ...drawEffects(context, views),
    };
  }

  /** What the probe reports. */
  read() {
    return frozenCopy({
      identity: IDENTITY,
      palette: this.#palette,
      locked: this.isLocked(),
      transaction: this.#transaction,
      started_at_ms: this.#startedAtMs,
      elapsed_ms: this.#elapsedMs,
      duration_ms: this.#phases.at(-1)?.end_ms ?? 0,
      update_seq: this.#updateSeq,
      transitions: this.#transitions,
      snapshot: this.snapshot(),
      effect_views: this.#views(),
      receipt: this.#rendered && receiptOf(this.#rendered),
    });
  }

  #views() {
    if (this.#current?.phase !== "clear") return [];
    const { cascade_index, start_ms } = this.#current;
    return this.#effects[cascade_index].map((effect) => viewOf(effect, this.#elapsedMs - start_ms));
  }

  #transitionTo({ phase, cascade_index, start_ms }) {
    const { transaction_id, transaction_hash, pending_terminal } = this.#transaction;
    return Object.freeze({
      transition_seq: (this.#transitionSeq += 1),
      transaction_id, transaction_hash, phase, cascade_index,
      transition_virtual_time_ms: this.#startedAtMs + start_ms,
      terminal_kind: phase === "settle" ? (TERMINAL_KINDS[pending_terminal] ?? null) : null,
    });
  }
}

const stateOf = (context) => ({
  alpha: context.globalAlpha,
  composite: context.globalCompositeOperation,
  filter: context.filter,
  shadow_blur: context.shadowBlur,
});

// Hashed only when it is read, so that a player's frames do not pay for it.
const receiptOf = ({ views, ...rest }) => ({
  ...rest,
  effect_ids: views.map(({ effect_id }) => effect_id),
  effect_view_hash: views.length ? hashOf("match3-effect-view", canonicalJson(views)) : null,
});

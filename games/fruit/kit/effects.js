// The burst on each cleared cell: a core, a ring and eight shards.
import { canonicalJson, frozenCopy, hashOf } from "./hash.js";
import { centreOf, paint } from "./surface.js";
import CONFIG from "./timeline-config.js";

const EFFECT = CONFIG.effect;
const TURN = 2 * Math.PI;

/** Checks, sorts and hashes `[{kind_token, color}]`. */
export function paletteOf(given) {
  const entries = given.map(({ kind_token, color }) => ({ kind_token, color }));
  const token = (entry) => canonicalJson(entry.kind_token);
  const wrong = entries.find(({ color }) => !/^#[0-9A-F]{6}$/i.test(color));
  if (wrong) throw new TypeError(`The effect colour of ${token(wrong)} is ${wrong.color}. Write it as #RRGGBB.`);
  if (new Set(entries.map(token)).size < entries.length) {
    throw new TypeError("The effect palette names a kind twice. Give each kind one entry.");
  }
  entries.sort((a, b) => (token(a) < token(b) ? -1 : 1));
  return frozenCopy({ entries, palette_hash: hashOf("match3-effect-palette", canonicalJson({ entries })) });
}

/** What stays the same about a round's effects from frame to frame. */
export function effectsOf({ transaction_id, transaction_hash, rounds }, cascade_index, palette) {
  const { before, matched_cells } = rounds[cascade_index];
  return matched_cells.map((cell) => {
    const { piece_id, kind_token } = before[cell.row][cell.column];
    const entry = palette.entries.find((each) => each.kind_token === kind_token);
    if (!entry) throw new TypeError(`The effect palette has no colour for ${kind_token}. Add an entry.`);
    const effect_id = hashOf("match3-effect-id", transaction_hash, cascade_index, piece_id);
    const angles = Array.from({ length: EFFECT.shard_count }, (_, i) => angleOf(effect_id, i));
    return { effect_id, transaction_id, cascade_index, piece_id, cell, kind_token, color: entry.color, angles };
  });
}

function angleOf(effectId, shard) {
  const firstBytes = hashOf("match3-effect-shard", effectId, shard).slice(0, 8);
  return (parseInt(firstBytes, 16) / 2 ** 32) * TURN;
}

/** The Match3EffectView of an effect, `ms` into its clear. */
export function viewOf({ color, angles, ...effect }, ms) {
  const now = ({ from, to, start_ms, end_ms }) =>
    from + (to - from) * Math.min(1, Math.max(0, (ms - start_ms) / (end_ms - start_ms)));
  const { x, y } = centreOf(effect.cell);
  const alpha = now(EFFECT.alpha);
  const distance = now(EFFECT.shard_distance);
  return {
    ...effect,
    progress: ms / CONFIG.phase_ms.clear,
    core: { x, y, radius: now(EFFECT.core_radius), alpha: now(EFFECT.core_alpha), color: EFFECT.core_color },
    ring: { x, y, radius: now(EFFECT.ring_radius), line_width: now(EFFECT.ring_width), alpha, color },
    shards: angles.map((angle) => ({
      x: x + distance * Math.cos(angle),
      y: y + distance * Math.sin(angle),
      angle, distance, size: now(EFFECT.shard_size), alpha, color,
    })),
  };
}

/** Draws the views, and counts the parts that could be seen. */
export function drawEffects(context, views) {
  const drawAll = (parts, draw) => {
    const seen = parts.filter(({ alpha }) => alpha > 0);
    paint(context, () => {
      for (const part of seen) {
        context.globalAlpha = part.alpha;
        context.fillStyle = context.strokeStyle = part.color;
        context.beginPath();
        draw(context, part);
      }
    });
    return seen.length;
  };
  return {
    core_count: drawAll(views.map(({ core }) => core), drawCore),
    ring_count: drawAll(views.map(({ ring }) => ring), drawRing),
    shard_count: drawAll(views.flatMap(({ shards }) => shards), drawShard),
  };
}

function drawCore(context, { x, y, radius }) {
  context.arc(x, y, radius, 0, TURN);
  context.fill();
}

function drawRing(context, { x, y, radius, line_width }) {
  context.lineWidth = line_width;
  context.arc(x, y, radius, 0, TURN);
  context.stroke();
}

function drawShard(context, { x, y, angle, size }) {
  for (let corner = 0; corner < 4; corner++) {
    const reach = corner % 2 ? size * EFFECT.shard_aspect : size;
    const bearing = angle + (corner * TURN) / 4;
    context.lineTo(x + reach * Math.cos(bearing), y + reach * Math.sin(bearing));
  }
  context.fill();
}

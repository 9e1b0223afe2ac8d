// The phases of a transaction, and where each piece is during them. Pure.
import { centreOf } from "./surface.js";
import CONFIG from "./timeline-config.js";

const ROUND_PHASES = ["match_hold", "clear", "fall_refill", "cascade_gap"];

/** `{phase, cascade_index, start_ms, end_ms}`, in order. Without rounds, the swap is undone. */
export function phasesOf({ rounds }) {
  const cascade = rounds.flatMap((_, index) => ROUND_PHASES.map((phase) => [phase, index]));
  const steps = rounds.length ? [["swap"], ...cascade] : [["swap_forward"], ["rollback"]];
  let end_ms = 0;
  return [...steps, ["settle"]].map(([phase, cascade_index = null]) => {
    const start_ms = end_ms;
    end_ms += CONFIG.phase_ms[phase];
    return { phase, cascade_index, start_ms, end_ms };
  });
}

export function piecesDuring(transaction, { phase, cascade_index }, progress) {
  const round = transaction.rounds[cascade_index];
  switch (phase) {
    case "swap":
    case "swap_forward":
      return swapping(transaction.board_before, transaction.pair, progress);
    case "rollback":
      return swapping(transaction.board_after_swap, transaction.pair, progress);
    case "match_hold":
      return resting(round.before);
    case "clear":
      return clearing(round, progress);
    case "fall_refill":
      return falling(round, progress);
    case "cascade_gap":
      return resting(round.after_fall);
    default:
      return resting(transaction.final_board);
  }
}

export const isSameCell = (a, b) => a.row === b.row && a.column === b.column;

export const resting = (board) =>
  board.flatMap((line, row) => line.flatMap((piece, column) => (piece ? [at(piece, { row, column })] : [])));

const at = ({ piece_id, kind_token }, cell) => ({
  piece_id, kind_token, cell, ...centreOf(cell), scale: 1, alpha: 1,
});

function towards(view, cell, progress) {
  const eased = progress * progress * (3 - 2 * progress);
  const { x, y } = centreOf(cell);
  return { ...view, x: view.x + (x - view.x) * eased, y: view.y + (y - view.y) * eased };
}

function swapping(board, pair, progress) {
  return resting(board).map((view) => {
    const end = pair.findIndex((cell) => isSameCell(cell, view.cell));
    return end < 0 ? view : towards(view, pair[1 - end], progress);
  });
}

function clearing({ before, matched_cells }, progress) {
  const left = 1 - progress;
  return resting(before).map((view) => {
    const isMatched = matched_cells.some((cell) => isSameCell(cell, view.cell));
    return isMatched ? { ...view, scale: left, alpha: left } : view;
  });
}

function falling({ after_clear, gravity_moves, refills }, progress) {
  const kept = resting(after_clear).map((view) => {
    const move = gravity_moves.find(({ from }) => isSameCell(from, view.cell));
    return move ? towards(view, move.to, progress) : view;
  });
  return [...kept, ...refills.map((refill) => towards(at(refill, refill.from), refill.to, progress))];
}

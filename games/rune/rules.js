// The rules of the board. A board is rows of pieces, and is never changed in place.
import { match3ProducerProfile } from "./kit/producer.js";
import { MAX_ROUNDS } from "./kit/timeline.js";

const SIZE = match3ProducerProfile.geometry().rows;
const MIN_RUN = 3;
const REFILL_TRIES = 20; // Nearly always the first will do.

const LINE = [...Array(SIZE).keys()];
export const CELLS = LINE.flatMap((row) => LINE.map((column) => ({ row, column })));
export const inOrder = (a, b) => a.row - b.row || a.column - b.column;
export const distance = (a, b) => Math.abs(a.row - b.row) + Math.abs(a.column - b.column);
const pieceAt = (board, { row, column }) => board[row][column];
const boardOf = (pieceFor) => LINE.map((row) => LINE.map((column) => pieceFor({ row, column })));

/** A board with no run and at least one legal swap. */
export function deal(newPiece) {
  for (;;) {
    const board = boardOf(newPiece);
    for (let runs = findRuns(board); runs.length; runs = findRuns(board)) {
      for (const { cells } of runs) board[cells[1].row][cells[1].column] = newPiece();
    }
    if (isPlayable(board)) return board;
  }
}

export function isPlayable(board) {
  const makesRun = (a, b) => distance(a, b) === 1 && findRuns(swapped(board, [a, b])).length > 0;
  return findRuns(board).length === 0 && CELLS.some((a) => CELLS.some((b) => makesRun(a, b)));
}

export function swapped(board, [a, b]) {
  const source = (cell) => (distance(cell, a) === 0 ? b : distance(cell, b) === 0 ? a : cell);
  return boardOf((cell) => pieceAt(board, source(cell)));
}

/** The rounds that a swap sets off, with refills that leave the player a move if any do. */
export function cascade(board, newPiece) {
  for (let tries = 1; ; tries++) {
    const rounds = roundsFrom(board, newPiece);
    if (!rounds.length || isPlayable(rounds.at(-1).after_fall) || tries === REFILL_TRIES) return rounds;
  }
}

function roundsFrom(board, newPiece) {
  const rounds = [];
  while (rounds.length < MAX_ROUNDS) {
    const before = rounds.at(-1)?.after_fall ?? board;
    const runs = findRuns(before);
    if (!runs.length) break;
    rounds.push(clear(before, runs, newPiece));
  }
  return rounds;
}

function findRuns(board) {
  return ["row", "column"].flatMap((axis) =>
    LINE.flatMap((line) => {
      const cells = CELLS.filter((cell) => cell[axis] === line);
      return stretches(board, cells).map((stretch) => ({ axis, cells: stretch }));
    }),
  );
}

function stretches(board, cells) {
  const kinds = cells.map((cell) => pieceAt(board, cell).kind_token);
  const found = [];
  for (let start = 0, end = 1; end <= SIZE; end++) {
    if (kinds[end] === kinds[start]) continue;
    if (end - start >= MIN_RUN) found.push(cells.slice(start, end));
    start = end;
  }
  return found;
}

function clear(before, runs, newPiece) {
  const isMatched = (cell) => runs.some((run) => run.cells.some((each) => distance(each, cell) === 0));
  const matched_cells = CELLS.filter(isMatched);
  const matched_piece_ids = matched_cells.map((cell) => pieceAt(before, cell).piece_id);
  const after_clear = boardOf((cell) => (isMatched(cell) ? null : pieceAt(before, cell)));
  return { before, runs, matched_piece_ids, matched_cells, after_clear, ...fall(after_clear, newPiece) };
}

function fall(board, newPiece) {
  const [gravity_moves, refills, after_fall] = [[], [], boardOf(() => null)];
  for (const column of LINE) {
    const keptRows = LINE.filter((row) => board[row][column]);
    const gaps = SIZE - keptRows.length;
    for (const row of LINE) {
      const isNew = row < gaps;
      const from = { row: isNew ? row - gaps : keptRows[row - gaps], column };
      const to = { row, column };
      const piece = isNew ? newPiece() : pieceAt(board, from);
      after_fall[row][column] = piece;
      if (isNew) refills.push({ ...piece, from, to });
      else if (from.row !== row) gravity_moves.push({ piece_id: piece.piece_id, from, to });
    }
  }
  return { gravity_moves, refills, after_fall };
}

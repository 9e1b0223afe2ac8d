// A Match-3 on the standard kit. The look is in theme.js and theme.css.
//
// The second tap settles the whole move at once, hands it to the timeline to be shown, and reports:
//   puzzle.move-applied > puzzle.swap-committed > puzzle.match-formed (each round of clearing)
// A winning move adds puzzle.goal-reached, and puzzle.level-completed follows with its screen.
import { canvas, cellUnder, draw } from "./drawing.js";
import { match3AudioDirector } from "./kit/audio.js";
import { match3ProducerProfile } from "./kit/producer.js";
import { match3VisualTimeline } from "./kit/timeline.js";
import { cascade, deal, distance, inOrder, isPlayable, swapped } from "./rules.js";
import { THEME } from "./theme.js";

const MOVES = 10;
const GOAL = 30; // Pieces to clear.
const POINTS_PER_PIECE = 10; // Times the number of the round, so that a cascade pays.
const HINT = "Swap two neighbours to line up three.";

// A claim about what the player sees; outside playwitness it does nothing.
const report = (type, payload) => window.playwitness?.event(`puzzle.${type}`, payload);
const $ = (id) => document.getElementById(id);

const palette = THEME.kinds.map(({ token, spark }) => ({ kind_token: token, color: spark }));
const timeline = match3VisualTimeline({ canvas, palette });
const state = { revision: 0 };
let audio, cleared, tallies, isStale, heldPointer;
let [visits, swaps, pieces] = [0, 0, 0]; // Never reset, so that ids stay unique after a restart.

// ---- Chance: one seed, so that the same taps give the same boards. ----

const askedSeed = Number.parseInt(new URLSearchParams(location.search).get("seed"), 10);
let seed = Number.isNaN(askedSeed) ? Math.floor(Math.random() * 2 ** 32) : askedSeed;

function random() {
  seed = (seed + 0x9e3779b9) | 0;
  let mixed = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
}

function newPiece() {
  pieces += 1;
  return { piece_id: `p${pieces}`, kind_token: THEME.kinds[Math.floor(random() * THEME.kinds.length)].token };
}

// ---- Play. ----

function startLevel() {
  visits += 1;
  cleared = 0;
  Object.assign(state, { selection: null, score: 0, moves: MOVES, pending_terminal: null });
  dealBoard();
  audio?.reset();
  $("result").hidden = true;
  $("hint").textContent = HINT;
  showMoves();
  showTally({ score: 0, cleared });
}

function dealBoard() {
  state.board = deal(newPiece);
  timeline.reset(state.board);
  isStale = true;
}

function pick(cell) {
  if (timeline.isLocked()) return;
  if (state.pending_terminal) return;
  const first = state.selection;
  const gap = first && cell ? distance(first, cell) : null;
  state.selection = gap === 0 || gap === 1 ? null : cell;
  isStale = true;
  if (gap === 1) trySwap([first, cell].sort(inOrder));
}

function trySwap(pair) {
  const transaction = settleMove(pair);
  timeline.play(transaction, performance.now());
  showMoves();
  if (transaction.rounds.length) reportMove(transaction);
}

function settleMove(pair) {
  const board_before = state.board;
  const board_after_swap = swapped(board_before, pair);
  const rounds = cascade(board_after_swap, newPiece);
  swaps += 1;
  state.moves -= 1;
  tallies = rounds.map(scoreRound);
  if (rounds.length) {
    state.board = rounds.at(-1).after_fall;
    state.revision += 1;
  }
  state.pending_terminal = cleared >= GOAL ? "win" : state.moves === 0 ? "lose" : null;
  return {
    transaction_id: `swap-${swaps}`,
    move_id: rounds.length ? `move-${state.revision}` : null,
    pair, board_before, board_after_swap, rounds,
    final_board: state.board,
    pending_terminal: state.pending_terminal,
  };
}

function scoreRound({ matched_cells }, index) {
  cleared += matched_cells.length;
  state.score += POINTS_PER_PIECE * matched_cells.length * (index + 1);
  return { score: state.score, cleared };
}

function reportMove({ move_id: moveId, pair, board_before, final_board, rounds }) {
  const kinds = (board) => board.map((line) => line.map((piece) => piece.kind_token));
  report("move-applied", { moveId, boardBefore: kinds(board_before), boardAfter: kinds(final_board) });
  report("swap-committed", {
    moveId, pair, boardRevisionBefore: state.revision - 1, boardRevisionAfter: state.revision,
  });
  for (const { runs, matched_cells } of rounds) {
    report("match-formed", { moveId, runs, matchedCells: matched_cells, matchedCount: matched_cells.length });
  }
  if (state.pending_terminal === "win") {
    report("goal-reached", { goalId: "clear-pieces", sourceLevelVisitId: `visit-${visits}` });
  }
}

function afterSettling() {
  if (state.pending_terminal) return showResult(state.pending_terminal === "win");
  const isStuck = !isPlayable(state.board);
  if (isStuck) dealBoard();
  $("hint").textContent = isStuck ? "No swap was left, so here is a fresh board." : HINT;
}

// ---- The screen. ----

function frame(nowMs) {
  requestAnimationFrame(frame);
  const wasPlaying = timeline.isLocked();
  if (!wasPlaying && !isStale) return;
  const transitions = timeline.update(nowMs);
  audio?.consume(transitions, nowMs);
  for (const { phase, cascade_index } of transitions) {
    if (phase === "clear") showTally(tallies[cascade_index]);
  }
  if (wasPlaying && !timeline.isLocked()) afterSettling();
  draw(timeline, state.selection);
  isStale = false;
}

function showMoves() {
  $("moves").textContent = state.moves;
}

function showTally(tally) {
  const done = Math.min(tally.cleared, GOAL);
  $("score").textContent = tally.score;
  $("goal").textContent = `${done}/${GOAL}`;
  $("progress").style.width = `${(100 * done) / GOAL}%`;
}

function showResult(isWon) {
  $("result-title").textContent = isWon ? "You win!" : "Out of moves";
  $("result-text").textContent = isWon ? THEME.praise : `${GOAL - cleared} more to clear. Have another go.`;
  $("result-score").textContent = `Final score: ${state.score}`;
  $("result").hidden = false;
  if (isWon) report("level-completed", { levelId: 1, score: state.score, sourceLevelVisitId: `visit-${visits}` });
}

// The empty top and bottom of the stage may run off a short window.
function fitWindow() {
  const [neededWidth, neededHeight, largest] = [390, 580, 1.5];
  $("stage").style.scale = Math.min(innerWidth / neededWidth, innerHeight / neededHeight, largest);
}

// ---- Input: tap and tap, or drag to a neighbour. ----

canvas.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  heldPointer = event.pointerId;
  pick(cellUnder(event));
});
canvas.addEventListener("pointermove", (event) => {
  if (event.pointerId !== heldPointer || !event.buttons || !state.selection) return;
  const cell = cellUnder(event);
  if (cell && distance(cell, state.selection) === 1) pick(cell);
});
$("again").addEventListener("click", startLevel);
addEventListener("resize", fitWindow);

document.title = $("title").textContent = THEME.title;
$("tagline").textContent = `Clear ${GOAL} ${THEME.pieces} in ${MOVES} moves`;
match3ProducerProfile.expose(canvas, () => state);
fitWindow();
startLevel();
requestAnimationFrame(frame);
audio = match3AudioDirector(await (await fetch("./audio-theme.json")).json(), { parent: document.body });

// Tumble Gems: a template for `puzzle` with the interaction `match3.orthogonal-swap`.
//
// The second tap settles the whole move at once, and reports:
//   puzzle.move-applied > puzzle.swap-committed > puzzle.match-formed (each round of clearing)
// A winning move adds puzzle.goal-reached, and puzzle.level-completed follows with its screen.
// Selecting a gem and an illegal swap report nothing.
"use strict";

// A claim about what the player sees; outside playwitness it does nothing.
const report = (type, payload) => window.playwitness?.event(`puzzle.${type}`, payload);

const SIZE = 7; // The same number is in style.css.
const KINDS = 6;
const EMPTY = 0;
const MOVES = 20;
const GOAL = 30; // Gems to clear.
const POINTS_PER_GEM = 10;
const RESULT_DELAY_MS = 900;

const $ = (id) => document.getElementById(id);
const range = (length) => [...Array(length).keys()];
const CELLS = range(SIZE * SIZE); // A cell is its index, row by row.
const place = (cell) => ({ row: Math.floor(cell / SIZE), column: cell % SIZE });
const randomKind = () => 1 + Math.floor(Math.random() * KINDS);

let board, drops, selected, score, cleared, movesLeft;
let visits = 0; // These two are never reset, so that ids stay unique after a restart.
let revision = 0;

// ---- Rules: change the state, draw it, and only then report it. ----

function startLevel() {
  visits += 1;
  [selected, score, cleared, movesLeft] = [null, 0, 0, MOVES];
  deal();
  $("cover").hidden = true;
  $("play").hidden = false;
  draw();
}

function pick(cell) {
  if (cleared >= GOAL || movesLeft === 0) return;
  const first = selected;
  selected = null;
  drops = CELLS.map(() => 0);
  if (first !== null && areNeighbours(first, cell)) return trySwap(first, cell);
  if (first !== cell) selected = cell;
  draw();
}

function trySwap(a, b) {
  const boardBefore = [...board];
  if (!isLegal(a, b)) return draw();
  swap(a, b);
  const rounds = [];
  for (let runs = findRuns(); runs.length; runs = findRuns()) rounds.push(clear(runs));
  if (!hasLegalSwap()) deal();
  movesLeft -= 1;
  revision += 1;
  draw();

  const moveId = `move-${revision}`;
  const pair = [Math.min(a, b), Math.max(a, b)].map(place);
  report("move-applied", { moveId, boardBefore, boardAfter: [...board] });
  report("swap-committed", {
    moveId, pair, boardRevisionBefore: revision - 1, boardRevisionAfter: revision,
  });
  for (const round of rounds) report("match-formed", { moveId, ...round });
  checkEnd();
}

function checkEnd() {
  const sourceLevelVisitId = `visit-${visits}`;
  if (cleared >= GOAL) {
    report("goal-reached", { goalId: "clear-gems", sourceLevelVisitId });
    setTimeout(() => {
      showResult("Level complete!");
      report("level-completed", { levelId: 1, score, sourceLevelVisitId });
    }, RESULT_DELAY_MS);
  } else if (movesLeft === 0) {
    setTimeout(() => showResult("Out of moves"), RESULT_DELAY_MS);
  }
}

// ---- The board. ----

function deal() {
  board = CELLS.map(randomKind);
  drops = CELLS.map(() => 0);
  for (let runs = findRuns(); runs.length; runs = findRuns()) {
    for (const run of runs) board[run.cells[1]] = randomKind();
  }
  if (!hasLegalSwap()) deal();
}

function areNeighbours(a, b) {
  const [p, q] = [place(a), place(b)];
  return Math.abs(p.row - q.row) + Math.abs(p.column - q.column) === 1;
}

function swap(a, b) {
  [board[a], board[b]] = [board[b], board[a]];
}

function isLegal(a, b) {
  swap(a, b);
  const makesRun = findRuns().length > 0;
  swap(a, b);
  return makesRun;
}

function hasLegalSwap() {
  const partners = (a) => [a + 1, a + SIZE].filter((b) => b in board && areNeighbours(a, b));
  return CELLS.some((a) => partners(a).some((b) => isLegal(a, b)));
}

function findRuns() {
  const runs = [];
  for (const [axis, across, along] of [["row", SIZE, 1], ["column", 1, SIZE]]) {
    for (const line of range(SIZE)) {
      const cells = range(SIZE).map((step) => line * across + step * along);
      for (let start = 0, end = 1; end <= SIZE; end++) {
        if (end < SIZE && board[cells[end]] === board[cells[start]]) continue;
        const isRun = end - start >= 3 && board[cells[start]] !== EMPTY;
        if (isRun) runs.push({ axis, cells: cells.slice(start, end) });
        start = end;
      }
    }
  }
  return runs;
}

function clear(runs) {
  const matched = CELLS.filter((cell) => runs.some((run) => run.cells.includes(cell)));
  for (const cell of matched) board[cell] = EMPTY;
  cleared += matched.length;
  score += POINTS_PER_GEM * matched.length;
  range(SIZE).forEach(tumble);
  return {
    runs: runs.map(({ axis, cells }) => ({ axis, cells: cells.map(place) })),
    matchedCells: matched.map(place),
    matchedCount: matched.length,
  };
}

function tumble(column) {
  const cells = range(SIZE).map((row) => row * SIZE + column);
  const kept = cells.filter((cell) => board[cell] !== EMPTY);
  const gaps = SIZE - kept.length;
  const kinds = [...range(gaps).map(randomKind), ...kept.map((cell) => board[cell])];
  cells.forEach((cell, row) => {
    board[cell] = kinds[row];
    drops[cell] += row < gaps ? gaps : row - place(kept[row - gaps]).row;
  });
}

// ---- The screen. ----

function draw() {
  $("score").textContent = `Score: ${score}`;
  $("moves").textContent = `Moves left: ${movesLeft}`;
  $("goal").textContent = `Goal: ${Math.min(cleared, GOAL)}/${GOAL} gems`;
  $("board").replaceChildren(...CELLS.map(drawCell));
}

function drawCell(cell) {
  const button = document.createElement("button");
  button.className = cell === selected ? "cell selected" : "cell";
  button.ariaLabel = `Gem of kind ${board[cell]}`;
  button.onclick = () => pick(cell);
  const gem = button.appendChild(document.createElement("span"));
  gem.className = `gem kind-${board[cell]}`;
  gem.style.setProperty("--drop", drops[cell]);
  return button;
}

function showResult(title) {
  $("cover-title").textContent = title;
  $("cover-text").textContent = `Final score: ${score}`;
  $("start").textContent = "Play again";
  $("play").hidden = true;
  $("cover").hidden = false;
}

$("start").onclick = startLevel;

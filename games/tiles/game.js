// Garden Tiles: a template for the `puzzle` profile.
//
// To make your own puzzle, replace LEVELS and the section on the board. A level reports:
//   puzzle.move-applied (each legal move) > puzzle.goal-reached > puzzle.level-completed
// Selecting a tile, an illegal move and a lost level report nothing.
"use strict";

// `event` is the game's claim about what the player sees; outside playwitness it does nothing.
// `log` is for diagnostics and proves nothing.
const ctx = {
  event: (type, payload, message) => window.playwitness?.event(type, payload, message),
  log: (...details) => console.debug("[tiles]", ...details),
};

// Each board needs an even number of cells. The last size repeats for all later levels.
const LEVELS = [
  { rows: 4, columns: 4, kinds: 4 },
  { rows: 4, columns: 5, kinds: 5 },
  { rows: 6, columns: 5, kinds: 8 },
];
const FACES = ["🌸", "🍀", "🦋", "🍄", "🌻", "🍇", "🐞", "🥕"];
const EMPTY = 0; // Any other cell holds 1 + an index into FACES.
const HEARTS = 3;
const POINTS_PER_PAIR = 10;
const POINTS_PER_HEART = 25;
const LINK_FADE_MS = 450;

const $ = (id) => document.getElementById(id);

let level, board, selected, hearts, score;
let visits = 0; // These two are never reset, so that ids stay unique after a restart.
let moves = 0;

// ---- Rules: change the state, draw it, and only then report it. ----

function startLevel(number) {
  level = number;
  visits += 1;
  board = deal(LEVELS[Math.min(level, LEVELS.length) - 1]);
  [selected, hearts, score] = [null, HEARTS, 0];
  shuffle();
  ctx.log("level started", level);
  buildBoard();
  draw("Tap two matching tiles. A link may turn twice and run round the edge.");
}

function pick(cell) {
  if (selected && sameCell(selected, cell)) {
    selected = null;
    draw("Tap two matching tiles.");
  } else if (selected && at(selected) === at(cell)) {
    const first = selected;
    selected = null;
    const path = findPath(first, cell);
    if (path) clearPair(first, cell, path);
    else loseHeart();
  } else {
    selected = cell;
    draw("Now tap a tile that matches it.");
  }
}

function clearPair(first, second, path) {
  const boardBefore = structuredClone(board);
  for (const [row, column] of [first, second]) board[row][column] = EMPTY;
  moves += 1;
  score += POINTS_PER_PAIR;
  const stuck = !canMove();
  if (stuck) shuffle();
  draw(stuck ? "No link was left, so the tiles were shuffled." : "Linked! Find the next pair.");
  drawLink(path);
  ctx.event("puzzle.move-applied", { moveId: `move-${moves}`, boardBefore, boardAfter: board });
  if (tiles().length === 0) completeLevel();
}

function completeLevel() {
  const bonus = hearts * POINTS_PER_HEART;
  const sourceLevelVisitId = `visit-${visits}`;
  score += bonus;
  showResult(`Level ${level} complete!`, `Every pair is cleared. Your hearts added ${bonus} points.`, "Next level", level + 1);
  ctx.event("puzzle.goal-reached", { goalId: "clear-board", sourceLevelVisitId });
  ctx.event("puzzle.level-completed", { levelId: level, score, sourceLevelVisitId });
}

function loseHeart() {
  hearts -= 1;
  if (hearts > 0) draw("Blocked! That link needs more than two turns, and costs a heart.");
  else showResult("Game over", "Blocked links have used up your hearts.", "Try again", level);
}

// ---- The board. A cell is [row, column]; everything beyond the edge counts as empty. ----

const at = ([row, column]) => board[row]?.[column] ?? EMPTY;
const sameCell = (a, b) => a[0] === b[0] && a[1] === b[1];
const cells = () => board.flatMap((line, row) => line.map((_, column) => [row, column]));
const tiles = () => cells().filter((cell) => at(cell) !== EMPTY);
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, step) => from + step);

function deal({ rows, columns, kinds }) {
  const kindAt = (index) => 1 + (Math.floor(index / 2) % kinds);
  return range(0, rows - 1).map((row) => range(0, columns - 1).map((column) => kindAt(row * columns + column)));
}

// Rearranges the remaining tiles until at least one pair can be linked.
function shuffle() {
  do {
    const bag = tiles().map(at);
    for (const [row, column] of tiles()) [board[row][column]] = bag.splice(Math.floor(Math.random() * bag.length), 1);
  } while (!canMove());
}

// An empty board counts too: it needs no shuffle.
function canMove() {
  const left = tiles();
  return left.length === 0 || left.some((a, index) => left.slice(index + 1).some((b) => at(a) === at(b) && findPath(a, b)));
}

// A path with two turns at most crosses over along one row or one column, so try each of them.
function findPath(a, b) {
  const viaRows = range(-1, board.length).map((row) => [a, [row, a[1]], [row, b[1]], b]);
  const viaColumns = range(-1, board[0].length).map((column) => [a, [a[0], column], [b[0], column], b]);
  const isFree = (cell) => at(cell) === EMPTY || sameCell(cell, a) || sameCell(cell, b);
  const open = [...viaRows, ...viaColumns].filter((path) => cellsAlong(path).every(isFree));
  return open.sort((one, other) => cellsAlong(one).length - cellsAlong(other).length)[0];
}

function cellsAlong(path) {
  const between = (from, to) => range(Math.min(from, to), Math.max(from, to));
  return path.slice(1).flatMap((to, index) => {
    const from = path[index];
    return between(from[0], to[0]).flatMap((row) => between(from[1], to[1]).map((column) => [row, column]));
  });
}

// ---- Drawing ----

function buildBoard() {
  const buttons = cells().map((cell) => Object.assign(document.createElement("button"), { className: "tile", onclick: () => pick(cell) }));
  $("board").replaceChildren(...buttons);
  $("table").style.setProperty("--columns", board[0].length);
  $("links").setAttribute("viewBox", `-1 -1 ${board[0].length + 1} ${board.length + 1}`);
  $("cover").hidden = true;
  $("garden").hidden = false;
}

function draw(message) {
  cells().forEach((cell, index) => {
    const tile = $("board").children[index];
    tile.textContent = FACES[at(cell) - 1] ?? "";
    tile.classList.toggle("cleared", at(cell) === EMPTY);
    tile.classList.toggle("selected", selected !== null && sameCell(selected, cell));
  });
  $("level").textContent = `Level ${level}`;
  $("hearts").textContent = "♥".repeat(hearts).padEnd(HEARTS, "♡");
  $("hearts").ariaLabel = `${hearts} of ${HEARTS} hearts`;
  $("score").textContent = `Score ${score}`;
  $("goal").textContent = `Pairs left: ${tiles().length / 2}`;
  $("message").textContent = message;
}

function drawLink(path) {
  // The margin is narrower than a tile, so pull points beyond the edge in towards the board.
  const inset = (value, size) => Math.min(Math.max(value, -0.75), size - 0.25);
  const points = path.map(([row, column]) => `${inset(column, board[0].length)},${inset(row, board.length)}`);
  $("link").setAttribute("points", points.join(" "));
  $("link").animate({ opacity: [1, 1, 0] }, LINK_FADE_MS);
}

function showResult(title, text, label, nextLevel) {
  $("garden").hidden = true;
  $("cover").hidden = false;
  $("cover-title").textContent = title;
  $("cover-text").textContent = text;
  Object.assign($("final-score"), { hidden: false, textContent: `Score ${score}` });
  Object.assign($("start"), { textContent: label, onclick: () => startLevel(nextLevel) });
}

$("start").onclick = () => startLevel(1);

// The canvas: shells, then pieces, then the selection, then effects.
import { match3ProducerProfile as producer } from "./kit/producer.js";
import { CELLS } from "./rules.js";
import { THEME } from "./theme.js";

const { width, height, rows, columns, pitch, origin } = producer.geometry();
const SCALE = Math.max(1, Math.floor(devicePixelRatio));
const ICON = producer.themeSafeBounds(CELLS[0]).width;

export const canvas = document.getElementById("board");
[canvas.width, canvas.height] = [width * SCALE, height * SCALE];
const context = canvas.getContext("2d");
const sprites = new Map(THEME.kinds.map((kind) => [kind.token, spriteOf(kind)]));

export function draw(timeline, selection) {
  context.setTransform(SCALE, 0, 0, SCALE, 0, 0);
  context.clearRect(0, 0, width, height);
  for (const cell of CELLS) producer.drawCellShell(context, cell, THEME.shell);
  drawPieces(timeline.snapshot().pieces);
  if (selection) producer.drawSelectionOverlay(context, selection);
  timeline.renderEffects(context);
}

export function cellUnder({ clientX, clientY }) {
  const box = canvas.getBoundingClientRect();
  return producer.cellAt(((clientX - box.x) * width) / box.width, ((clientY - box.y) * height) / box.height);
}

function drawPieces(pieces) {
  context.save();
  context.beginPath();
  context.rect(origin.x, origin.y, columns * pitch, rows * pitch);
  context.clip(); // Refills wait above the board.
  for (const { kind_token, x, y, scale, alpha } of pieces) {
    const size = ICON * scale;
    context.globalAlpha = alpha;
    context.drawImage(sprites.get(kind_token), x - size / 2, y - size / 2, size, size);
  }
  context.restore();
}

// Drawn once and copied, so that every piece of a kind has the same pixels.
function spriteOf({ outline, color, details }) {
  const sprite = document.createElement("canvas");
  sprite.width = sprite.height = ICON * SCALE;
  const brush = sprite.getContext("2d");
  brush.scale(SCALE, SCALE);
  for (const [path, fill] of [[outline, color], ...details]) {
    brush.fillStyle = fill;
    brush.fill(new Path2D(path));
    brush.globalCompositeOperation = "source-atop"; // Details stay inside the outline.
  }
  return sprite;
}

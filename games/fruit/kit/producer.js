// Where the board is, and how its cells and its selection are drawn.
import { canonicalJson, frozenCopy, hashOf, identityOf } from "./hash.js";
import CONFIG from "./producer-config.js";
import { centreOf, cornerOf, paint, scaleOf } from "./surface.js";

const { width, height, rows, columns, pitch, origin } = CONFIG;
const range = (length) => [...Array(length).keys()];
const CENTRES = range(rows).flatMap((row) => range(columns).map((column) => centreOf({ row, column })));
const RING = range(pitch).flatMap((y) =>
  range(pitch).filter((x) => CONFIG.selection_mask[y][x] === "#").map((x) => ({ x, y })),
);

const IDENTITY = frozenCopy({
  ...identityOf(CONFIG),
  support_mask_hash: hashOf("match3-support-mask", ...CONFIG.selection_mask),
});
const GEOMETRY = frozenCopy({
  width, height, rows, columns, pitch, origin,
  geometry_hash: hashOf("match3-geometry", canonicalJson(CENTRES)),
});

export const match3ProducerProfile = Object.freeze({
  identity: () => IDENTITY,
  geometry: () => GEOMETRY,

  /** The cell under a point of the 390x844 space, or null. */
  cellAt(x, y) {
    const row = Math.floor((y - origin.y) / pitch);
    const column = Math.floor((x - origin.x) / pitch);
    return row >= 0 && row < rows && column >= 0 && column < columns ? { row, column } : null;
  },

  /** The square that a resting piece must stay in. */
  themeSafeBounds(cell) {
    const { x, y } = cornerOf(cell);
    const inset = CONFIG.safe_inset;
    return { x: x + inset, y: y + inset, width: pitch - 2 * inset, height: pitch - 2 * inset };
  },

  drawCellShell(context, cell, { face, edge }) {
    const { x, y } = cornerOf(cell);
    paint(context, () => {
      context.fillStyle = edge;
      context.fillRect(x, y, pitch, pitch);
      context.fillStyle = face;
      for (const [across, down] of CONFIG.shell_insets) {
        context.fillRect(x + across, y + down, pitch - 2 * across, pitch - 2 * down);
      }
    });
  },

  /** Pixel by pixel, because a stroked circle is smoothed differently from place to place. */
  drawSelectionOverlay(context, cell) {
    const corner = cornerOf(cell);
    paint(context, () => {
      context.fillStyle = CONFIG.selection_color;
      for (const { x, y } of RING) context.fillRect(corner.x + x, corner.y + y, 1, 1);
    });
  },

  /** Lets playwitness read the canvas's measures and the game's state. Call it once. */
  expose(canvas, readState) {
    const read = () => frozenCopy({
      identity: IDENTITY,
      geometry: GEOMETRY,
      canvas: {
        width: canvas.width,
        height: canvas.height,
        scale: scaleOf(canvas),
        box: boxOf(canvas.getBoundingClientRect()),
      },
      state: readState(),
    });
    window.playwitness_match3?.register("producer", Object.freeze({ read }));
  },
});

const boxOf = (rect) => ({ x: rect.x, y: rect.y, width: rect.width, height: rect.height });

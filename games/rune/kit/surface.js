// Drawing in the 390x844 space, whatever state the game has left the context in.
import CONFIG from "./producer-config.js";

/** Canvas pixels per unit, or null if that is not one whole number for both axes. */
export function scaleOf(canvas) {
  const scale = canvas.width / CONFIG.width;
  const isWhole = Number.isInteger(scale) && scale > 0 && canvas.height === scale * CONFIG.height;
  return isWhole ? scale : null;
}

export function paint(context, draw) {
  const { width, height } = context.canvas;
  const scale = scaleOf(context.canvas);
  if (scale === null) {
    throw new RangeError(
      `The canvas is ${width}x${height}. Make it ${CONFIG.width}x${CONFIG.height} times a whole number.`,
    );
  }
  context.save();
  context.setTransform(scale, 0, 0, scale, 0, 0);
  context.setLineDash([]);
  context.globalAlpha = 1;
  context.globalCompositeOperation = "source-over";
  context.filter = "none";
  context.shadowColor = "transparent";
  draw();
  context.restore();
}

export const cornerOf = ({ row, column }) => ({
  x: CONFIG.origin.x + column * CONFIG.pitch,
  y: CONFIG.origin.y + row * CONFIG.pitch,
});

export const centreOf = ({ row, column }) => cornerOf({ row: row + 0.5, column: column + 0.5 });

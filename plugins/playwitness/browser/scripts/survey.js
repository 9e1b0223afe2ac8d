// Facts about the page and the machine, read once when a recording ends.
import { lacking, notices, uncontrolled, windows } from "./native.js";

const MAX_CANVASES = 8;
const OVERFLOW_SLACK_PX = 8;
const UNASSIGNED = "\u{10FFFD}";

function picture(character) {
  const context = new OffscreenCanvas(24, 24).getContext("2d", { willReadFrequently: true });
  context.font = "18px sans-serif";
  context.fillText(character, 2, 18);
  return context.getImageData(0, 0, 24, 24).data.join();
}

/** `samples` maps a font's name to a character that only such a font has. */
export function survey(samples) {
  const bringsFonts = document.fonts.size > 0;
  for (const [name, character] of Object.entries(samples)) {
    if (!bringsFonts && picture(character) === picture(UNASSIGNED)) lacking.add(name);
  }
  if (CONFIG.touch && document.documentElement?.scrollWidth > innerWidth + OVERFLOW_SLACK_PX) {
    notices.add("overflow");
  }
  for (const frame of document.querySelectorAll("iframe[sandbox], iframe[src^='data:']")) {
    if (!windows.has(frame.contentWindow)) uncontrolled.add("frame");
  }
  const canvases = [...document.querySelectorAll("canvas")].slice(0, MAX_CANVASES).map((canvas) => {
    const { width, height } = canvas.getBoundingClientRect();
    const scale = [width / (canvas.width || 1), height / (canvas.height || 1)];
    return { backing: [canvas.width, canvas.height], scale };
  });
  return { canvases, device_pixel_ratio: Number(devicePixelRatio) || 1 };
}

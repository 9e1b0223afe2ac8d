// The limits that only the page can count. Past one, game time stops and the runner is told.
import { notices, openWindows } from "./native.js";

let isPast = false;

export const isPastLimit = () => isPast;

export function checkLimit(name, amount) {
  if (!(amount > CONFIG.limits[name])) return false;
  notices.add(`limit:${name}`);
  return (isPast = true);
}

/** The game will not be judged, so there is no need to find the memory. */
export function checkCanvas(canvas) {
  if (checkLimit("canvasPixels", canvas.width * canvas.height)) canvas.width = 1;
}

/** Counts as the text tap walks: through open shadow roots, and past blank text. */
function countIn(root, startDepth, counts) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let depth = startDepth; !isPast; ) {
    if (walker.firstChild()) depth++;
    else for (; !walker.nextSibling(); depth--) if (!walker.parentNode()) return;
    const node = walker.currentNode;
    if (node.nodeType === Node.TEXT_NODE) {
      if (node.data.trim()) checkLimit("textNodes", ++counts.texts);
      continue;
    }
    checkLimit("elements", ++counts.elements);
    checkLimit("depth", depth);
    if (node.localName === "canvas") checkCanvas(node);
    if (node.shadowRoot) countIn(node.shadowRoot, depth, counts);
  }
}

export function checkDocuments() {
  for (const win of openWindows()) countIn(win.document, 0, { elements: 0, texts: 0 });
}

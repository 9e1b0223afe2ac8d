// Which of the game's own images are on the screen at a screenshot, and by what means.
import { imageCanvases, imagesIn } from "./images.js";
import { onScreen, shownWindows } from "./screen.js";

/** `drawn` reached a visible canvas through a rendering call. `shown` were a visible `<img>`. */
export const sightings = { drawn: new Set(), shown: new Set() };

function sight(element, found, visibleWindows) {
  const fresh = [...imagesIn(element)].filter((url) => !found.has(url));
  const win = element.ownerDocument.defaultView;
  if (!fresh.length || !visibleWindows.includes(win)) return;
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return;
  if (onScreen(win, element.getBoundingClientRect())) for (const url of fresh) found.add(url);
}

export function sightImages() {
  const visibleWindows = shownWindows();
  for (const reference of imageCanvases) {
    const canvas = reference.deref();
    if (canvas) sight(canvas, sightings.drawn, visibleWindows);
    else imageCanvases.delete(reference);
  }
  for (const win of visibleWindows) {
    for (const image of win.document.querySelectorAll("img")) {
      if (image.naturalWidth) sight(image, sightings.shown, visibleWindows);
    }
  }
}

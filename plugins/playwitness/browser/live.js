// A page on the real clock keeps the harness's seal and seed, and nothing else of it.
import { realNow, realTimeout } from "./scripts/native.js";
import { installRandom, reseed } from "./scripts/random.js";
import { installSeal } from "./scripts/seal.js";

const DISPLAY_FRAME_MS = 50 / 3;

/** Real frames come at no fixed rate, and an animation loop could take a whole core. */
function paceFrames() {
  const wanted = new Map();
  let lastId = 0;
  function runFrame() {
    const now = realNow();
    realTimeout(runFrame, DISPLAY_FRAME_MS - (now % DISPLAY_FRAME_MS) + 1);
    const newest = lastId;
    for (const [id, callback] of wanted) {
      if (id > newest) break;
      wanted.delete(id);
      callback(now);
    }
  }
  window.requestAnimationFrame = (callback) => wanted.set(++lastId, callback) && lastId;
  window.cancelAnimationFrame = (id) => void wanted.delete(id);
  runFrame();
}

export function startLive() {
  reseed(0, -2); // The stream that a page draws from as it loads on the virtual clock.
  installRandom(window);
  installSeal(window);
  paceFrames();
}

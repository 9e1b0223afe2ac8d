// A play on the virtual clock, in which the music cannot be loaded: the game must go on without it.
import { apply, hostKit, keepJournal, wrap } from "./journal.js";

export function probe() {
  wrap(window, "fetch", (fetch, self, args) =>
    `${args[0]}`.endsWith(".mp3") ? Promise.reject(new TypeError("Refused")) : apply(fetch, self, args),
  );
  return keepJournal(hostKit());
}

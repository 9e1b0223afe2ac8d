// What any scene needs: input in one form, a clock, and the channel to playwitness.
// A scene's writer has no reason to edit this file, so a caller may lock it.

const TICK_MS = 100;

// `event` is the game's claim about what the player sees; outside playwitness it does nothing.
export const event = (type, payload) => window.playwitness?.event(type, payload);

// Where a player would aim at an element.
export function centre(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: Math.round(left + width / 2), y: Math.round(top + height / 2) };
}

// Calls `handle({ from, to })` with the targets under a press and its release. A tap has one.
export function bindInput(area, handle) {
  const targetAt = ({ clientX, clientY }) => document.elementFromPoint(clientX, clientY)?.closest("[data-role]");
  let press, from;
  const carry = (translate) => from?.dataset.role === "bed" && from.firstChild?.style.setProperty("translate", translate);
  area.onpointerdown = (pointer) => ([press, from] = [pointer, targetAt(pointer)]);
  area.onpointermove = (pointer) => press && carry(`${pointer.clientX - press.clientX}px ${pointer.clientY - press.clientY}px`);
  area.onpointerup = area.onpointercancel = (pointer) => {
    const to = pointer.type === "pointerup" && targetAt(pointer);
    carry("none");
    if (from && to) handle({ from, to });
    press = from = null;
  };
}

// Calls `update(seconds)` as time passes.
export function tick(update) {
  setInterval(() => update(TICK_MS / 1000), TICK_MS);
}

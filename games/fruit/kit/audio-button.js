// The mute button, and the preference that it keeps for each theme.

const STYLE = `position:absolute;top:8px;right:8px;width:44px;height:44px;padding:10px;z-index:10;
  box-sizing:border-box;border:0;border-radius:50%;background:#0007;color:#fff;cursor:pointer;
  touch-action:manipulation;-webkit-tap-highlight-color:transparent`;
const KEPT_FROM_THE_BOARD = [
  "pointerdown", "pointerup", "mousedown", "mouseup", "touchstart", "touchend", "click",
  "keydown", "keyup",
];
const WAVES = "M15.5 9a4.2 4.2 0 0 1 0 6M18.5 6a8.5 8.5 0 0 1 0 12";
const CROSS = "M16 9l6 6M22 9l-6 6";

const icon = (muted) => `<svg viewBox="0 0 24 24" width="24" height="24" aria-hidden="true"
  fill="none" stroke="currentColor" stroke-width="2" stroke-linecap="round" stroke-linejoin="round">
  <path fill="currentColor" d="M3 10v4h4l5 4V6l-5 4z"/><path d="${muted ? CROSS : WAVES}"/></svg>`;

/** A browser may forbid storage. The preference then lasts as long as the page. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** Adds the button to the top right corner of `parent`. */
export function muteButton(theme, parent, onChange) {
  const key = `match3-audio-muted:${theme.theme_id}`;
  const stored = withStorage((storage) => storage.getItem(key));
  let muted = ["true", "false"].includes(stored) ? stored === "true" : theme.control.default_muted;
  const element = document.createElement("button");

  function show() {
    element.setAttribute("aria-pressed", muted);
    element.innerHTML = icon(muted);
  }

  element.type = "button";
  element.style.cssText = STYLE;
  element.setAttribute("aria-label", "Mute sound");
  for (const type of KEPT_FROM_THE_BOARD) {
    element.addEventListener(type, (event) => event.stopPropagation());
  }
  element.addEventListener("click", () => {
    muted = !muted;
    withStorage((storage) => storage.setItem(key, muted));
    show();
    onChange();
  });
  show();
  parent.append(element);
  return { element, isMuted: () => muted };
}

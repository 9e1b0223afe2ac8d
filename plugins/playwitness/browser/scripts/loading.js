// Work that the browser finishes in real time. Game time is held until it has, so runs repeat.
import {
  after, afterConstruct, afterSet, apply, listen, realNow, uncontrolled, wrap,
} from "./native.js";

// Real time after which a load is given up on. Media may rightly never say that it is ready.
const PATIENCE_MS = 15000;
const MEDIA_PATIENCE_MS = 1500;

const loads = new Set();

/** `messages`: the game has posted to itself. `layout`: it observes sizes, on real frames. */
export const waiting = { messages: false, layout: false };

function hold(isLive = () => true, patience = PATIENCE_MS) {
  const load = { isLive, deadline: realNow() + patience };
  loads.add(load);
  return () => loads.delete(load);
}

function holdUntil(target, types, isLive, patience) {
  const release = hold(isLive, patience);
  for (const type of types) listen(target, type, release, { once: true });
}

export function isLoading() {
  for (const load of loads) {
    if (load.isLive() && realNow() < load.deadline) return true;
    if (load.isLive()) uncontrolled.add("loading");
    loads.delete(load);
  }
  return false;
}

function holdForPromises(owner, names, applies = () => true) {
  for (const name of names) {
    wrap(owner, name, (original, self, args) => {
      const promise = apply(original, self, args);
      return applies() ? promise.finally(hold()) : promise;
    });
  }
}

function holdForImage(image) {
  // A cached image is complete at once, but its `load` event is still to come.
  const expected = () => image.getAttribute("src") && image.loading !== "lazy";
  holdUntil(image, ["load", "error"], expected);
}

function holdForMedia(media) {
  const expected = () => media.getAttribute("src") && media.preload !== "none" && !media.error;
  holdUntil(media, ["canplaythrough", "error"], expected, MEDIA_PATIENCE_MS);
}

function holdForScript(script) {
  const runs = () => /^$|script|module/i.test(script.type) && !script.noModule;
  if (!script.isConnected) holdUntil(script, ["load", "error"], () => script.isConnected && runs());
}

function holdForLink(link) {
  const applies = () => link.isConnected && link.rel === "stylesheet" && !link.disabled;
  if (!link.isConnected) holdUntil(link, ["load", "error"], applies);
}

function holdForFrame(frame) {
  // Going to a fragment, or running a `javascript:` address, ends with no event.
  const loadsPage = () => /^http[^#]*$/.test(frame.src) && frame.loading !== "lazy";
  holdUntil(frame, ["load"], () => frame.isConnected && loadsPage());
}

function installElementHolds(win) {
  const kinds = [
    [win.HTMLImageElement, "src", holdForImage],
    [win.HTMLMediaElement, "src", holdForMedia],
    [win.HTMLScriptElement, "src", holdForScript],
    [win.HTMLIFrameElement, "src", holdForFrame],
    [win.HTMLLinkElement, "href", holdForLink],
  ];
  for (const [kind, address, holdFor] of kinds) afterSet(kind.prototype, address, holdFor);
  after(win.Element.prototype, "setAttribute", (element, [name]) => {
    kinds.find(([kind, address]) => name === address && element instanceof kind)?.[2](element);
  });
  afterConstruct(win, "Audio", holdForMedia);
}

export function installLoading(win) {
  installElementHolds(win);
  holdForPromises(win, ["fetch", "createImageBitmap"]);
  holdForPromises(win.Response.prototype, ["arrayBuffer", "blob", "bytes", "json", "text"]);
  holdForPromises(win.Blob.prototype, ["arrayBuffer", "text"]);
  holdForPromises(win.HTMLImageElement.prototype, ["decode"]);
  holdForPromises(win.FontFace.prototype, ["load"]);
  holdForPromises(Object.getPrototypeOf(win.document.fonts), ["load"]);
  holdForPromises(win.WebAssembly, ["compile", "compileStreaming"]);
  holdForPromises(win.WebAssembly, ["instantiate", "instantiateStreaming"]);
  holdForPromises(win.BaseAudioContext.prototype, ["decodeAudioData"]);
  holdForPromises(win.AudioContext.prototype, ["resume"], () => navigator.userActivation.hasBeenActive);
  after(win.XMLHttpRequest.prototype, "send", (request) =>
    holdUntil(request, ["loadend"], () => request.readyState % 4 !== 0),
  );
  for (const name of ["readAsArrayBuffer", "readAsDataURL", "readAsText"]) {
    after(win.FileReader.prototype, name, (reader) => holdUntil(reader, ["loadend"]));
  }
  after(win.IDBFactory.prototype, "open", (_, __, request) =>
    holdUntil(request, ["success", "error", "blocked"]),
  );
  after(win.IDBDatabase.prototype, "transaction", (_, __, transaction) =>
    holdUntil(transaction, ["complete", "abort"]),
  );
  for (const owner of [win, win.MessagePort.prototype]) {
    after(owner, "postMessage", () => (waiting.messages = true));
  }
  for (const name of ["ResizeObserver", "IntersectionObserver"]) {
    afterConstruct(win, name, () => (waiting.layout = true));
  }
  for (const name of ["Worker", "SharedWorker"]) {
    afterConstruct(win, name, () => uncontrolled.add("worker"));
  }
  after(win.HTMLVideoElement.prototype, "play", (media) => {
    if (media instanceof win.HTMLVideoElement) uncontrolled.add("video");
  });
}

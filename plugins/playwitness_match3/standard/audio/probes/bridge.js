// Hears all that reaches any audio context's destination. The page holds no reference to any of it.
import { apply, construct, wrap } from "./journal.js";

/** It runs in the audio thread, so however late its reports arrive, none is missing or misdated. */
function meter() {
  const [WINDOW, HOP] = [2048, 768];
  const decibels = (power) => Math.round(100 * Math.log10(power + 1e-12)) / 10;
  registerProcessor("playwitness-meter", class extends AudioWorkletProcessor {
    powers = new Float32Array(WINDOW);
    count = 0;

    process([channels]) {
      for (let i = 0; i < 128; i++) {
        let power = 0;
        for (const samples of channels) power = Math.max(power, samples[i] ** 2);
        this.powers[this.count++ % WINDOW] = power;
      }
      if (this.count % HOP) return true;
      let [sum, peak] = [0, 0];
      for (const power of this.powers) [sum, peak] = [sum + power, Math.max(peak, power)];
      const times = [128 - WINDOW, 128].map((at) => Math.round((1e4 * (currentFrame + at)) / sampleRate) / 1e4);
      this.port.postMessage([...times, decibels(sum / WINDOW), decibels(peak)]);
      return true;
    }
  });
}

const uncurry = (method) => Function.prototype.call.bind(method);
const getter = (kind, name) => uncurry(Object.getOwnPropertyDescriptor(kind.prototype, name).get);
const { AudioWorkletNode, GainNode } = window;
const [connect, addModule] = [AudioNode.prototype.connect, Worklet.prototype.addModule].map(uncurry);
const [listen, openPort] = [EventTarget.prototype.addEventListener, MessagePort.prototype.start].map(uncurry);
const [contextOf, destinationOf] = [getter(AudioNode, "context"), getter(BaseAudioContext, "destination")];
const [workletOf, portOf] = [getter(BaseAudioContext, "audioWorklet"), getter(AudioWorkletNode, "port")];
const dataOf = getter(MessageEvent, "data");
const isRealTime = (context) => {
  try {
    return baseLatencyOf(context) >= 0;
  } catch {
    return false; // An offline context has no latency, and no loudspeaker.
  }
};
const baseLatencyOf = getter(AudioContext, "baseLatency");

/** One for each context that something was connected to, in that order. */
export const ears = [];
/** Ways of making sound that pass no audio context. */
export const bypasses = new Set();
export const gesture = { hasCome: false };

async function startMeter(ear) {
  await addModule(workletOf(ear.context), URL.createObjectURL(new Blob([`(${meter})()`], { type: "text/javascript" })));
  const node = construct(AudioWorkletNode, [ear.context, "playwitness-meter", { numberOfOutputs: 0 }]);
  listen(portOf(node), "message", (event) => (ear.frames[ear.frames.length] = dataOf(event)));
  openPort(portOf(node));
  connect(ear.input, node);
  ear.meter = node;
}

function earOf(context) {
  for (let n = 0; n < ears.length; n++) if (ears[n].context === context) return ears[n];
  const ear = { context, input: construct(GainNode, [context]), frames: [], isEarly: !gesture.hasCome };
  connect(ear.input, destinationOf(context));
  ears[ears.length] = ear;
  startMeter(ear);
  return ear;
}

/** Whatever is connected to a destination is connected to its ear instead. */
export function installBridge(win) {
  for (const name of ["connect", "disconnect"]) {
    wrap(win.AudioNode.prototype, name, (original, node, args) => {
      const [context, target] = [contextOf(node), args[0]];
      if (target !== destinationOf(context) || !isRealTime(context)) return apply(original, node, args);
      args[0] = earOf(context).input;
      return apply(original, node, args) && target;
    });
  }
  const notePlay = (media) => media.localName === "audio" && !media.muted && bypasses.add("an audio element");
  wrap(win.HTMLMediaElement.prototype, "play", (play, media, args) => (notePlay(media), apply(play, media, args)));
  listen(win, "loadstart", ({ target }) => target.autoplay && notePlay(target), true);
  wrap(win.SpeechSynthesis.prototype, "speak", () => void bypasses.add("speech synthesis"));
  for (const type of ["pointerdown", "keydown"]) {
    listen(win, type, (event) => (gesture.hasCome ||= event.isTrusted), true);
  }
}

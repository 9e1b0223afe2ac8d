// The Kiln: a template for the `heritage` profile, drawn on a canvas.
//
// To teach your own craft, replace STEPS (3 to 12 of them) and the drawing. A piece reports:
//   heritage.step-completed (each step, in order) > heritage.craft-completed > heritage.product-completed
// Every step needs an input of its own. A cracked piece is never finished and reports no more.
"use strict";

// `event` is the game's claim about what the player sees; outside playwitness it does nothing.
// `log` is for diagnostics and proves nothing.
const ctx = {
  event: (type, payload, message) => window.playwitness?.event(type, payload, message),
  log: (...details) => console.debug("[kiln]", ...details),
};

// Positions are in the picture's own units; the canvas has more pixels, for sharp screens.
const [WIDTH, HEIGHT, CENTRE, WHEEL_Y] = [390, 420, 195, 340];
const [LUMP_HEIGHT, TARGET_HEIGHT, MAX_HEIGHT] = [90, 230, 290];
const MIN_PULL = 40; // Anything shorter is a slip of the finger, and the clay sinks back.
const PRESSES = 3;
const SWING_MS = 3400; // The heat rises and falls once in this time.
const HEAT_WINDOW = { centre: 0.68, reach: 0.13 };
const FIRING_TRIES = 3;
const POINTS = { perfect: 20, good: 15, rough: 8 };
const CLAY = "#b9825a";
const GLAZES = [
  { name: "Celadon", colour: "#4a8a73", wish: "the green of a spring river" },
  { name: "Cobalt", colour: "#2f56a6", wish: "the blue of the evening sky" },
  { name: "Oxblood", colour: "#9c2b33", wish: "the red of a ripe cherry" },
];

// A step may have `buttons`, and `press`, `move` and `release` for the pointer on the picture.
const STEPS = [
  {
    id: "wedge", name: "Wedge", title: "Wedge the clay", draw: drawWedging, press: wedge,
    instruction: () => `Tap the clay ${PRESSES} times to press the air out. Aim for the bubble.`,
  },
  {
    id: "throw", name: "Throw", title: "Throw the vase", draw: drawThrowing, press: grip, move: pull, release: letGo,
    instruction: () => "Drag the clay upwards, and let go when its rim meets the dashed line.",
  },
  {
    id: "glaze", name: "Glaze", title: "Choose a glaze", draw: drawOnWheel,
    instruction: () => `The buyer asked for ${work.wanted.wish}.`,
    buttons: () => GLAZES.map((glaze) => button(glaze.name, () => dip(glaze), glaze.colour)),
  },
  {
    id: "fire", name: "Fire", title: "Fire the kiln", draw: drawFiring,
    instruction: () => "Seal the kiln while the needle is in the green band.",
    buttons: () => [button("Seal the kiln", seal)],
  },
  {
    id: "unload", name: "Unload", title: "Unload the kiln", draw: () => drawKiln(0),
    instruction: () => "A night has passed and the bricks are cold. See what the fire has made.",
    buttons: () => [button("Open the kiln", unload)],
  },
];

const $ = (id) => document.getElementById(id);
const pen = $("studio").getContext("2d");
const grade = (error, perfect, good) => (error <= perfect ? "perfect" : error <= good ? "good" : "rough");

let work = null; // The piece being made.
let step = null; // Its current step; null on the title and result screens.
let started = 0; // Never reset, so that ids stay unique after a restart.
let works = 0;

// ---- Rules: change the state, draw it, and only then report it. ----

function start() {
  started += 1;
  const wanted = GLAZES[Math.floor(Math.random() * GLAZES.length)];
  work = { id: `work-${started}`, done: [], wanted, colour: CLAY, height: LUMP_HEIGHT, slips: [], gripY: null, misses: 0 };
  ctx.log("started", work.id);
  enter(STEPS[0], "");
}

function enter(next, note) {
  step = next;
  work.enteredAt = performance.now();
  showText(step.title, step.instruction(), note, step.buttons?.() ?? []);
  animate();
}

function completeStep(judgement) {
  const { id: stepId, name } = step;
  work.done.push({ stepId, name, judgement });
  const next = STEPS[STEPS.indexOf(step) + 1];
  if (next) enter(next, `${name}: ${judgement}`);
  ctx.event("heritage.step-completed", { workId: work.id, stepId, stepIndex: work.done.length, totalSteps: STEPS.length, judgement });
  if (!next) finish();
}

function finish() {
  const score = work.done.reduce((sum, { judgement }) => sum + POINTS[judgement], 0);
  const orderedStepIds = work.done.map(({ stepId }) => stepId);
  works += 1;
  const marks = work.done.map(({ name, judgement }) => `${name}:\u00a0${judgement}`).join(" · ");
  showStill("Vase complete!", `Score ${score} · Pieces made: ${works}`, marks, "Make another");
  drawDisplay(work.colour, work.height);
  ctx.event("heritage.craft-completed", { workId: work.id, totalSteps: STEPS.length, orderedStepIds, allStepsCompleted: true });
  ctx.event("heritage.product-completed", { workId: work.id, score, works });
}

// ---- The steps ----

const bubble = () => ({ x: CENTRE + [-34, 36, 0][work.slips.length % 3], y: WHEEL_Y - 48 });

function wedge({ x, y }) {
  const onClay = Math.abs(x - CENTRE) < 120 && y > WHEEL_Y - 150 && y < WHEEL_Y + 15;
  if (!onClay) return;
  work.slips.push(Math.hypot(x - bubble().x, y - bubble().y));
  if (work.slips.length === PRESSES) completeStep(grade(Math.max(...work.slips), 24, 60));
  else $("note").textContent = `Pressed ${work.slips.length} of ${PRESSES}`;
}

function grip({ y }) {
  work.gripY = y;
}

function pull({ y }) {
  if (work.gripY === null) return;
  work.height = Math.min(MAX_HEIGHT, LUMP_HEIGHT + Math.max(0, work.gripY - y));
}

function letGo(point) {
  if (work.gripY === null) return;
  pull(point);
  work.gripY = null;
  if (work.height >= LUMP_HEIGHT + MIN_PULL) {
    completeStep(grade(Math.abs(work.height - TARGET_HEIGHT), 12, 40));
  } else {
    work.height = LUMP_HEIGHT;
    $("note").textContent = "Hold the clay and drag it further up.";
  }
}

function dip(glaze) {
  work.colour = glaze.colour;
  completeStep(glaze === work.wanted ? "perfect" : "rough");
}

// From 0 to 1 and back. It follows the clock, so the speed is the same at any frame rate.
function heat() {
  const phase = ((performance.now() - work.enteredAt) % SWING_MS) / SWING_MS;
  return 1 - Math.abs(1 - 2 * phase);
}

function seal() {
  const error = heat() - HEAT_WINDOW.centre;
  if (Math.abs(error) > HEAT_WINDOW.reach) misfire(error < 0 ? "Too cool" : "Too hot");
  else completeStep(Math.abs(error) < HEAT_WINDOW.reach / 2 ? "perfect" : "good");
}

function misfire(reason) {
  work.misses += 1;
  if (work.misses < FIRING_TRIES) {
    $("note").textContent = `${reason}! Tries left: ${FIRING_TRIES - work.misses}`;
    return;
  }
  showStill("The vase cracked", "Game over. The heat changed too often, and the clay gave way.", "", "Try again");
  drawDisplay("#7b6f66", work.height);
  const crack = [[6, 1], [-14, 0.7], [14, 0.5], [-10, 0.3], [4, 0.1]].map(([x, up]) => `${CENTRE + x} ${WHEEL_Y - up * work.height}`);
  stroke(`M${crack.join("L")}`, "#1d140f", 4);
}

// Every miss at the kiln leaves its mark on the glaze.
function unload() {
  completeStep(grade(work.misses, 0, 1));
}

// ---- Text and buttons ----

function showText(title, instruction, note, buttons) {
  const done = (one) => work?.done.some(({ stepId }) => stepId === one.id);
  const state = (one) => (one === step ? "current" : done(one) ? "done" : "");
  $("steps").replaceChildren(...STEPS.map((one) => element("li", { textContent: one.name, className: state(one) })));
  $("heading").textContent = title;
  $("instruction").textContent = instruction;
  $("note").textContent = note;
  $("actions").replaceChildren(...buttons);
  $("studio").classList.toggle("hands-on", Boolean(step?.press));
}

// A screen between pieces: its picture is drawn once, by the caller.
function showStill(title, instruction, note, label) {
  step = null;
  showText(title, instruction, note, [button(label, start)]);
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function button(textContent, onclick, colour = "") {
  const made = element("button", { textContent, onclick });
  made.style.background = colour;
  return made;
}

// ---- The picture ----

let frame = 0;

// Draws the current step; only the firing moves without the player's hand.
function animate() {
  cancelAnimationFrame(frame);
  step?.draw();
  if (step?.id === "fire") frame = requestAnimationFrame(animate);
}

function fill(path, style) {
  pen.fillStyle = style;
  pen.fill(new Path2D(path));
}

function stroke(path, style, width, dash = []) {
  Object.assign(pen, { strokeStyle: style, lineWidth: width, lineCap: "round", lineJoin: "round" });
  pen.setLineDash(dash);
  pen.stroke(new Path2D(path));
}

const box = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;
const oval = (x, y, rx, ry) => `M${x - rx} ${y}a${rx} ${ry} 0 1 0 ${2 * rx} 0a${rx} ${ry} 0 1 0 ${-2 * rx} 0`;

function drawRoom(wall, floor) {
  fill(box(0, 0, WIDTH, HEIGHT), wall);
  fill(oval(CENTRE, 215, 160, 160), "#ffffff1c");
  fill(box(0, WHEEL_Y + 10, WIDTH, HEIGHT), floor);
}

function drawWheel() {
  drawRoom("#dfc9a3", "#8d6845");
  fill(box(CENTRE - 22, WHEEL_Y, 44, 80), "#3d332e");
  fill(oval(CENTRE, WHEEL_Y + 12, 136, 24), "#4f443e");
  fill(oval(CENTRE, WHEEL_Y, 136, 24), "#7a6d64");
}

function drawGlossy(path, colour) {
  const light = pen.createLinearGradient(CENTRE - 100, 0, CENTRE + 100, 0);
  [[0, "#00000040"], [0.33, "#ffffff55"], [0.55, "#ffffff00"], [1, "#00000070"]].forEach((stop) => light.addColorStop(...stop));
  fill(path, colour);
  fill(path, light);
}

function drawVase(colour, height) {
  const belly = 112 - height / 8; // The same clay, pulled taller, gets slimmer.
  const at = (x, up) => `${CENTRE + x} ${WHEEL_Y - up * height}`;
  drawGlossy(
    `M${at(-44, 0)}C${at(-belly, 0.25)} ${at(-belly - 26, 0.62)} ${at(-34, 0.78)}Q${at(-16, 0.86)} ${at(-36, 1)}` +
      `L${at(36, 1)}Q${at(16, 0.86)} ${at(34, 0.78)}C${at(belly + 26, 0.62)} ${at(belly, 0.25)} ${at(44, 0)}q-44 14 -88 0`,
    colour,
  );
  fill(oval(CENTRE, WHEEL_Y - height, 37, 8), colour);
  fill(oval(CENTRE, WHEEL_Y - height, 30, 5), "#00000080");
}

function drawOnWheel() {
  drawWheel();
  drawVase(work.colour, work.height);
}

function drawWedging() {
  drawWheel();
  const [half, top] = [88 + 10 * work.slips.length, 180 - 24 * work.slips.length];
  drawGlossy(`M${CENTRE - half} ${WHEEL_Y}c-16 ${-top} ${2 * half + 16} ${-top} ${2 * half} 0q${-half} 24 ${-2 * half} 0`, CLAY);
  fill(oval(bubble().x, bubble().y, 18, 18), "#ffffff70");
  stroke(oval(bubble().x, bubble().y, 18, 18), "#fff", 3);
}

function drawThrowing() {
  drawOnWheel();
  stroke(`M60 ${WHEEL_Y - TARGET_HEIGHT}H330`, "#b5482a", 3, [8, 9]);
  if (work.height === LUMP_HEIGHT) stroke(`M${CENTRE} 220v-80m-18 18l18-18 18 18`, "#fff", 7);
}

function drawKiln(glow) {
  drawRoom(glow > 0 ? "#2b2230" : "#b9cdd6", "#57402f");
  fill(box(232, 96, 40, 90), "#7f4630");
  fill("M65 356V270a130 130 0 0 1 260 0v86z", "#a55d3e");
  stroke("M112 172H278M84 208H306M70 244H320M67 280H323M67 316H323", "#7f4630", 2);
  const door = "M135 356v-76a60 60 0 0 1 120 0v76z";
  fill(door, glow > 0 ? `hsl(${8 + 38 * glow} 95% ${22 + 36 * glow}%)` : "#5d3626");
  stroke(door, "#3a2018", 6);
  if (glow > 0) fill(`M160 352q-14-34 12-${30 + 40 * glow}q4 22 12 20q0-24 14-${20 + 30 * glow}q2 30 14 38q8-4 10-14q24 40 6 ${6 + 70 * glow}z`, "#fff0b8");
  else stroke(oval(CENTRE, 296, 13, 13), "#e0b76a", 5);
}

function drawFiring() {
  const now = heat();
  const x = (value) => 40 + 310 * value;
  drawKiln(Math.max(now, 0.01));
  fill(box(x(0), 44, x(1) - x(0), 28), "#6b5a68");
  fill(box(x(HEAT_WINDOW.centre - HEAT_WINDOW.reach), 44, x(2 * HEAT_WINDOW.reach) - x(0), 28), "#54c98a");
  stroke(`M${x(now)} 34v48`, "#fff", 6);
}

function drawDisplay(colour, height) {
  drawRoom("#2f3b42", "#232c31");
  fill(`${box(105, WHEEL_Y, 180, 18)}${box(120, WHEEL_Y, 18, 44)}${box(252, WHEEL_Y, 18, 44)}`, "#7a4a2c");
  drawVase(colour, height);
  const band = (up, half) => `M${CENTRE - half} ${WHEEL_Y - up * height}q${half} 12 ${2 * half} 0`;
  stroke(band(0.78, 32) + band(0.06, 50), "#ecd08a", 3);
}

// ---- Input: pointer events cover the mouse and touch alike. ----

function onPointer(type, handler) {
  $("studio").addEventListener(type, (event) => {
    if (!event.isPrimary) return;
    if (type === "pointerdown") $("studio").setPointerCapture(event.pointerId);
    const { left, top, width } = $("studio").getBoundingClientRect();
    step?.[handler]?.({ x: ((event.clientX - left) * WIDTH) / width, y: ((event.clientY - top) * WIDTH) / width });
    animate();
  });
}

onPointer("pointerdown", "press");
onPointer("pointermove", "move");
onPointer("pointerup", "release");

pen.scale($("studio").width / WIDTH, $("studio").height / HEIGHT);
showStill("The Kiln", "Turn a lump of clay into a porcelain vase, in the five steps of the potter's craft.", "", "Start");
drawDisplay(GLAZES[0].colour, TARGET_HEIGHT);

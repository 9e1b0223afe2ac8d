// The Last Light: a template for the `narrative` profile.
//
// To tell your own story, replace PASSAGES and ENDINGS. The rest reports two events:
//   narrative.choice-committed   after a choice has put the next passage on screen
//   narrative.ending-reached     after an ending is on screen, happy or not
"use strict";

// `event` is the game's claim about what the player sees; outside playwitness it does nothing.
// `log` is for diagnostics and proves nothing.
const ctx = {
  event: (type, payload, message) => window.playwitness?.event(type, payload, message),
  log: (...details) => console.debug("[lighthouse]", ...details),
};

const STORY_ID = "lighthouse";
const FIRST_PASSAGE = "jetty";

// A choice's `to` names a passage or an ending. It may be a function of `chose(id)`, which tells
// whether an earlier choice was made. `mood` picks the picture; see style.css.
const PASSAGES = {
  jetty: {
    time: "Dusk", mood: "dusk", title: "The Jetty",
    text: "The lighthouse is dark, and the keeper has not come to meet you. Far out, the Marigold is running for harbour with a storm at her back. Your brother is aboard.",
    choices: [
      { id: "visit-cottage", label: "Knock at the keeper's cottage", to: "cottage" },
      { id: "visit-boathouse", label: "Search the boathouse", to: "boathouse" },
    ],
  },
  cottage: {
    time: "Seven o'clock", mood: "dusk", title: "The Keeper",
    text: "Old Maren lies by the stove with a broken ankle. “The lamp is dry and the gears are stuck,” she says. “You will need one hand for the rail. Take what you can.”",
    choices: [
      { id: "take-oil", label: "Take the can of lamp oil", to: "causeway" },
      { id: "take-chart", label: "Take her chart of the reef", to: "causeway" },
    ],
  },
  boathouse: {
    time: "Seven o'clock", mood: "dusk", title: "The Boathouse",
    text: "A note is nailed to the door: “Hurt my leg. Lamp is dry.” Inside are a drum of pitch that would burn in any rain, and a chart of the reef. You can carry only one.",
    choices: [
      { id: "take-pitch", label: "Shoulder the drum of pitch", to: "causeway" },
      { id: "take-chart", label: "Roll up the chart", to: "causeway" },
    ],
  },
  causeway: {
    time: "Eight o'clock", mood: "storm", title: "The Causeway",
    text: "The storm arrives all at once. Waves are breaking over the short way to the tower. The cliff path is safer, but the Marigold will be much nearer by the time you are across.",
    choices: [
      { id: "run-causeway", label: "Run between the waves", to: "surf" },
      { id: "walk-cliff", label: "Follow the cliff path", to: "cliff" },
    ],
  },
  surf: {
    time: "Half past eight", mood: "storm", title: "In the Surf",
    text: "A wave knocks you to your knees. Your matches spill from your pocket and their tin skitters towards the edge, just as the next wave rears up.",
    choices: [
      { id: "save-matches", label: "Dive for the matches", to: "tower" },
      { id: "lose-matches", label: "Let them go and hold on", to: "tower" },
    ],
  },
  cliff: {
    time: "Nine o'clock", mood: "storm", title: "The Shrine",
    text: "The wind tears your matches from your hand. In a niche in the rock, a lantern still burns for sailors who never came home. Nobody has ever moved it.",
    choices: [
      { id: "take-lantern", label: "Borrow the lantern", to: "tower" },
      { id: "leave-lantern", label: "Leave it to the drowned", to: "tower" },
    ],
  },
  tower: {
    time: "Ten o'clock", mood: "storm", title: "The Tower Door",
    text: "Lightning shows the Marigold heading straight for the reef. Above you is the great lamp. Beside you are a stack of wet driftwood and the keeper's skiff. There is time for one plan.",
    choices: [
      { id: "climb", label: "Climb to the lamp", to: (chose) => (chose("take-oil") && hasFlame(chose) ? "lamp" : "bell") },
      { id: "build-fire", label: "Build a signal fire", to: (chose) => (chose("take-pitch") && hasFlame(chose) ? "fire" : "bell") },
      { id: "launch", label: "Launch the skiff", to: "skiff" },
    ],
  },
  lamp: {
    time: "Eleven o'clock", mood: "lit", title: "The Lamp Room",
    text: "The oil catches and the lens fills with gold. But the gears will not turn, and every sailor knows that a still light means a safe harbour, straight ahead.",
    choices: [
      { id: "turn-lens", label: "Push the lens round by hand", to: "midnight" },
      { id: "leave-lens", label: "Leave the beam standing still", to: "wreck" },
    ],
  },
  fire: {
    time: "Eleven o'clock", mood: "fire", title: "The Signal Fire",
    text: "The pitch roars up through the rain. The Marigold begins to turn, but the driftwood is nearly gone and she is not yet clear.",
    choices: [
      { id: "burn-skiff", label: "Break up the skiff for fuel", to: "midnight" },
      { id: "spare-skiff", label: "Hope that she has seen enough", to: "lifeline" },
    ],
  },
  bell: {
    time: "Eleven o'clock", mood: "storm", title: "No Light",
    text: "A light needs both the right fuel and a flame, and you do not have both. There is only the old fog bell, green with salt, and your own voice.",
    choices: [
      { id: "ring-bell", label: "Ring the fog bell", to: "lifeline" },
      { id: "shout", label: "Shout into the wind", to: "wreck" },
    ],
  },
  skiff: {
    time: "Eleven o'clock", mood: "storm", title: "Open Water",
    text: "You reach the Marigold half full of sea. “Which way?” the captain bellows. There is a channel through the reef, but only someone with a chart could find it.",
    choices: [
      { id: "pilot", label: "Lead her through the reef", to: (chose) => (chose("take-chart") ? "pilot" : "wreck") },
      { id: "drop-anchor", label: "Tell him to drop anchor", to: "lifeline" },
    ],
  },
  midnight: {
    time: "Midnight", mood: "storm", title: "The Longest Hour",
    text: "Your hands are raw and your eyes keep closing. In each lull you can hear the Marigold's sails, so close to the rocks that you could count them.",
    choices: [
      { id: "keep-watch", label: "Keep the light going until dawn", to: "keeper" },
      { id: "rest", label: "Rest for just a minute", to: "lifeline" },
    ],
  },
  lifeline: {
    time: "Midnight", mood: "storm", title: "On the Sand",
    text: "The Marigold misses the reef and grounds on the sandbar, a rope's throw from the rocks where you now stand. She will not hold together for long.",
    choices: [
      { id: "throw-rope", label: "Wade out with a rope", to: "ashore" },
      { id: "fetch-help", label: "Run to the village for help", to: "wreck" },
    ],
  },
};

const ENDINGS = {
  keeper: { mood: "dawn", title: "The New Keeper", text: "The Marigold sails in with the sun. That evening, Maren hands you her keys." },
  pilot: { mood: "dawn", title: "The Pilot", text: "You thread the reef with a ship at your heels. The channel now bears your name." },
  ashore: { mood: "dawn", title: "All Hands Ashore", text: "The cargo is gone, but twelve sailors come along your rope. The last is your brother." },
  wreck: { mood: "wreck", title: "The Reef", text: "The Marigold breaks up in the dark. At dawn you are still walking the shore, calling." },
};

const $ = (id) => document.getElementById(id);
const hasFlame = (chose) => chose("save-matches") || chose("take-lantern");

let node = FIRST_PASSAGE;
let path = []; // The choices of this playthrough, in order.

// ---- Rules: change the state, draw it, and only then report it. ----

function start() {
  node = FIRST_PASSAGE;
  path = [];
  ctx.log("story started");
  showPassage();
}

function choose(choice) {
  const nodeBefore = node;
  const chose = (id) => path.some((made) => made.id === id);
  path.push(choice);
  node = typeof choice.to === "function" ? choice.to(chose) : choice.to;

  const ended = node in ENDINGS;
  if (ended) showEnding();
  else showPassage();

  ctx.event("narrative.choice-committed", { storyId: STORY_ID, choiceId: choice.id, nodeBefore, nodeAfter: node });
  if (ended) {
    const choicePath = path.map((made) => made.id);
    ctx.event("narrative.ending-reached", { storyId: STORY_ID, endingId: node, choicePath });
  }
}

// ---- Drawing ----

function showTitle() {
  const text = "A dark lighthouse, a rising storm and one ship still at sea. What you carry and what you dare will decide the night.";
  draw("A branching story", { mood: "lit", title: "The Last Light", text }, [button("Start", start)]);
}

function showPassage() {
  const passage = PASSAGES[node];
  draw(passage.time, passage, passage.choices.map((choice) => button(choice.label, () => choose(choice))));
}

function showEnding() {
  draw("The End", ENDINGS[node], [button("Play again", start)]);
  $("recap").append(...path.map((made) => element("li", made.label)));
}

function draw(kicker, { mood, title, text }, buttons) {
  $("game").dataset.mood = mood;
  $("kicker").textContent = kicker;
  $("heading").textContent = title;
  $("text").textContent = text;
  $("recap").replaceChildren();
  $("choices").replaceChildren(...buttons);
}

function element(tag, textContent) {
  return Object.assign(document.createElement(tag), { textContent });
}

function button(label, onclick) {
  return Object.assign(element("button", label), { onclick });
}

showTitle();

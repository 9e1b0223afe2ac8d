// Dice Tower: a template for the `trpg` profile.
//
// To make your own climb, change HERO, FLOORS and TALENTS. Each floor reports, in order:
//   trpg.battle-started > trpg.attack-resolved (each turn) > trpg.enemy-defeated
//   > trpg.level-increased > trpg.talent-selected > trpg.floor-advanced
// A lost battle is ordinary play and has no event of its own.
"use strict";

// `event` is the game's claim about what the player sees; outside playwitness it does nothing.
// `log` is for diagnostics and proves nothing.
const ctx = {
  event: (type, payload, message) => window.playwitness?.event(type, payload, message),
  log: (...details) => console.debug("[dice-tower]", ...details),
};

const HERO = { level: 1, hp: 20, maxHp: 20, power: 2, armour: 0 };
const HEAL_PER_LEVEL = 3;

// An enemy's `hits` repeat in order and are announced, so the player can plan when to block.
const FLOORS = [
  { id: "rat", name: "Cellar Rat", face: "🐀", hp: 9, hits: [5, 6] },
  { id: "spider", name: "Stair Spider", face: "🕷️", hp: 12, hits: [7, 9] },
  { id: "ogre", name: "Gate Ogre", face: "👹", hp: 16, hits: [11, 6] },
  { id: "dragon", name: "Roof Dragon", face: "🐉", hp: 24, hits: [8, 13, 9] },
];

const TALENTS = [
  { id: "keen-edge", name: "Keen Edge", icon: "⚔️", text: "+2 power", gains: { power: 2 } },
  { id: "iron-skin", name: "Iron Skin", icon: "🛡️", text: "+2 armour", gains: { armour: 2 } },
  { id: "lion-heart", name: "Lion Heart", icon: "❤️", text: "+7 health", gains: { hp: 7, maxHp: 7 } },
];

// The cells of a 3x3 grid that carry a pip, for each face.
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

const $ = (id) => document.getElementById(id);
const rollDie = () => 1 + Math.floor(Math.random() * 6);

let hero, enemy, floor;
let visits = 0; // Never reset, so that ids stay unique after a restart.
const visitId = () => `visit-${visits}`;
const encounterId = () => `fight-${visits}`;
const upgradeId = () => `upgrade-${visits}`;
const fighters = () => ({ heroHp: hero.hp, enemyHp: enemy.hp });
const nextHit = () => enemy.hits[enemy.turn % enemy.hits.length];

// ---- Rules: change the state, draw it, and only then report it. ----

function start() {
  hero = { ...HERO };
  ctx.log("climb started");
  enterFloor(1);
  ctx.event("trpg.battle-started", { encounterId: encounterId() });
}

function enterFloor(number) {
  floor = number;
  visits += 1;
  const kind = FLOORS[floor - 1];
  enemy = { ...kind, maxHp: kind.hp, turn: 0 };
  offerDice(`The ${enemy.name} bars the way. Pick a die to attack with; the other blocks.`);
}

function offerDice(report) {
  const [left, right] = [rollDie(), rollDie()];
  draw(report, [dieCard(left, right), dieCard(right, left)]);
}

function attack(damage, block) {
  const stateBefore = fighters();
  enemy.hp = Math.max(0, enemy.hp - damage);
  if (enemy.hp > 0) takeHit(damage, block);
  else finishBattle();

  ctx.event("trpg.attack-resolved", { encounterId: encounterId(), stateBefore, stateAfter: fighters() });
  if (enemy.hp > 0) return;
  ctx.event("trpg.enemy-defeated", { enemyId: enemy.id, sourceFloorVisitId: visitId() });
  if (floor === FLOORS.length) return;
  ctx.event("trpg.level-increased", { upgradeId: upgradeId(), levelBefore: hero.level - 1, levelAfter: hero.level });
}

function takeHit(damage, block) {
  const wound = Math.max(0, nextHit() - block);
  hero.hp = Math.max(0, hero.hp - wound);
  enemy.turn += 1;
  if (hero.hp === 0) showEnding("Game over", `The ${enemy.name} struck you down on floor ${floor}.`);
  else offerDice(`You deal ${damage} damage and take ${wound}.`);
}

function finishBattle() {
  if (floor === FLOORS.length) {
    showEnding("Victory!", `You beat the ${enemy.name} on floor ${floor}, with ${hero.hp} health to spare.`);
    return;
  }
  hero.level += 1;
  hero.hp = Math.min(hero.maxHp, hero.hp + HEAL_PER_LEVEL);
  draw(`You win the fight and reach level ${hero.level}! Choose a talent.`, TALENTS.map(talentCard));
}

function learn(talent) {
  for (const [stat, gain] of Object.entries(talent.gains)) hero[stat] += gain;
  const stairs = button("primary", climb, `Climb to floor ${floor + 1}`);
  draw(`You learn ${talent.name}. The stairs are clear.`, [stairs]);
  ctx.event("trpg.talent-selected", { upgradeId: upgradeId(), talentId: talent.id });
}

function climb() {
  // These ids name the floor being left, so take them before the next one is entered.
  const left = { floorBefore: floor, sourceFloorVisitId: visitId(), upgradeId: upgradeId() };
  enterFloor(floor + 1);
  ctx.event("trpg.floor-advanced", { ...left, floorAfter: floor });
  ctx.event("trpg.battle-started", { encounterId: encounterId() });
}

// ---- Drawing ----

function draw(report, actions) {
  $("cover").hidden = true;
  $("tower").hidden = false;
  $("floor").textContent = `Floor ${floor} of ${FLOORS.length}`;
  $("level").textContent = `Level ${hero.level}`;
  $("intent").textContent = enemy.hp > 0 ? `Next hit: ${nextHit()}` : "Floor cleared";
  $("enemy-face").textContent = enemy.face;
  $("enemy-face").classList.toggle("beaten", enemy.hp === 0);
  $("enemy-name").textContent = enemy.name;
  drawHealth("enemy", "Enemy", enemy);
  drawHealth("hero", "Your health", hero);
  $("stats").textContent = `Power ${hero.power} · Armour ${hero.armour}`;
  $("report").textContent = report;
  $("actions").replaceChildren(...actions);
}

function drawHealth(id, label, { hp, maxHp }) {
  $(`${id}-bar`).style.width = `${(100 * hp) / maxHp}%`;
  $(`${id}-hp`).textContent = `${label} ${hp} / ${maxHp}`;
}

function showEnding(title, text) {
  $("tower").hidden = true;
  $("cover").hidden = false;
  $("cover-title").textContent = title;
  $("cover-text").textContent = text;
  $("start").textContent = "Play again";
}

function dieCard(face, otherFace) {
  const damage = face + hero.power;
  const block = otherFace + hero.armour;
  const cells = Array.from({ length: 9 }, (_, cell) => element("i", PIPS[face].includes(cell) ? "pip" : ""));
  const labels = [element("b", "", `Attack ${damage}`), element("small", "", `and block ${block}`)];
  return button("card", () => attack(damage, block), element("span", "die", ...cells), ...labels);
}

function talentCard(talent) {
  const labels = [element("b", "", talent.name), element("small", "", talent.text)];
  return button("card", () => learn(talent), element("span", "icon", talent.icon), ...labels);
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { onclick });
}

$("start").onclick = start;

// Tea Stall: a template for the `sim-business` profile.
//
// To run your own shop, change INGREDIENTS, RECIPES and CUSTOMERS. Each order reports, in order:
//   sim-business.order-presented > sim-business.recipe-selected > sim-business.order-served
// and a finished day reports sim-business.day-settled. A wrong drink is reported too, with `false`.
"use strict";

// `event` is the game's claim about what the player sees; outside playwitness it does nothing.
// `log` is for diagnostics and proves nothing.
const ctx = {
  event: (type, payload, message) => window.playwitness?.event(type, payload, message),
  log: (...details) => console.debug("[tea-stall]", ...details),
};

const INGREDIENTS = {
  green: { name: "Green tea", icon: "🍃", colour: "#9cc25f" },
  black: { name: "Black tea", icon: "🍂", colour: "#8a4520" },
  milk: { name: "Milk", icon: "🥛", colour: "#f0e2c8" },
  honey: { name: "Honey", icon: "🍯", colour: "#eeab2d" },
  lemon: { name: "Lemon", icon: "🍋", colour: "#f7e463" },
  ice: { name: "Ice", icon: "🧊", colour: "#bfe5f2" },
};

// The ingredients of a recipe may go into the cup in any order.
const RECIPES = [
  { id: "milk-tea", name: "Milk Tea", price: 8, parts: ["black", "milk"] },
  { id: "honey-dew", name: "Honey Dew", price: 9, parts: ["green", "honey"] },
  { id: "sun-cooler", name: "Sun Cooler", price: 12, parts: ["black", "lemon", "ice"] },
  { id: "jade-latte", name: "Jade Latte", price: 14, parts: ["green", "milk", "honey"] },
];

const CUSTOMERS = ["🐼", "🦊", "🐰", "🐻", "🐱", "🐸", "🐨"];
const CUP_SIZE = 3; // The longest recipe.
const FIRST_DAY_ORDERS = 3; // Each later day brings one more, up to the number of CUSTOMERS.
const MISTAKES_TO_CLOSE = 2;

const $ = (id) => document.getElementById(id);
const namesOf = (parts) => parts.map((part) => INGREDIENTS[part].name).join(" + ");

let day, order;
let daysOpened = 0; // Never reset, so that ids stay unique after a restart.
const ids = () => ({ dayId: day.id, orderId: order.id });
const cupMatches = () => order.cup.length === order.recipe.parts.length && order.recipe.parts.every((part) => order.cup.includes(part));

// ---- Rules: change the state, draw it, and only then report it. ----

function openDay(number) {
  daysOpened += 1;
  const size = Math.min(FIRST_DAY_ORDERS + number - 1, CUSTOMERS.length);
  day = { id: `day-${daysOpened}`, number, size, seen: 0, sold: [], mistakes: 0, revenue: 0 };
  ctx.log("opened", day.id);
  presentOrder();
}

// An order goes through three phases: "mixing", "brewed" and "served".
function presentOrder() {
  day.seen += 1;
  const others = RECIPES.filter((recipe) => recipe !== order?.recipe);
  const recipe = others[Math.floor(Math.random() * others.length)];
  order = { id: `${day.id}-order-${day.seen}`, recipe, cup: [], phase: "mixing", speech: `One ${recipe.name}, please!` };
  draw();
  ctx.event("sim-business.order-presented", { ...ids(), recipeId: recipe.id });
}

function add(part) {
  order.cup.push(part);
  draw();
}

function emptyCup() {
  Object.assign(order, { cup: [], phase: "mixing" });
  draw();
}

function brew() {
  order.phase = "brewed";
  draw();
  ctx.event("sim-business.recipe-selected", { ...ids(), matchesOrder: cupMatches() });
}

function serve() {
  const success = cupMatches();
  const revenueBefore = day.revenue;
  if (success) takePayment();
  else takeComplaint();
  Object.assign(order, { cup: [], phase: "served" });
  draw();
  ctx.event("sim-business.order-served", { ...ids(), success, revenueBefore, revenueAfter: day.revenue });
}

function takePayment() {
  day.revenue += order.recipe.price;
  day.sold.push(order.recipe);
  order.speech = `Delicious! Here is $${order.recipe.price}.`;
}

function takeComplaint() {
  day.mistakes += 1;
  order.speech = `That is no ${order.recipe.name}. I am not paying!`;
}

function settle() {
  const totals = { ordersServed: day.sold.length, revenue: day.revenue };
  showCover("🏮", `Day ${day.number} complete`, "The lanterns are lit and the till is counted.", "Next day", day.number + 1);
  $("receipt").append(
    ...day.sold.map((recipe) => row(recipe.name, `$${recipe.price}`)),
    row("Orders served", totals.ordersServed, "total"),
    row("Revenue", `$${totals.revenue}`, "total"),
  );
  ctx.event("sim-business.day-settled", { dayId: day.id, ...totals });
}

// A settlement claims a finished day, so a stall that is closed early reports none.
function closeDown() {
  showCover("🥀", "Game over", "Word of the wrong drinks got round, and the queue went elsewhere.", "Try again", 1);
}

// The label and the effect of the big button.
function nextAction() {
  if (order.phase === "mixing") return ["Brew", brew];
  if (order.phase === "brewed") return ["Serve", serve];
  if (day.mistakes >= MISTAKES_TO_CLOSE) return ["Pack up", closeDown];
  return day.seen < day.size ? ["Next customer", presentOrder] : ["Finish the day", settle];
}

// ---- Drawing ----

function draw() {
  $("cover").hidden = true;
  $("stall").hidden = false;
  $("day").textContent = `Day ${day.number}`;
  $("queue").textContent = `Order ${day.seen} of ${day.size}`;
  $("revenue").textContent = `Revenue $${day.revenue}`;
  $("face").textContent = CUSTOMERS[(day.number + day.seen) % CUSTOMERS.length];
  $("speech").textContent = order.speech;
  drawCup();
  drawControls();
}

function drawCup() {
  const layers = order.cup.map((part) => element("i", { style: `background: ${INGREDIENTS[part].colour}` }));
  $("cup").replaceChildren(...layers);
  $("cup").className = order.phase;
  $("contents").textContent = {
    mixing: namesOf(order.cup) || "Add the ingredients.",
    brewed: `Brewed: ${namesOf(order.cup)}`,
    served: "Handed over.",
  }[order.phase];
}

function drawControls() {
  const canAdd = order.phase === "mixing" && order.cup.length < CUP_SIZE;
  for (const jar of $("shelf").children) jar.disabled = !canAdd || order.cup.includes(jar.value);
  $("empty").disabled = order.cup.length === 0;
  const [textContent, onclick] = nextAction();
  Object.assign($("action"), { textContent, onclick, disabled: order.phase === "mixing" && order.cup.length === 0 });
}

function showCover(icon, title, text, label, nextDay) {
  $("stall").hidden = true;
  $("cover").hidden = false;
  $("cover-icon").textContent = icon;
  $("cover-title").textContent = title;
  $("cover-text").textContent = text;
  $("receipt").replaceChildren();
  Object.assign($("open"), { textContent: label, onclick: () => openDay(nextDay) });
}

function row(label, value, className = "") {
  return element("li", { className }, element("b", {}, label), element("span", {}, value));
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

$("menu").append(...RECIPES.map((recipe) => row(recipe.name, namesOf(recipe.parts))));
for (const [part, { name, icon }] of Object.entries(INGREDIENTS)) {
  $("shelf").append(element("button", { value: part, onclick: () => add(part) }, element("span", {}, icon), name));
}
$("empty").onclick = emptyCup;
$("open").onclick = () => openDay(1);

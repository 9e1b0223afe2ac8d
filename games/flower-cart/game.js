// Flower Cart: a template for the `rich-business` profile.
//
// To run your own business, change goods.json and the figures below. Three systems make one chain:
//   resource (item-bought) > merge (items-merged) > order (order-filled), which pays resources.
// Each rule changes the state, draws it, and only then reports it.
import { bindInput, centre, event, tick } from "./platform.js";

const GOAL = 35;
const START_COINS = 12;
const ROUND_SECONDS = 45;
const ORDER_LIMIT = 8;
const ORDER_EVERY_SECONDS = 4;
const PATIENCE_SECONDS = 24;
const COUNTERS = 3;
const BEDS = 12;

const $ = (id) => document.getElementById(id);

function createPlayScene({ goods, bindInput, tick, report }) {
  const forSale = goods.filter((good) => good.cost);
  const merged = goods.filter((good) => good.parts);
  const wanted = goods.filter((good) => good.price);
  const [counters, beds, shops] = ["orders", "beds", "shops"].map((id) => $(id).children);
  let round = { over: true };
  let serial = 0; // Never reset, so that ids stay unique after a restart.
  const newId = (prefix) => `${prefix}-${++serial}`;

  function startRound() {
    round = { over: false, coins: START_COINS, income: 0, time: 0, opened: 0, chosen: null, items: Array(BEDS).fill(null), orders: Array(COUNTERS).fill(null) };
    showCart();
    report("round-started", {
      goal: GOAL,
      balance: round.coins,
      seconds: ROUND_SECONDS,
      orderLimit: ORDER_LIMIT,
      otherIncome: false,
      shops: forSale.map(({ id, cost }, index) => ({ kind: id, cost, at: centre(shops[index]) })),
      recipes: merged.map(({ id, parts }) => ({ kind: id, parts })),
      prices: wanted.map(({ id, price }) => ({ kind: id, reward: price })),
    });
    openOrder();
  }

  function endRound(won) {
    round.over = true;
    if (won) showCover("🌻", "You win!", `Earned ${round.income} coins`, "Play again");
    else showCover("🥀", "Game over", `Earned ${round.income} coins`, "Try again");
    report(won ? "round-won" : "round-lost", { income: round.income });
  }

  // ---- Resource ----

  function buy(good) {
    const bed = round.items.indexOf(null);
    if (bed < 0 || good.cost > round.coins) return;
    const balanceBefore = round.coins;
    round.coins -= good.cost;
    const item = (round.items[bed] = { id: newId("item"), good });
    draw();
    report("item-bought", { itemId: item.id, kind: good.id, at: centre(beds[bed]), balanceBefore, balanceAfter: round.coins });
  }

  // ---- Merge ----

  function merge(from, to) {
    const pair = [round.items[from], round.items[to]];
    const kinds = pair.map((item) => item?.good.id).sort().join();
    const good = merged.find(({ parts }) => parts.toSorted().join() === kinds);
    if (!good) return;
    round.items[from] = null;
    const item = (round.items[to] = { id: newId("item"), good });
    draw();
    report("items-merged", { sourceIds: pair.map(({ id }) => id), itemId: item.id, kind: good.id, at: centre(beds[to]) });
  }

  // ---- Order ----

  function openOrder() {
    const counter = round.orders.indexOf(null);
    if (counter < 0) return;
    const good = wanted[Math.floor(Math.random() * wanted.length)];
    const order = (round.orders[counter] = { id: newId("order"), good, since: round.time });
    round.opened += 1;
    draw();
    report("order-opened", { orderId: order.id, kind: good.id, reward: good.price, at: centre(counters[counter]) });
  }

  function fillOrder(bed, counter) {
    const [item, order] = [round.items[bed], round.orders[counter]];
    if (!item || item.good !== order?.good) return;
    const before = { balanceBefore: round.coins, incomeBefore: round.income };
    round.items[bed] = round.orders[counter] = null;
    round.coins += item.good.price;
    round.income += item.good.price;
    draw();
    report("order-filled", { orderId: order.id, itemId: item.id, ...before, balanceAfter: round.coins, incomeAfter: round.income });
    if (round.income >= GOAL) endRound(true);
  }

  function loseOrder(counter) {
    const order = round.orders[counter];
    round.orders[counter] = null;
    draw();
    report("order-lost", { orderId: order.id });
  }

  // ---- Time and input ----

  function update(seconds) {
    if (round.over) return;
    round.time += seconds;
    round.orders.forEach((order, counter) => order && round.time - order.since >= PATIENCE_SECONDS && loseOrder(counter));
    if (round.opened < ORDER_LIMIT && round.time >= round.opened * ORDER_EVERY_SECONDS) openOrder();
    drawTime(round);
    if (round.time >= ROUND_SECONDS) endRound(false);
  }

  // An item is dragged onto its target, or tapped and then its target is.
  function handleNormalizedInput({ from, to }) {
    if (round.over) return;
    const [role, index] = [to.dataset.role, Number(to.dataset.index)];
    const dragged = from !== to && from.dataset.role === "bed";
    const source = dragged ? Number(from.dataset.index) : round.chosen;
    round.chosen = role === "bed" && source === null && round.items[index] ? index : null;
    draw();
    if (role === "shop") buy(forSale[index]);
    else if (source !== null && role === "counter") fillOrder(source, index);
    else if (source !== null && source !== index) merge(source, index);
  }

  // ---- Drawing ----

  function showCart() {
    $("cover").hidden = true;
    $("cart").hidden = false;
    draw();
  }

  function draw() {
    $("coins").textContent = `Coins ${round.coins}`;
    $("income").textContent = `Earned ${round.income}/${GOAL}`;
    round.items.forEach((item, bed) => {
      beds[bed].replaceChildren(...(item ? [element("i", { title: item.good.name }, item.good.icon)] : []));
      beds[bed].className = bed === round.chosen ? "chosen" : "";
    });
    round.orders.forEach((order, counter) => counters[counter].replaceChildren(...(order ? card(order.good) : [])));
    forSale.forEach((good, shop) => (shops[shop].className = good.cost > round.coins ? "dear" : ""));
    drawTime(round);
  }

  function create() {
    const icon = (id) => goods.find((good) => good.id === id)?.icon ?? "?";
    const target = (tag, role, index, ...children) => {
      const made = element(tag, {}, ...children);
      Object.assign(made.dataset, { role, index });
      return made;
    };
    $("orders").append(...Array.from({ length: COUNTERS }, (_, index) => target("div", "counter", index)));
    $("beds").append(...Array.from({ length: BEDS }, (_, index) => target("div", "bed", index)));
    $("shops").append(...forSale.map((good, index) => target("button", "shop", index, element("i", {}, good.icon), `${good.name} · ${good.cost}`)));
    $("recipes").append(...merged.map((good) => element("li", {}, `${good.parts.map(icon).join(" + ")} = ${good.icon}`)));
    $("open").onclick = startRound;
    showCover("💐", "Flower Cart", `Buy seeds and water, drag them together into flowers, and hand those to your customers. Earn ${GOAL} coins before closing time.`, "Start");
    bindInput($("cart"), handleNormalizedInput);
    tick(update);
  }

  return { create, handleNormalizedInput };
}

function drawTime({ time, orders }) {
  $("clock").textContent = `${Math.max(0, Math.ceil(ROUND_SECONDS - time))} s`;
  orders.forEach((order, counter) => {
    if (order) $("orders").children[counter].lastChild.style.width = `${100 * (1 - (time - order.since) / PATIENCE_SECONDS)}%`;
  });
}

function card({ icon, name, price }) {
  return [element("i", {}, icon), element("b", {}, name), element("span", {}, `pays ${price}`), element("div", { className: "patience" })];
}

function showCover(icon, title, text, label) {
  $("cart").hidden = true;
  $("cover").hidden = false;
  $("cover-icon").textContent = icon;
  $("cover-title").textContent = title;
  $("cover-text").textContent = text;
  Object.assign($("open"), { textContent: label, hidden: false });
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const goods = await (await fetch("goods.json")).json();
createPlayScene({ goods, bindInput, tick, report: (name, payload) => event(`rich-business.${name}`, payload) }).create();

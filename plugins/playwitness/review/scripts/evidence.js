// The player. Each take is a hidden list in the page, with one item for each frame.

// Faster than the game ran, yet slow enough to see where each input lands.
const FRAME_MS = 400;

const byId = (id) => document.getElementById(id);
const player = byId("player");
let current;
let timer = null;
let isAway = false;

/** Away from the run folder, only the key frames have anything to show. */
const isShown = (still) => !isAway || still.dataset.key !== "";

function show(still) {
  const film = still.parentElement;
  if (film !== current?.parentElement) load(film);
  current = still;
  draw(still.dataset);
  const number = [...film.children].indexOf(still);
  const position = `${number} / ${film.children.length - 1} · ${still.dataset.seconds} s`;
  byId("scrub").value = number;
  byId("scrub").ariaValueText = `${position}. ${still.textContent}`;
  byId("position").textContent = position;
  byId("caption").replaceChildren(...still.cloneNode(true).children);
}

function load(film) {
  const { width, height } = film.dataset;
  player.querySelector("svg").setAttribute("viewBox", `0 0 ${width} ${height}`);
  player.style.setProperty("--aspect", width / height);
  byId("take").selectedIndex = [...player.querySelectorAll(".film")].indexOf(film);
  byId("scrub").max = film.children.length - 1;
  byId("ticks").replaceChildren(...Array.from(film.children, tick));
}

function tick(still) {
  return Object.assign(document.createElement("i"), { className: still.dataset.tick });
}

function draw({ src, key, trace, keycap }) {
  const image = player.querySelector("img");
  image.hidden = isAway || !src;
  if (!image.hidden) image.src = src;
  player.querySelector(".shot").className = `shot ${key}`;
  player.querySelector("kbd").textContent = keycap;
  for (const path of player.querySelectorAll("path")) path.setAttribute("d", trace);
}

function neighbour(direction) {
  let still = current[direction];
  while (still && !isShown(still)) still = still[direction];
  return still;
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function play() {
  const stills = [...current.parentElement.children];
  const isFresh = current.id === player.dataset.poster;
  delete player.dataset.poster;
  if (isFresh || !neighbour("nextElementSibling")) show(stills.find(isShown) ?? current);
  byId("play").textContent = "Pause";
  timer = setInterval(() => {
    show(neighbour("nextElementSibling") ?? current);
    if (!neighbour("nextElementSibling")) pause();
  }, FRAME_MS);
}

const toggle = () => (timer === null ? play() : pause());

function seek(still) {
  pause();
  show(still ?? current);
}

function onKey(event) {
  const { target, key } = event;
  if (target === byId("take") || event.altKey || event.ctrlKey || event.metaKey) return;
  if (key === "ArrowLeft") seek(neighbour("previousElementSibling"));
  else if (key === "ArrowRight") seek(neighbour("nextElementSibling"));
  else if (key === " " && target !== byId("play")) toggle();
  else return;
  event.preventDefault();
}

function goAway() {
  isAway = true;
  byId("away").hidden = false;
  for (const image of document.images) image.hidden = true;
  for (const link of document.querySelectorAll("figure a")) link.removeAttribute("href");
}

if (player) {
  const films = player.querySelectorAll(".film");
  show(byId(player.dataset.poster));
  byId("play").addEventListener("click", toggle);
  byId("scrub").addEventListener("input", ({ target }) => {
    seek(current.parentElement.children[target.value]);
  });
  byId("take").addEventListener("input", ({ target }) => {
    seek(films[target.selectedIndex].firstElementChild);
  });
  player.addEventListener("keydown", onKey);
  for (const link of document.querySelectorAll("[data-still]")) {
    link.addEventListener("click", () => seek(byId(link.dataset.still)));
  }
  if (current.dataset.src) {
    Object.assign(new Image(), { onerror: goAway, src: current.dataset.src });
  }
}

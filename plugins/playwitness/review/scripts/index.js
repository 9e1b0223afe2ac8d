// Filters the index. Every card is already in the page, so it reads without this script too.

// A few screens of cards, which bounds what a filter must lay out.
const CARDS_AT_ONCE = 60;

const more = document.getElementById("more");
const runs = document.getElementById("runs");
const form = document.getElementById("filters");
const fields = form.elements;
const causes = document.querySelectorAll("#causes button");
const cards = Array.from(runs.children, (element) => ({
  element,
  ...element.dataset,
}));

// Kept in the history, so that the way back from a run's page finds as many cards.
let limit = history.state ?? CARDS_AT_ONCE;

function show() {
  const name = fields.game.value.trim().toLowerCase();
  const chosen = ["outcome", "genre", "cause"]
    .map((field) => [field, fields[field].value])
    .filter(([, value]) => value);
  const matches = cards.filter(
    (card) => card.game.includes(name) && chosen.every(([field, value]) => card[field] === value),
  );
  const shown = new Set(matches.slice(0, limit));
  for (const card of cards) card.element.toggleAttribute("hidden", !shown.has(card));
  for (const cause of causes) cause.ariaPressed = cause.value === fields.cause.value;
  fields.count.value = `${matches.length} of ${cards.length}`;
  fields.clear.hidden = !name && chosen.length === 0;
  document.getElementById("none").hidden = matches.length > 0;
  more.hidden = matches.length <= limit;
  more.textContent = `Show more (${matches.length - limit} left)`;
  return matches;
}

function filter() {
  limit = CARDS_AT_ONCE;
  show();
}

more.addEventListener("click", () => {
  const firstNew = limit;
  limit += CARDS_AT_ONCE;
  show()[firstNew].element.querySelector("a").focus();
});
runs.addEventListener("click", () => history.replaceState(limit, ""));
for (const cause of causes) {
  cause.addEventListener("click", () => {
    fields.cause.value = fields.cause.value === cause.value ? "" : cause.value;
    fields.outcome[0].checked = true;
    filter();
  });
}
fields.clear.addEventListener("click", () => {
  form.reset();
  filter();
  fields.game.focus();
});
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// On the way back from a run's page, the browser restores the form after this script has run.
addEventListener("pageshow", () => setTimeout(show));
show();
runs.classList.add("filtered");

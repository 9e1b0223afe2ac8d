// Filters the index. Every card is already in the page, so it reads without this script too.
const form = document.getElementById("filters");
const fields = form.elements;
const causes = document.querySelectorAll("#causes button");
const cards = Array.from(document.getElementById("runs").children, (element) => ({
  element,
  ...element.dataset,
}));

function filter() {
  const name = fields.game.value.trim().toLowerCase();
  const chosen = ["outcome", "genre", "cause"]
    .map((field) => [field, fields[field].value])
    .filter(([, value]) => value);
  let shown = 0;
  for (const card of cards) {
    const fits = card.game.includes(name) && chosen.every(([field, is]) => card[field] === is);
    card.element.toggleAttribute("hidden", !fits);
    if (fits) shown += 1;
  }
  for (const cause of causes) cause.ariaPressed = cause.value === fields.cause.value;
  fields.count.value = `Showing ${shown} of ${cards.length}`;
  fields.clear.hidden = !name && chosen.length === 0;
  document.getElementById("none").hidden = shown > 0;
}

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
addEventListener("pageshow", () => setTimeout(filter));
filter();

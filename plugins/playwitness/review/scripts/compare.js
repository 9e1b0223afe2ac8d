// Narrows the pairs to those of one group.
const choice = document.querySelector("#group");
if (choice) {
  choice.hidden = false;
  choice.addEventListener("change", () => {
    for (const row of document.querySelectorAll("[data-first]")) {
      row.hidden = !["", row.dataset.first, row.dataset.second].includes(choice.value);
    }
  });
}

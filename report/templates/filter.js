const form = document.getElementById("filter");
const rows = [...document.querySelectorAll("table.claims tbody tr")];

function filter() {
  const words = form.words.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = !["", row.dataset.verdict].includes(form.verdict.value) || !words.every((word) => text.includes(word));
    document.getElementById(row.dataset.claim).hidden = row.hidden;
  }
  form.shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
filter();

// A link to a claim that is filtered out must still lead to it.
addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#claim-']")?.getAttribute("href");
  if (target && document.querySelector(target).hidden) {
    form.reset();
    filter();
  }
});
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));

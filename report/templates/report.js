const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// The filter. It is kept in the address's query, which a link to a claim leaves alone.
const form = document.getElementById("filter");
const fields = all("[name]", form);
const noun = document.querySelector(".formulas") ? "entries" : "claims";
const KIND = /^(theorem|lemma|proposition|corollary|claim|remark|example|definition|equation|eq|figure|section|appendix|line)s?$/;
const LABEL = String.raw`(?:[a-z]?\d[\d.]*|[a-z])`;
const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+(?:\.\d+)*/gu) ?? [];
const items = all("[data-verdict]").map((element) => ({ element, text: ` ${words(element.dataset.words).join(" ")} ` }));

// "Theorem 9" is one term, and a number is matched whole. Any other word may be part of one.
function terms(query) {
  const pending = words(query), found = [];
  while (pending.length) {
    const word = pending.shift(), kind = word.match(KIND)?.[1];
    if (kind && new RegExp(`^${LABEL}$`).test(pending[0] ?? "")) {
      const name = kind.startsWith("eq") ? "eq(?:uation)?" : kind;
      found.push(` ${name}s? (?:${LABEL} (?:and|to) )?${pending.shift().replaceAll(".", "\\.")} `);
    } else found.push(/^\d/.test(word) ? ` ${word.replaceAll(".", "\\.")} ` : word);
  }
  return found.map((term) => new RegExp(term));
}

function filter() {
  const wanted = terms(form.words.value), paper = form.paper?.value ?? "", verdict = form.verdict.value;
  const target = document.getElementById(location.hash.slice(1))?.closest("[data-verdict]");
  if (target?.localName === "details") target.open = true;
  const counted = [];
  for (const { element, text } of items) {
    const matches = ["", element.dataset.verdict].includes(verdict) && ["", element.dataset.paper].includes(paper)
      && wanted.every((term) => term.test(text));
    element.hidden = !matches && element !== target; // a link must lead to its claim whatever the filter
    if (element.tagName !== "ARTICLE") counted.push(matches);
  }
  for (const part of all("[data-of]")) part.classList.toggle("of-another", !["", part.dataset.of].includes(paper));
  const hidden = counted.filter((matches) => !matches).length;
  const chosen = fields.filter((field) => field.value).map((field) => `“${field.selectedOptions?.[0].text ?? field.value}”`);
  form.shown.value = `${counted.length - hidden} of ${counted.length}`;
  for (const notice of all(".filtered")) {
    notice.hidden = !hidden;
    notice.firstElementChild.textContent = `The filter ${chosen.join(", ")} hides ${hidden} of ${counted.length} ${noun}.`;
  }
}

function fromAddress() {
  const query = new URLSearchParams(location.search);
  for (const field of fields) field.value = query.get(field.name) ?? "";
  for (const choice of all("select", form)) choice.selectedIndex = Math.max(choice.selectedIndex, 0);
  filter();
}

function toAddress() {
  const address = new URL(location);
  address.search = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
  address.hash = "";
  try {
    history.replaceState(null, "", address);
  } catch {} // a page that is previewed in a frame has no address of its own
  filter();
}

form.hidden = false;
form.addEventListener("input", toAddress);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("popstate", fromAddress);
addEventListener("pageshow", fromAddress);
fromAddress();

// Copying. A formula alone gives its LaTeX, and one among words gives that between dollars.
const source = (math) => math.querySelector("annotation").textContent;

function selected(node, range) {
  if (!range.intersectsNode(node)) return "";
  if (node.nodeType === Node.TEXT_NODE) {
    const end = node === range.endContainer ? range.endOffset : undefined;
    return node.data.slice(node === range.startContainer ? range.startOffset : 0, end).replace(/\s+/g, " ");
  }
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches("button, figure") || !node.checkVisibility()) return "";
  if (node.localName === "math") return `$${source(node)}$`;
  const text = [...node.childNodes].map((child) => selected(child, range)).join("");
  return getComputedStyle(node).display.startsWith("inline") ? text : `${text}\n`;
}

document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (selection.isCollapsed) return;
  const range = selection.getRangeAt(0), around = range.commonAncestorContainer;
  const root = around.nodeType === Node.ELEMENT_NODE ? around : around.parentElement;
  const formulas = root.closest("math") ? [root.closest("math")] : all("math", root).filter((math) => range.intersectsNode(math));
  if (!formulas.length) return;
  const text = selected(root.closest("math") ?? root, range).replace(/ *\n\s*/g, "\n").trim();
  event.clipboardData.setData("text/plain", text === `$${source(formulas[0])}$` ? source(formulas[0]) : text);
  event.preventDefault();
});

async function copy(button) {
  const label = (button.dataset.label ??= button.textContent), text = button.dataset.comment;
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch { // that takes a permission, which a page served without HTTPS lacks
    const field = Object.assign(document.createElement("textarea"), { value: text });
    button.after(field);
    field.select();
    button.textContent = document.execCommand("copy") ? "Copied" : "The browser refused";
    field.remove();
  }
  setTimeout(() => (button.textContent = label), 2000);
}

for (const button of all("button[data-comment]")) button.hidden = false;
addEventListener("click", (event) => {
  if (event.target.matches("button[data-comment]")) copy(event.target);
  if (event.target.matches(".filtered button")) {
    form.reset();
    toAddress();
  }
});

// Printing. One formula wider than the page would shrink every page, so each that cannot break gives its own width.
addEventListener("beforeprint", () => {
  const closed = all("article details:not([open])");
  closed.forEach((each) => (each.open = true));
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
  const widest = (math) => Math.max(0, ...all(":scope > * > * > .lines > *", math).map((piece) => piece.getBoundingClientRect().width));
  const widths = all("math.long").map((math) => [math, widest(math) / parseFloat(getComputedStyle(math).fontSize)]);
  for (const [math, ems] of widths) math.style.setProperty("--ems", ems + 1);
});

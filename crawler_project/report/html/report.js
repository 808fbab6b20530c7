// Sorting, filtering and folding. The report is whole without them.

const collator = new Intl.Collator(undefined, { numeric: true });

function element(name, properties) {
  return Object.assign(document.createElement(name), properties);
}

function sortBy(table, header) {
  const numeric = header.classList.contains("number");
  const previous = header.getAttribute("aria-sort");
  const descending = previous ? previous === "ascending" : numeric;
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const body = table.tBodies[0];
  const keyed = Array.from(body.rows, (row) => {
    const cell = row.cells[header.cellIndex];
    return { row, key: cell.dataset.value ?? cell.textContent.trim() };
  });
  const compare = numeric ? (a, b) => a - b : collator.compare;
  keyed.sort((a, b) => (descending ? -1 : 1) * compare(a.key, b.key));
  body.replaceChildren(...keyed.map(({ row }) => row));
}

function addSorting(table) {
  for (const header of table.tHead.rows[0].cells) {
    const button = element("button", { type: "button", onclick: () => sortBy(table, header) });
    button.append(...header.childNodes);
    header.append(button);
  }
}

function addFilter(table) {
  const rows = Array.from(table.tBodies[0].rows);
  const input = element("input", { type: "search", placeholder: "Filter rows" });
  const status = element("output");
  input.setAttribute("aria-label", `Filter: ${table.getAttribute("aria-label")}`);
  input.oninput = () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const row of rows) {
      // A row shows paths, but what gets pasted is a whole URL.
      const urls = Array.from(row.querySelectorAll("a"), (link) => link.href);
      const text = [row.textContent, ...urls].join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    const matching = rows.filter((row) => !row.hidden).length;
    status.value = words.length ? `${matching} of ${rows.length} rows match “${input.value}”` : "";
  };
  const bar = element("div", { className: "filter" });
  bar.append(input, status);
  table.before(bar);
}

for (const table of document.querySelectorAll("table.rows")) {
  const count = table.tBodies[0].rows.length;
  if (count > 1) addSorting(table);
  if (count > 5) addFilter(table);
}

// A link to a finding leads to its pages, so they should not need a second click.
function unfoldTarget() {
  document.querySelector(".finding:target > details")?.setAttribute("open", "");
}
addEventListener("hashchange", unfoldTarget);
addEventListener("load", unfoldTarget);

// The style sheet unfolds for print too, but only in browsers that have ::details-content.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const details of folded) details.open = true;
  const refold = () => folded.forEach((details) => (details.open = false));
  addEventListener("afterprint", refold, { once: true });
});

// Makes each heading of a table a button that sorts by its column.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

function compareCells(left, right) {
  return "value" in left.dataset
    ? left.dataset.value - right.dataset.value
    : collator.compare(left.textContent, right.textContent);
}

function sortBy(heading) {
  const current = heading.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : heading.classList.contains("number");
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const body = heading.closest("table").tBodies[0];
  const cell = (row) => row.cells[heading.cellIndex];
  const sign = descending ? -1 : 1;
  body.append(...[...body.rows].sort((left, right) => sign * compareCells(cell(left), cell(right))));
}

for (const heading of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.type = "button";
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

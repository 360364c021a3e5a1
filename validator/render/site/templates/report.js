"use strict";
document.documentElement.classList.add("scripted");

// The table of files holds every row, and shows a few at a time.
function files(table) {
  const STEP = 100;
  const body = table.tBodies[0];
  const [filter, type, count, more] = ["filter", "type", "count", "more"].map((id) => document.getElementById(id));
  const rows = Array.from(body.rows, (row) => ({ row, cells: Array.from(row.cells, (cell) => cell.textContent.trim()) }));
  let limit = STEP;

  function show() {
    const words = filter.value.toLowerCase().split(/\s+/);
    let found = 0;
    for (const { row, cells } of rows) {
      const name = cells[0].toLowerCase();
      const fits = (!type.value || cells[1] === type.value) && words.every((word) => name.includes(word));
      row.hidden = !(fits && ++found <= limit);
    }
    count.textContent = `${Math.min(found, limit).toLocaleString("en")} of ${found.toLocaleString("en")} shown`;
    more.hidden = found <= limit;
  }

  function sort(header) {
    const column = header.cellIndex;
    const isNumber = header.classList.contains("number");
    const was = header.getAttribute("aria-sort");
    const descends = was ? was === "ascending" : isNumber;
    const compare = isNumber ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    rows.sort((a, b) => compare(a.cells[column], b.cells[column]) * (descends ? -1 : 1));
    for (const each of header.parentElement.cells) each.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", descends ? "descending" : "ascending");
    body.replaceChildren();
    for (const { row } of rows) body.append(row);
    show();
  }

  for (const header of table.tHead.rows[0].cells) header.firstChild.addEventListener("click", () => sort(header));
  for (const control of [filter, type]) control.addEventListener("input", () => ((limit = STEP), show()));
  more.addEventListener("click", () => ((limit *= 5), show()));
  show();
}

function figures() {
  let chosen = null;

  function choose(figure) {
    for (const each of document.querySelectorAll(".chosen")) each.classList.remove("chosen");
    const about = figure && document.getElementById(`about-${figure.id}`);
    chosen = about && figure;
    if (about) for (const each of [figure, about, about.parentElement]) each.classList.add("chosen");
    return about;
  }

  function close() {
    chosen?.focus({ preventScroll: true });
    choose(null);
  }

  const follow = () => choose(document.getElementById(location.hash.slice(1)));
  document.addEventListener("click", (event) => {
    const figure = event.target.closest("a.figure");
    if (figure) {
      event.preventDefault();
      history.replaceState(null, "", figure.hash);
      choose(figure).focus({ preventScroll: true });
    } else if (event.target.closest(".close")) close();
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && close());
  addEventListener("hashchange", follow);
  follow();
}

document.addEventListener("DOMContentLoaded", () => {
  const table = document.getElementById("files");
  table ? files(table) : figures();
});

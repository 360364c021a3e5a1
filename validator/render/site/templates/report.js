"use strict";
document.documentElement.classList.add("scripted");

// The table of files holds every row, and shows a few at a time. The address keeps what is shown, so Back restores it.
function files(table) {
  const STEP = 100;
  const body = table.tBodies[0];
  const headers = Array.from(table.tHead.rows[0].cells);
  const controls = ["filter", "type", "cause"].map((id) => document.getElementById(id));
  const [filter, type, cause] = controls;
  const [count, more] = ["count", "more"].map((id) => document.getElementById(id));
  const rows = Array.from(body.rows, (row) => {
    const cells = Array.from(row.cells, (cell) => cell.textContent.trim());
    const names = `${cells[0]} ${row.dataset.names ?? ""}`.toLowerCase();
    return { row, cells, names, causes: row.dataset.causes?.split(" ") ?? [] };
  });
  const firstSorted = headers.find((header) => header.hasAttribute("aria-sort"));
  let ordered = rows;
  let state;

  function show() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const limit = Number(state.get("rows")) || STEP;
    let found = 0;
    for (const { row, cells, names, causes } of ordered) {
      const fits =
        (!type.value || cells[1] === type.value) &&
        (!cause.value || causes.includes(cause.value)) &&
        words.every((word) => names.includes(word));
      row.hidden = !(fits && ++found <= limit);
    }
    count.textContent = `${Math.min(found, limit).toLocaleString("en")} of ${found.toLocaleString("en")} shown`;
    more.hidden = found <= limit;
  }

  function sort() {
    const header = headers.find((each) => each.textContent === state.get("sort"));
    const descends = !header || state.get("order") === "descending";
    for (const each of headers) each.removeAttribute("aria-sort");
    (header ?? firstSorted).setAttribute("aria-sort", descends ? "descending" : "ascending");
    if (!header && ordered === rows) return;
    ordered = rows;
    if (header) {
      const column = header.cellIndex;
      const isNumber = header.classList.contains("number");
      const compare = isNumber ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
      ordered = [...rows].sort((a, b) => compare(a.cells[column], b.cells[column]) * (descends ? -1 : 1));
    }
    body.replaceChildren();
    for (const { row } of ordered) body.append(row);
  }

  function remember(changes) {
    for (const [key, value] of Object.entries(changes)) value ? state.set(key, value) : state.delete(key);
    history.replaceState(null, "", `#${state}`);
  }

  function restore() {
    state = new URLSearchParams(location.hash.slice(1));
    for (const control of controls) {
      control.value = state.get(control.id) ?? "";
      if (control.selectedIndex < 0) control.selectedIndex = 0;
    }
    sort();
    show();
  }

  for (const header of headers) {
    header.firstChild.addEventListener("click", () => {
      const was = header.getAttribute("aria-sort");
      const descends = was ? was === "ascending" : header.classList.contains("number");
      remember({ sort: header.textContent, order: descends ? "descending" : "ascending" });
      sort();
      show();
    });
  }
  for (const control of controls) {
    control.addEventListener("input", () => {
      remember({ [control.id]: control.value, rows: "" });
      show();
    });
  }
  for (const button of document.querySelectorAll("button[data-cause]")) {
    button.addEventListener("click", () => {
      remember({ filter: "", type: "", cause: button.dataset.cause, rows: "" });
      restore();
      cause.focus();
      cause.closest("section").scrollIntoView();
    });
  }
  more.addEventListener("click", () => {
    remember({ rows: 5 * (Number(state.get("rows")) || STEP) });
    show();
  });
  addEventListener("hashchange", restore);
  restore();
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
    chosen?.focus();
    choose(null);
  }

  // The working stands after the whole text, so Shift+Tab would otherwise leave it for the text's last link.
  function stepBack(event) {
    const about = event.target.closest(".choice");
    if (chosen && about && [about, about.querySelector("a, button")].includes(event.target)) {
      event.preventDefault();
      chosen.focus();
    }
  }

  // A figure may have other anchors, which stand just before it.
  function follow() {
    let target = document.getElementById(location.hash.slice(1));
    while (target?.matches("span:empty")) target = target.nextElementSibling;
    choose(target);
  }

  document.addEventListener("click", (event) => {
    const figure = event.target.closest("a.figure");
    if (figure) {
      event.preventDefault();
      history.replaceState(null, "", figure.hash);
      choose(figure).focus({ preventScroll: true });
    } else if (event.target.closest(".close")) close();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
    else if (event.key === "Tab" && event.shiftKey) stepBack(event);
  });
  addEventListener("hashchange", follow);
  follow();
}

document.addEventListener("DOMContentLoaded", () => {
  const table = document.getElementById("files");
  table ? files(table) : figures();
});

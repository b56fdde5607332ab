"use strict";
const tip = document.getElementById("tip");
const REACH = 9; // in the figure's units

// A plot's targets are [x, y, text, the sample's row or null]. They are parsed when first needed.
const plots = [...document.querySelectorAll("figure")].map((figure) => {
  let targets;
  const parse = () => JSON.parse(figure.querySelector("script").textContent);
  return { svg: figure.querySelector("svg"), targets: () => (targets ??= parse()) };
});

function showTip({ svg, targets }, target) {
  tip.hidden = !target;
  if (!target) return;
  const [x, y] = target;
  // Repeated samples lie on one spot, and each must be found.
  const names = new Set(targets().filter((t) => t[0] === x && t[1] === y).map((t) => t[2]));
  tip.textContent = [...names].slice(0, 8).join("\n");
  const place = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
  tip.style.left = `${place.x}px`;
  tip.style.top = `${place.y}px`;
}

function nearest({ svg, targets }, event) {
  const toFigure = svg.getScreenCTM().inverse();
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(toFigure);
  const distance = ([x, y]) => Math.hypot(x - at.x, y - at.y);
  const near = targets().filter((target) => distance(target) < REACH);
  return near.sort((a, b) => distance(a) - distance(b))[0];
}

function choose(target) {
  const row = target?.[3] ?? null;
  if (row !== null) dispatchEvent(new CustomEvent("sample", { detail: row }));
}

for (const plot of plots) {
  const point = (event) => showTip(plot, nearest(plot, event));
  plot.svg.addEventListener("pointermove", point);
  plot.svg.addEventListener("pointerdown", point);
  plot.svg.addEventListener("click", (event) => choose(nearest(plot, event)));
  for (const leaving of ["mouseleave", "blur"]) {
    plot.svg.addEventListener(leaving, () => showTip(plot));
  }
  let current;
  plot.svg.addEventListener("keydown", (event) => {
    if (event.key === "Enter") choose(current);
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const order = [...plot.targets()].sort((a, b) => a[0] - b[0]);
    const next = current ? order.indexOf(current) + step : Math.min(step, 0);
    current = order.at(next % order.length);
    showTip(plot, current);
  });
}
addEventListener("wheel", () => (tip.hidden = true), { passive: true });

for (const details of document.querySelectorAll("details.ranking")) {
  const fill = () => {
    const { steps, rows } = JSON.parse(details.querySelector("script").textContent);
    const body = details.querySelector("tbody");
    for (const cells of rows) {
      const row = body.appendChild(document.createElement("tr"));
      row.classList.toggle("chosen", cells.at(-1) === "chosen");
      cells[1] = steps[cells[1]];
      for (const cell of cells) row.insertCell().textContent = cell;
    }
    details.querySelector("div").hidden = false;
  };
  details.addEventListener("toggle", fill, { once: true });
  details.querySelector("input").addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    for (const row of details.querySelector("tbody").rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
  });
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  for (const body of heading.closest("table").tBodies) {
    const keyed = [...body.querySelectorAll("tr:not(.fixed)")].map((row) => {
      const text = row.cells[heading.cellIndex].textContent.trim();
      const blank = text === "" || text === "–";
      return { row, text, blank, value: parseFloat(text.replaceAll(",", "")) };
    });
    const numeric = keyed.every(({ blank, value }) => blank || !Number.isNaN(value));
    const order = (a, b) => (numeric && a.value - b.value) || byName(a.text, b.text);
    keyed.sort((a, b) => a.blank - b.blank || sign * order(a, b));
    for (const { row } of keyed) body.append(row);
  }
}

for (const heading of document.querySelectorAll(".sortable thead th:not(:empty)")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => sortBy(heading));
}

// A page that was sent alone must have no dead link. Only an image can tell if its folder is there.
if (document.querySelector("[data-probe]")) {
  const probe = new Image();
  probe.onload = () => {
    for (const link of document.querySelectorAll("a[data-file]")) link.href = link.dataset.file;
    for (const own of document.querySelectorAll(".file")) own.hidden = false;
  };
  probe.src = document.querySelector("[data-probe]").dataset.probe;
}

document.querySelector("nav select")?.addEventListener("change", (event) => {
  location.hash = event.target.value;
});

// In rem: an A4 page less its margins, at the size of print in style.css.
const PAGE_WIDTH = 63;
let unfolded = [];
addEventListener("beforeprint", () => {
  // The list of every candidate may be hundreds of pages, so it is printed only if it is open.
  unfolded = document.querySelectorAll("details:not(.ranking, [open])");
  for (const details of unfolded) details.open = true;
  // Paper cannot scroll, so a table that is too wide is printed smaller.
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const tables = [...document.querySelectorAll(".scroll table")];
  for (const table of tables) table.style.width = "min-content";
  const widths = tables.map((table) => table.offsetWidth / rem);
  tables.forEach((table, k) => {
    table.style.width = "";
    table.style.setProperty("--fit", Math.min(1, PAGE_WIDTH / widths[k]));
  });
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});

"use strict";
const tip = document.getElementById("tip");
const REACH = 9; // in the figure's units

for (const figure of document.querySelectorAll("figure")) {
  const svg = figure.querySelector("svg");
  let targets;
  const point = (event) => {
    targets ??= JSON.parse(figure.querySelector("script").textContent);
    const toScreen = svg.getScreenCTM();
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
    const distance = ([x, y]) => Math.hypot(x - at.x, y - at.y);
    const near = targets.filter((target) => distance(target) < REACH);
    tip.hidden = !near.length;
    if (tip.hidden) return;
    const [x, y] = near.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    // Repeated samples lie on one spot, and each must be found.
    const names = new Set(near.filter((t) => t[0] === x && t[1] === y).map((t) => t[2]));
    tip.textContent = [...names].slice(0, 8).join("\n");
    const place = new DOMPoint(x, y).matrixTransform(toScreen);
    tip.style.left = `${place.x}px`;
    tip.style.top = `${place.y}px`;
  };
  svg.addEventListener("pointermove", point);
  svg.addEventListener("pointerdown", point);
  svg.addEventListener("mouseleave", () => (tip.hidden = true));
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
  };
  details.addEventListener("toggle", fill, { once: true });
}

document.querySelector("nav select")?.addEventListener("change", (event) => {
  location.hash = event.target.value;
});
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details:not(.screen)")) details.open = true;
});

// The selected sample: its marks, its values, and the lines that would exclude it.
const panel = document.getElementById("selection");
const part = (selector) => panel.querySelector(selector);
const reopen = document.getElementById("reopen");
const only = [...panel.querySelectorAll("#only input")];
// An excluded id has a reason or, if it is only for some responses, [response, reason] pairs.
let samples, excluded, selected;

function shape(parent, name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return parent.appendChild(element);
}

function paragraph(name, text) {
  return Object.assign(document.createElement(name), { textContent: text });
}

function mark(row) {
  for (const old of document.querySelectorAll(".mark")) old.remove();
  for (const own of document.querySelectorAll("tr[data-row]")) {
    own.classList.toggle("selected", Number(own.dataset.row) === row);
  }
  for (const { svg, targets } of row === undefined ? [] : plots) {
    const own = targets().filter((target) => target[3] === row);
    const r = own.length > 1 ? 3 : 6;
    for (const [cx, cy] of own) shape(svg, "circle", { class: "mark", cx, cy, r });
  }
}

function drawSpectrum(parent, { x, low, high, caption }, spectrum) {
  const known = [...low, ...high, ...spectrum].filter((y) => y !== null);
  const top = Math.max(...known);
  const range = top - Math.min(...known) || 1;
  const points = (line) =>
    line.flatMap((y, k) => (y === null ? [] : `${300 * x[k]},${2 + (96 * (top - y)) / range}`));
  const svg = shape(parent, "svg", { viewBox: "0 0 300 100", role: "img", "aria-label": "Spectrum" });
  shape(svg, "polygon", { points: [...points(low), ...points(high).reverse()].join(" ") });
  shape(svg, "polyline", { points: points(spectrum).join(" ") });
  parent.append(paragraph("small", caption));
}

function describe(row) {
  const set = samples.test.includes(row) ? "test" : "training";
  part("h4").textContent = `${samples.names[row]} (${set})`;
  part("#outcomes").replaceChildren(
    ...samples.responses
      .filter(({ rows }) => row in rows)
      .map(({ name, rows }) =>
        paragraph("li", `${name}: reference ${rows[row][0]}, predicted ${rows[row][1]}`),
      ),
  );
  const predictors = part("#predictors");
  const own = (samples.spectra ?? samples.values).rows[row];
  predictors.replaceChildren();
  if (!own) predictors.append("Of this many samples, the page holds only the flagged ones' data.");
  else if (samples.spectra) drawSpectrum(predictors, samples.spectra, own);
  else predictors.append(samples.values.lead + own);
}

const idOf = (row) => (samples.ids ?? samples.names)[row];
const pairsOf = (id) => (Array.isArray(excluded.get(id)) ? excluded.get(id) : []);

// JSON's strings are YAML's too, but for a few characters that YAML wants escaped.
const quoted = (text) =>
  JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

function listExclusions() {
  const entry = ([name, reason]) =>
    `${quoted(name)}: ${Array.isArray(reason) ? `{${reason.map(entry).join(", ")}}` : quoted(reason)}`;
  const lines = [...excluded].map((own) => `      ${entry(own)}\n`);
  part("textarea").value = `    exclude:\n${lines.join("")}`;
  part("#exclusions").hidden = !lines.length;
  part("#copy").textContent = "Copy";
}

function select(row) {
  samples ??= JSON.parse(part("script").textContent);
  excluded ??= new Map(samples.excluded);
  selected = row;
  mark(row);
  describe(row);
  const id = idOf(row);
  part("label span").textContent = samples.ids ? `Leave out every row of ${id}` : "Leave out";
  part("#leave-out").checked = excluded.has(id);
  const pairs = pairsOf(id);
  part("#reason").value = pairs[0]?.[1] ?? excluded.get(id) ?? "";
  for (const box of only) box.checked = pairs.some(([name]) => name === box.value);
  listExclusions();
  panel.hidden = reopen.hidden = false;
}

// A response keeps the reason that it has, until another is typed.
function decide(event) {
  const id = idOf(selected);
  const reason = part("#reason").value;
  const earlier = new Map(event.target.id === "reason" ? [] : pairsOf(id));
  const ticked = only.filter((box) => box.checked);
  const pairs = ticked.map(({ value }) => [value, earlier.get(value) ?? reason]);
  if (event.target.id === "reason") part("#leave-out").checked = true;
  if (only.includes(event.target)) part("#leave-out").checked = pairs.length > 0;
  if (part("#leave-out").checked) excluded.set(id, pairs.length ? pairs : reason);
  else excluded.delete(id);
  listExclusions();
}

// The keyboard goes to the panel, and on closing back to where it was.
let cameFrom;
function enter(row) {
  cameFrom = document.activeElement;
  select(row);
  panel.focus({ preventScroll: true });
}

function dismiss() {
  if (panel.hidden) return;
  panel.hidden = true;
  mark();
  cameFrom?.focus({ preventScroll: true });
}

addEventListener("sample", (event) => enter(event.detail));
addEventListener("click", (event) => {
  const own = event.target.closest("[data-row]");
  if (own) enter(Number(own.dataset.row));
});
addEventListener("keydown", (event) => event.key === "Escape" && dismiss());
reopen.addEventListener("click", () => enter(selected));
part("#close").addEventListener("click", dismiss);
part("#leave-out").addEventListener("change", decide);
part("#only").addEventListener("change", decide);
part("#reason").addEventListener("input", decide);
part("#copy").addEventListener("click", async () => {
  // Where the browser withholds the clipboard, the lines are at least selected.
  part("textarea").select();
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(part("textarea").value);
  part("#copy").textContent = "Copied";
});

"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Every line, stage and finding names its cells. Choosing one marks all that share a cell with it.
const cellsOf = new Map(all("[data-cells]").map((element) => [element, element.dataset.cells.split(" ")]));

class Pane {
  constructor(element) {
    this.element = element;
    this.listing = element.querySelector(".listing");
    this.lines = all("[data-cells]", element);
    this.lines.forEach((line, n) => (line.id = `${element.id}-${n}`));
    this.marked = [];
    this.current = null;
    for (const button of all("button", element)) button.onclick = () => this.step(Number(button.dataset.step));
    this.listing.onkeydown = (event) => this.press(event);
  }

  // In the Verilog, the line to start at is one that the cells have to themselves, and not a declaration.
  show(chosen) {
    this.marked = this.lines.filter((line) => line.classList.contains("marked"));
    for (const button of all("button", this.element)) button.disabled = this.marked.length < 2;
    const telling = (line) => cellsOf.get(line).length === 1 && /=|\(/.test(line.textContent);
    const own = this.marked.includes(chosen);
    this.visit(own ? chosen : this.marked.find(telling) ?? this.marked[0], !own);
    if (chosen && !this.marked.length) this.element.querySelector("output").value = "no lines";
  }

  visit(line, centre) {
    this.current?.classList.remove("current");
    this.current = line;
    this.listing.setAttribute("aria-activedescendant", line?.id ?? "");
    this.element.querySelector("output").value = line ? `${this.marked.indexOf(line) + 1} of ${this.marked.length}` : "";
    if (!line) return;
    line.classList.add("current");
    const box = line.getBoundingClientRect();
    const top = box.top - this.listing.getBoundingClientRect().top, room = this.listing.clientHeight;
    const hidden = top < 0 || top + box.height > room;
    if (hidden || (centre && top > room * 0.7)) this.listing.scrollTop += top - room / 3;
  }

  step(by) {
    const count = this.marked.length;
    if (count) this.visit(this.marked[(this.marked.indexOf(this.current) + by + count) % count], true);
  }

  press(event) {
    const at = this.lines.indexOf(this.current), last = this.lines.length - 1;
    const to = { ArrowDown: Math.min(at + 1, last), ArrowUp: Math.max(at - 1, 0), Home: 0, End: last }[event.key];
    const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (to !== undefined) choose(this.lines[to]);
    else if (by && verilog.marked.length) verilog.step(by);
    else return;
    event.preventDefault();
  }
}

const panes = all(".pane").map((element) => new Pane(element));
const verilog = panes.at(-1);

function choose(chosen) {
  const cells = new Set(cellsOf.get(chosen));
  for (const [element, own] of cellsOf) {
    const marked = own.some((cell) => cells.has(cell));
    if (element.classList.contains("marked") === marked) continue;
    element.classList.toggle("marked", marked);
    if (element.matches(".line")) element.setAttribute("aria-selected", marked);
  }
  for (const pane of panes) pane.show(chosen);
  if (chosen && !chosen.closest(".pane")) {
    document.querySelector("#source").scrollIntoView();
    document.querySelector("#cells-pane .listing").focus({ preventScroll: true });
  }
}

document.addEventListener("click", (event) => {
  const chosen = event.target.closest("[data-cells]");
  if (chosen) choose(chosen);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  if (["Enter", " "].includes(event.key) && event.target.matches(".stage")) {
    event.preventDefault();
    choose(event.target);
  }
});

function addCursor(timeline) {
  const slider = timeline.querySelector("input");
  const edges = timeline.dataset.edges.split(" ").map(Number), cycles = edges.at(-1);
  const readings = all("[data-readings]").map((cell) => [cell, cell.dataset.readings.split("|")]);

  function read(bucket) {
    const [first, last] = [edges[bucket] + 1, edges[bucket + 1]].map((cycle) => cycle.toLocaleString("en"));
    const label = first === last ? `Cycle ${last}` : `${first} to ${last}`;
    slider.value = bucket;
    slider.setAttribute("aria-valuetext", label);
    document.querySelector("#bucket").textContent = label;
    timeline.style.setProperty("--cursor", `${(50 * (edges[bucket] + edges[bucket + 1])) / cycles}%`);
    timeline.style.setProperty("--cursor-line", "1px solid var(--ink)");
    for (const [cell, values] of readings) cell.textContent = values[bucket];
  }

  slider.oninput = slider.onfocus = () => read(Number(slider.value));
  for (const chart of all(".chart")) {
    chart.onpointermove = (event) => {
      const box = chart.getBoundingClientRect(), cycle = (cycles * (event.clientX - box.left)) / box.width;
      read(Math.max(0, Math.min(Math.floor(cycle / edges[1]), edges.length - 2)));
    };
  }
}

all("#timeline table").forEach(addCursor);

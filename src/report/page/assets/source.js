// Shows the user's source, with each line's cycles beside it and its findings and advice below it.
"use strict";

class SourceView {
  constructor(sources, onPick) {
    Object.assign(this, { sources, onPick, texts: new Map() });
    byId("file").addEventListener("change", (event) => this.#showFile(this.files[event.target.value]));
  }

  // Each of `remarks` has a `file`, a `line`, a `kind` and a `text`.
  show(launch, remarks) {
    this.lines = new Map();
    const figuresOf = (place) =>
      entryOf(this.lines, placeKey(place), () => ({
        file: place.file, line: place.line, busy: 0, stalled: 0, critical: 0, causes: new Map(), remarks: [],
      }));
    for (const usage of launch.lines) figuresOf(usage).busy += usage.busy;
    for (const step of launch.critical_path ?? []) figuresOf(step).critical += step.cycles;
    for (const remark of remarks) figuresOf(remark).remarks.push(remark);
    for (const stall of launch.stalls) {
      figuresOf(stall).stalled += stall.cycles;
      addTo(figuresOf(stall).causes, stall.cause, stall.cycles);
    }
    const hottestFirst = [...this.lines.values()]
      .filter((figures) => this.sources.has(figures.file))
      .sort((a, b) => b.critical - a.critical || b.busy - a.busy);
    this.longest = largestOf(hottestFirst, (figures) => figures.busy + figures.stalled);
    this.files = [...new Set([...hottestFirst.map((figures) => figures.file), ...this.sources.keys()])];
    fill("file", options(this.files));
    this.file = this.pickedKey = null;
    if (hottestFirst.length > 0) this.#scrollTo(hottestFirst[0]);
    else if (this.files.length > 0) this.#showFile(this.files[0]);
  }

  has(place) {
    return this.sources.has(place.file) && place.line > 0;
  }

  textAt(place) {
    return this.has(place) ? (this.#linesOf(place.file)[place.line - 1] ?? "").trim() : "";
  }

  // Marks a line and scrolls it into view. Passing null removes the mark.
  pick(place) {
    byId("source").querySelector(".picked")?.classList.remove("picked");
    this.pickedKey = place && placeKey(place);
    if (place && this.has(place)) this.#scrollTo(place)?.classList.add("picked");
  }

  #linesOf(file) {
    return entryOf(this.texts, file, () => this.sources.get(file).replace(/\n$/, "").split(/\r?\n/));
  }

  #scrollTo({ file, line }) {
    if (file !== this.file) this.#showFile(file);
    const [box, row] = [byId("source"), this.rows[line - 1]];
    const top = (row?.offsetTop ?? 0) - box.scrollTop;
    if (top < 24 || top > box.clientHeight - 48) box.scrollTop += top - box.clientHeight / 2;
    return row;
  }

  #showFile(file) {
    this.file = file;
    byId("file").value = this.files.indexOf(file);
    const rows = this.#linesOf(file).map((text, index) => this.#rowsOf({ file, line: index + 1 }, text));
    this.rows = rows.map(([own]) => own);
    const heading = (text) => html("th", { class: "number" }, text);
    fill("source", html("table", {}, html("tr", {}, ["on path", "busy", "stalled", "", "", ""].map(heading)), rows));
  }

  #rowsOf(place, text) {
    const figures = this.lines.get(placeKey(place));
    const number = (value) => html("td", { class: "number" }, value > 0 && whole(value));
    const row = html(
      "tr", figures ? { class: "timed", onclick: () => this.onPick(place) } : {},
      [figures?.critical, figures?.busy, figures?.stalled].map(number),
      html("td", {}, figures && stackedBar([["busy", figures.busy], ...figures.causes], this.longest)),
      html("td", { class: "number line-number" }, place.line),
      html("td", { class: "code" }, text),
    );
    row.classList.toggle("picked", placeKey(place) === this.pickedKey);
    const remarkRow = ({ kind, text: words }) =>
      html("tr", { class: `remark ${kind}` }, html("td", { colspan: 5 }), html("td", {}, html("div", {}, `↑ ${words}`)));
    return [row, figures?.remarks.map(remarkRow)];
  }
}

// Shows the user's source, with each line's cycles beside it and its findings and advice below it.
"use strict";

class SourceView {
  static COLUMNS = {
    "on path": "The line's cycles on the critical path. The lines add up to the launch's cycles.",
    busy: "The cycles for which the line occupied a pipe, summed over pipes and cores.",
    stalled: "The cycles for which a pipe waited at the line, summed over pipes and cores.",
    critical: "The part of those stalls that the critical path goes through. The path charges it to the lines that were waited for.",
  };

  constructor(sources, onPick) {
    Object.assign(this, { sources, onPick, texts: new Map() });
    byId("file").addEventListener("change", (event) => this.#showFile(this.files[event.target.value]));
    onKeys(byId("source"), { arrowup: () => this.#step(-1), arrowdown: () => this.#step(1), enter: () => this.#step(0) });
  }

  // Each of `remarks` has a `file`, a `line`, a `kind` and a `text`.
  show(launch, remarks) {
    this.lines = new Map();
    const figuresOf = (place) =>
      entryOf(this.lines, placeKey(place), () => ({
        file: place.file, line: place.line, causes: new Map(), remarks: [],
        own: { onPath: 0, busy: 0, stalled: 0, critical: 0 }, called: { onPath: 0, busy: 0, stalled: 0, critical: 0 },
      }));
    for (const usage of launch.lines) {
      figuresOf(usage).own.busy += usage.busy;
      // In a recursion a line comes more than once, and counts once.
      for (const figures of new Set(usage.callers.map((caller) => figuresOf(caller)))) {
        if (figures === figuresOf(usage)) continue;
        figures.called.busy += usage.busy;
        figures.called.stalled += usage.stalled;
      }
    }
    for (const step of launch.critical_path ?? []) figuresOf(step).own.onPath += step.cycles;
    for (const call of launch.critical_calls ?? []) figuresOf(call).called.onPath += call.cycles;
    for (const remark of remarks) figuresOf(remark).remarks.push(remark);
    for (const stall of launch.stalls) {
      const { own, causes } = figuresOf(stall);
      own.stalled += stall.cycles;
      own.critical += stall.critical_cycles;
      addTo(causes, stall.cause, stall.cycles);
    }
    const hottestFirst = [...this.lines.values()]
      .filter((figures) => this.has(figures))
      .sort((a, b) => b.own.onPath - a.own.onPath || b.own.busy - a.own.busy);
    this.cycles = launch.cycles;
    this.longest = largestOf(hottestFirst, ({ own }) => own.busy + own.stalled);
    this.files = [...new Set([...hottestFirst.map((figures) => figures.file), ...this.sources.keys()])];
    fill("file", options(this.files));
    this.file = this.picked = null;
    const first = remarks.find((remark) => ["error", "warning"].includes(remark.kind) && this.has(remark)) ?? hottestFirst[0];
    if (first) this.#scrollTo(first);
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
    this.picked = place;
    if (place && this.has(place)) this.#scrollTo(place)?.classList.add("picked");
  }

  // Selects the next line with figures above (-1) or below (1) the marked one, or that line again (0). If this file has
  // no marked line, it selects the first in view.
  #step(direction) {
    const lines = [...this.lines.values()].filter((figures) => figures.file === this.file && this.rows[figures.line - 1]);
    lines.sort((a, b) => a.line - b.line);
    const at = this.picked ? lines.findIndex((figures) => placeKey(figures) === placeKey(this.picked)) : -1;
    const isInView = ({ line }) => this.rows[line - 1].offsetTop > byId("source").scrollTop;
    const next = at < 0 ? (lines.find(isInView) ?? lines.at(-1)) : lines[at + direction];
    if (next) this.onPick(next);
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
    const headings = Object.entries(SourceView.COLUMNS).map(([text, title]) => html("th", { class: "number", title }, text));
    fill("source", html("table", {}, html("tr", {}, headings, html("th", { colspan: 3 })), rows));
  }

  #cell(figures, column) {
    const [own, called] = figures ? [figures.own[column], figures.called[column]] : [0, 0];
    const cell = html("td", { class: "number" }, own + called > 0 && whole(own + called));
    if (called > 0) {
      cell.classList.add("calls");
      cell.title = `${whole(own)} of its own, and ${whole(called)} in what it calls`;
    } else if (column === "onPath" && own > 0) {
      cell.classList.add("heat");
      cell.style.setProperty("--share", percent(own, this.cycles));
    }
    return cell;
  }

  #rowsOf(place, text) {
    const figures = this.lines.get(placeKey(place));
    const row = html(
      "tr", figures ? { class: "timed", onclick: () => this.onPick(place) } : {},
      ["onPath", "busy", "stalled", "critical"].map((column) => this.#cell(figures, column)),
      html("td", {}, figures && stackedBar([["busy", figures.own.busy], ...figures.causes], this.longest)),
      html("td", { class: "number line-number" }, place.line),
      html("td", { class: "code" }, text),
    );
    row.classList.toggle("picked", Boolean(this.picked) && placeKey(place) === placeKey(this.picked));
    const remarkRow = ({ kind, text: words }) =>
      html("tr", { class: `remark ${kind}` }, html("td", { colspan: 7 }, html("div", {}, `↑ ${words}`)));
    return [row, figures?.remarks.map(remarkRow)];
  }
}

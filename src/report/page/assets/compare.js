// The page of `aicsim compare`, which shows many runs (points). The product and each varied name, such as a macro, are
// dimensions. One dimension is the plot's axis. The user chooses a value in each dimension, and the points with those
// values are shown side by side.
"use strict";

class ComparePage {
  static LINES_SHOWN = 4;

  constructor(points) {
    this.points = points;
    this.targets = [...new Set(points.map((point) => point.target))];
    const names = new Set(points.flatMap((point) => Object.keys(point.values)));
    const dimension = (name, of) => {
      const values = [...new Set(points.map(of))].filter((value) => value !== undefined);
      return { name, of, values, chosen: values[0] };
    };
    this.dimensions = [
      ...[...names].map((name) => dimension(name, (point) => point.values[name])),
      dimension("product", (point) => point.product),
    ];
    this.varied = this.dimensions.filter((each) => each.values.length > 1);
    byId("plot-card").hidden = this.varied.length === 0;
    fill("axis", options(this.varied.map((each) => each.name)));
    byId("axis").addEventListener("change", () => this.show());
    fill("choices", this.varied.map((each) => html("label", {}, `${each.name} `, this.#chooser(each))));
    this.show();
  }

  #chooser(dimension) {
    const onchange = (event) => this.#choose(dimension, dimension.values[event.target.value]);
    return (dimension.select = html("select", { onchange }, options(dimension.values.map(String))));
  }

  // Chooses a value in one dimension. With --points not every combination has run, so the other dimensions change too
  // if no point has the chosen values.
  #choose(dimension, value) {
    dimension.chosen = value;
    const example = [...this.#chosenPoints(), ...this.points].find((point) => dimension.of(point) === value);
    for (const each of this.varied) {
      each.chosen = each.of(example) ?? each.chosen;
      each.select.value = each.values.indexOf(each.chosen);
    }
    this.show();
  }

  // Returns the points with the chosen values in every dimension but `free`. A point read from a saved
  // report has no value for the varied names, so it matches every choice of them.
  #chosenPoints(free = null) {
    const fits = (point) => this.dimensions.every((each) => each === free || (each.of(point) ?? each.chosen) === each.chosen);
    return this.points.filter(fits);
  }

  #label(target) {
    return swatch(seriesColour(this.targets.indexOf(target)), target);
  }

  #warnings(warnings) {
    return warnings !== "" && html("span", { class: "badge warning" }, `warning: ${warnings}`);
  }

  show() {
    const chosen = this.#chosenPoints();
    const ranked = chosen.filter((point) => !point.objection)
      .sort((a, b) => a.in_doubt - b.in_doubt || totalTime(a.report) - totalTime(b.report));
    fill("product", productText(chosen.find((point) => point.report.product)?.report.product));
    fill("ranking-title", "Ranking at ", this.dimensions.map((each) => `${each.name} = ${each.chosen}`).join(", "));
    fill("ranking", this.#ranking(ranked), chosen.filter((point) => point.objection).map((point) =>
      html("div", { class: "entry" }, this.#label(point.target), " ", this.#warnings(point.warnings), faint(point.objection))));
    fill("sides", ranked.map((point) => this.#side(point)));
    if (this.varied.length > 0) fill("plot", this.#plot(this.varied[byId("axis").value]));
  }

  #ranking(ranked) {
    const times = ranked.map((point) => totalTime(point.report));
    const row = ({ target, report, warnings }, rank) => [
      rank + 1, [this.#label(target), " ", this.#warnings(warnings)],
      whole(sumOf(report.launches, (launch) => launch.cycles)), microseconds(times[rank]),
      `${(times[rank] / times[0] || 1).toFixed(2)}×`,
      html("div", { class: "stack" }, html("span", {
        style: `width: ${percent(times[rank], Math.max(...times))}; background: ${seriesColour(this.targets.indexOf(target))}`,
      })),
    ];
    return ranked.length > 0 && html("div", { class: "scrolls" }, table(["#", "target", "#cycles", "#time", "#ratio", ""], ranked.map(row)));
  }

  #side({ target, report }) {
    const launch = slowestLaunch(report.launches);
    const stall = (each) => [whole(each.cycles), stateLabel(each.cause), each.pipe, placeName(each)];
    return html(
      "section", { class: "card" },
      html("div", { class: "bar-row" }, html("h2", {}, this.#label(target)), html("b", { class: "push" }, microseconds(totalTime(report)))),
      pipesPanel(report.launches),
      report.launches.length > 1 && faint(`The slowest of ${report.launches.length} launches, ${launch.kernel}:`),
      html("p", {}, launch.verdict?.text),
      html("h3", {}, "Critical path"), pathPanel(launch, placeName, ComparePage.LINES_SHOWN),
      launch.stalls.length > 0 && [
        html("h3", {}, "Costliest stalls"),
        table(["#cycles", "cause", "pipe", "line"], launch.stalls.slice(0, ComparePage.LINES_SHOWN).map(stall)),
      ],
      launch.advice && [html("h3", {}, "Advice"), advicePanel(launch, placeName)],
      report.findings.length > 0 && [html("h3", {}, "Findings"), findingsPanel(report.findings, placeName, () => "")],
    );
  }

  #plot(dimension) {
    const points = this.#chosenPoints(dimension).filter((point) => !point.objection && dimension.of(point) !== undefined);
    const times = points.map((point) => totalTime(point.report));
    const [least, most] = [Math.min(...times), Math.max(0, ...times)];
    const xAxis = valueAxis(dimension.values);
    const plot = new Plot(xAxis, dimension.name, least > 0 && most > 30 * least ? logAxis(least, most) : linearAxis(most), "µs");
    const at = (point) => [dimension.of(point), totalTime(point.report)];
    this.targets.forEach((target, index) => {
      const own = points.filter((point) => point.target === target).sort((a, b) => xAxis.at(dimension.of(a)) - xAxis.at(dimension.of(b)));
      plot.line(own.map(at), seriesColour(index));
      for (const point of own) {
        const [value, time] = at(point);
        const warning = point.warnings && `; warning: ${point.warnings}`;
        plot.dot([value, time], seriesColour(index), `${target}, ${dimension.name} = ${value}: ${microseconds(time)}${warning}`, {
          ...(warning && { style: "stroke: var(--warning); stroke-width: 3" }),
          r: value === dimension.chosen ? 6 : 4, cursor: "pointer", onclick: () => this.#choose(dimension, value),
        });
      }
    });
    return [plot.node, html("div", { class: "bar-row faint" }, this.targets.map((target) => this.#label(target)))];
  }
}

const page = new ComparePage(JSON.parse(byId("data").textContent));

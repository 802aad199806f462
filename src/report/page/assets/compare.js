// The page of `aicsim compare`, which shows many runs (points). The product and each varied name, such as a macro, are
// dimensions. One dimension is the plot's axis. The user chooses a value in each dimension, and the page shows the
// rankings that hold the points with those values. aicsim has made the rankings, which refer to points by position.
"use strict";

class ComparePage {
  static LINES_SHOWN = 4;
  static SIDES_SHOWN = 6;

  constructor({ points, rankings }) {
    this.points = points;
    this.rankings = rankings.map((ranking) => ({
      ...ranking, ranked: ranking.ranked.map((index) => points[index]), unranked: ranking.unranked.map((index) => points[index]),
    }));
    this.times = new Map(this.rankings.flatMap(({ ranked, times }) => ranked.map((point, place) => [point, times[place]])));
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
    return (dimension.select = html("select", { onchange, autocomplete: "off" }, options(dimension.values.map(String))));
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

  #swatch(target) {
    return swatch(seriesColour(this.targets.indexOf(target)), target);
  }

  // Names a point by its target and by the values that its ranking does not fix.
  #label(point, ranking) {
    const own = Object.entries(point.values).filter(([name]) => !ranking.shared.includes(name));
    return [this.#swatch(point.target), own.map(([name, value]) => ` ${name}=${value}`)];
  }

  #warnings(warnings) {
    return warnings !== "" && html("span", { class: "badge warning" }, `warning: ${warnings}`);
  }

  show() {
    const chosen = new Set(this.#chosenPoints());
    const holdsChoice = ({ ranked, unranked }) => {
      const all = [...ranked, ...unranked];
      const run = all.filter((point) => !point.is_saved);
      return (run.length > 0 ? run : all).some((point) => chosen.has(point));
    };
    const rankings = this.rankings.filter(holdsChoice);
    const sides = rankings.flatMap((ranking) =>
      ranking.ranked.filter((point, place) => place < ComparePage.SIDES_SHOWN || chosen.has(point)).map((point) => [point, ranking]));
    fill("ranking", rankings.map((ranking) => this.#ranking(ranking, chosen)));
    fill("sides", sides.map(([point, ranking]) => this.#side(point, ranking)));
    fill("states", this.#states(sides.map(([point]) => point.sum)));
    if (this.varied.length > 0) fill("plot", this.#plot(this.varied[byId("axis").value]));
  }

  // The legend of the pipes' bars.
  #states(launches) {
    const causes = new Set(launches.flatMap((launch) => launch.stalls.map((stall) => stall.cause)));
    return launches.length > 0 && ["A pipe is", stateLabel("busy"), causes.size > 0 && "or stalled by", [...causes].map(stateLabel)];
  }

  #ranking(ranking, chosen) {
    const { ranked, unranked, times, shared } = ranking;
    const ratio = (value, best) => `${(value === best ? 1 : value / best).toFixed(2)}×`;
    const slowest = largestOf(times, Number);
    const row = (point, place) => [
      place + 1, [this.#label(point, ranking), " ", this.#warnings(point.warnings)],
      whole(point.cycles), ratio(point.cycles, ranked[0].cycles), microseconds(times[place]), ratio(times[place], times[0]),
      html("div", { class: "stack" }, html("span", {
        style: `width: ${percent(times[place], slowest)}; background: ${seriesColour(this.targets.indexOf(point.target))}`,
      })),
      whole(point.instructions), point.bursts === null ? "–" : whole(point.bursts),
      point.padding_share === null ? "–" : percent(point.padding_share, 1), whole(point.barrier_cycles), point.busiest_pipe,
    ];
    const headings = ["#", "target", "#cycles", "#ratio", "#time", "#ratio", "", "#instructions", "#bursts", "#padding", "#barriers", "busiest pipe"];
    const figures = table(headings, ranked.map(row));
    if (!ranked.every((point) => chosen.has(point))) {
      ranked.forEach((point, place) => figures.rows[place + 1].classList.toggle("chosen", chosen.has(point) && !point.is_saved));
    }
    const example = [...ranked, ...unranked].find((point) => !point.is_saved);
    const choice = shared.map((name) => `${name} = ${example?.values[name] ?? example?.target}`);
    const isEstimated = ranked.some((point) => point.report.product?.timing === "estimated");
    return html(
      "div", { class: "ranking" },
      html("h2", {}, "Ranking", choice.length > 0 && ` at ${choice.join(", ")}`),
      html("p", { class: `product ${isEstimated ? "caveat" : "faint"}` }, ranking.product),
      ranked.length > 0 && html("div", { class: "scrolls" }, figures),
      unranked.map((point) => html("div", { class: "entry" }, this.#label(point, ranking), " ", this.#warnings(point.warnings), faint(point.objection))),
      ranking.why !== "" && html("p", { class: "why" }, ranking.why),
      ranking.cold_caveat !== "" && html("p", { class: "caveat" }, ranking.cold_caveat),
    );
  }

  #side(point, ranking) {
    const { report } = point;
    const [launch] = report.launches; // the slowest
    // The card's time leaves out the cold cost, but the verdict is on the launch as it ran.
    const asItRan = launch.verdict?.bound === "launch_overhead" && launch.cold_us > 0;
    const stall = (each) => [whole(each.critical_cycles ?? 0), whole(each.cycles), stateLabel(each.cause), each.pipe, placeName(each)];
    return html(
      "section", { class: "card" },
      html("div", { class: "bar-row" }, html("h2", {}, this.#label(point, ranking)), html("b", { class: "push" }, microseconds(this.times.get(point)))),
      pipesPanel([point.sum]),
      point.launch_count > 1 && faint(`The slowest of ${whole(point.launch_count)} launches, ${launch.kernel}:`),
      html("p", {}, asItRan && `As a first launch it takes ${microseconds(launch.task_us)}. `, launch.verdict?.text),
      html("h3", {}, "Critical path"), pathPanel(launch, placeName, ComparePage.LINES_SHOWN),
      launch.stalls.length > 0 && [
        html("h3", {}, "Costliest stalls"),
        table(["#critical", "#cycles", "cause", "pipe", "line"], mostCriticalFirst(launch.stalls).slice(0, ComparePage.LINES_SHOWN).map(stall)),
      ],
      launch.advice && [html("h3", {}, "Advice"), advicePanel(launch, placeName)],
      report.findings.length > 0 && [html("h3", {}, "Findings"), findingsPanel(report.findings, placeName, () => "")],
    );
  }

  #plot(dimension) {
    const points = this.#chosenPoints(dimension).filter((point) => !point.objection && dimension.of(point) !== undefined);
    const times = points.map((point) => this.times.get(point));
    const [least, most] = [Math.min(...times), Math.max(0, ...times)];
    const xAxis = valueAxis(dimension.values);
    const plot = new Plot(xAxis, dimension.name, least > 0 && most > 30 * least ? logAxis(least, most) : linearAxis(most), "µs");
    const at = (point) => [dimension.of(point), this.times.get(point)];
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
    return [plot.node, html("div", { class: "bar-row faint" }, this.targets.map((target) => this.#swatch(target)))];
  }
}

const page = new ComparePage(JSON.parse(byId("data").textContent));

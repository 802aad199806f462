// The page of `aicsim run`: fills the panels, and links the timeline and the source both ways.
"use strict";

class RunPage {
  static PATH_LINES_SHOWN = 6;

  constructor({ report, recording }) {
    this.report = report;
    this.recording = new Recording(recording);
    // A launch that a crash or a timeout cut off was recorded, but is not in the report.
    const cutOff = { cycles: 0, cores: [], stalls: [], isCutOff: true };
    this.launches = this.recording.launches.map((recorded, index) => ({ ...recorded, ...(report.launches[index] ?? cutOff), index }));
    this.source = new SourceView(this.recording.sources, (place) => this.pickLine(place));
    this.link = (place) =>
      this.source.has(place) && this.launches.length > 0
        ? html("button", { class: "link", title: placeKey(place), onclick: () => this.goTo(place) }, placeName(place))
        : placeName(place);
    this.timeline = new Timeline(this.recording.shapes, {
      onPick: (slice) => this.pickSlice(slice),
      onHover: (slice, event) => this.#showTip(slice, event),
      onDraw: () => this.#followTimeline(),
    });
    this.overview = new Overview(this.timeline);
    byId("core").addEventListener("change", (event) => this.timeline.scrollToCore(this.cores[event.target.value]));
    byId("launch").addEventListener("change", (event) => this.showLaunch(this.launches[event.target.value]));
    this.#showRun();
  }

  #showRun() {
    const { report, launches } = this;
    const findings = report.findings.length;
    fill("status", report.status, findings > 0 && ` · ${counted(findings, "finding")}`);
    byId("status").className = `badge ${report.status !== "ok" ? "error" : findings > 0 ? "warning" : "ok"}`;
    fill("product", productText(report.product));
    byId("product").title = report.product?.timing_note ?? "";
    fill(
      "findings",
      Boolean(report.program_exit) && html("p", {}, `The program returned ${report.program_exit}.`),
      findingsPanel(report.findings, this.link, (place) => this.source.textAt(place)),
    );
    if (report.status !== "ok") byId("launch-view").before(byId("findings-card"));
    byId("launch-view").hidden = launches.length === 0;
    byId("launch").hidden = launches.length < 2;
    fill("launch", options(launches.map((each) => `launch ${each.index}: ${each.kernel}, ${each.isCutOff ? "cut off" : counted(each.cycles, "cycle")}`)));
    if (launches.length === 0) return;
    const failed = launches[report.findings.find((finding) => finding.severity === "error")?.launch];
    const drawn = launches.filter((launch) => launch.chunks.length > 0);
    this.showLaunch(failed ?? launches.find((launch) => launch.isCutOff) ?? slowestLaunch(drawn.length > 0 ? drawn : launches));
  }

  showLaunch(launch) {
    const { link, recording } = this;
    document.title = `${launch.kernel} · aicsim`;
    byId("launch").value = launch.index;
    fill("kernel", launch.kernel);
    const figure = (value, unit) => html("span", { class: "figure" }, html("b", {}, value), ` ${unit}`);
    fill("figures", !launch.isCutOff && [
      figure(whole(launch.cycles), "cycles"), figure(launch.task_us.toFixed(2), "µs"),
      faint(`${counted(launch.blocks, "block")} on ${counted(launch.cores.length, "core")}, ${counted(launch.instructions, "instruction")}`),
    ]);
    fill("verdict", launch.verdict?.text ?? (!launch.finished && "This launch did not finish. What it did until then is shown."));
    fill("advice", advicePanel(launch, link));
    fill("path", pathPanel(launch, link, RunPage.PATH_LINES_SHOWN));
    fill("pipes", pipesPanel([launch]));
    fill("stalls", stallsPanel(launch.stalls, link));
    fill("buffers", buffersPanel(launch.buffers, recording.capacities, link, (place) => this.goTo(place)));
    fill("roofline", rooflinePanel(launch));
    this.source.show(launch, this.#remarksOn(launch));
    this.#showTimeline(launch);
    this.pickSlice(null);
  }

  #remarksOn(launch) {
    const findings = this.report.findings.filter((finding) => (finding.launch ?? launch.index) === launch.index && finding.sites.length > 0);
    const saving = (advice) => (advice.saves_cycles > 0 ? `Saves ${counted(advice.saves_cycles, "cycle")}: ` : "");
    return [
      ...findings.map((finding) => ({ ...finding.sites[0], kind: finding.severity, text: finding.message })),
      ...(launch.advice ?? []).map((advice) => ({ ...advice, kind: "advice", text: saving(advice) + advice.message })),
    ];
  }

  // Shows a launch's timeline, scrolled to the core that has most of the critical path.
  #showTimeline(launch) {
    const lanes = this.recording.lanesOf(launch);
    const critical = new Map();
    for (const lane of lanes.values()) addTo(critical, lane.core, sumOf(lane.path, (step) => step.to - step.from));
    this.cores = [...critical.keys()];
    fill("core", options(this.cores.map((core) => (critical.get(core) > 0 ? `${core} (on path)` : core))));
    fill("partial", launch.partial && `This is part of the run: ${launch.partial}. The other panels are whole.`);
    const causes = new Set(this.recording.shapes.filter((shape) => shape.kind === "stall").map((shape) => shape.name));
    fill(
      "legend", stateLabel("busy"), swatch(colourOf("sync"), "flag or barrier"), causes.size > 0 && "Stalled by:", [...causes].map(stateLabel),
      html("span", {}, html("span", { class: "swatch path", style: `background: ${colourOf("path")}` }), "critical path"),
    );
    this.timeline.show(lanes);
    const first = Math.max(0, [...critical.values()].indexOf(Math.max(...critical.values())));
    byId("core").value = first;
    this.timeline.scrollToCore(this.cores[first]);
  }

  #followTimeline() {
    const { from, to } = this.timeline;
    fill("range", `cycles ${whole(from)} to ${whole(to)}`);
    this.overview.draw();
  }

  // Selects a slice (an instruction or a stall) of the timeline, and marks its line in the source.
  pickSlice(slice) {
    this.timeline.highlight(null);
    this.timeline.pick(slice);
    this.source.pick(slice && this.#shapeOf(slice));
    fill("selection", slice ? this.#describe(slice, this.link) : html("span", { class: "faint" }, "Click a slice to see its line, or a line to see its slices."));
  }

  // Selects a source line, and shows one of its slices in the timeline. The first click shows the line's longest stall,
  // and each further click shows the lane's next slice of the same kind, name and line.
  pickLine(place) {
    const key = placeKey(place);
    const { picked } = this.timeline;
    const slice = picked && this.#shapeOf(picked).key === key ? this.#nextLike(picked) : this.#mostTelling(key);
    this.pickSlice(slice);
    this.source.pick(place);
    if (!slice) return;
    this.timeline.highlight(key);
    this.timeline.reveal(slice);
  }

  goTo(place) {
    this.pickLine(place);
    byId("source").scrollIntoView({ block: "nearest" });
  }

  #shapeOf({ lane, index }) {
    return this.recording.shapes[lane.shape[index]];
  }

  #nextLike({ lane, index }) {
    const next = lane.shape.indexOf(lane.shape[index], index + 1);
    return { lane, index: next < 0 ? lane.shape.indexOf(lane.shape[index]) : next };
  }

  // Returns the slice to show first for a source line. Slices of a core on the critical path come first.
  // After that, a stall beats an instruction, which beats scalar work. The longest slice breaks a tie.
  #mostTelling(key) {
    const ranks = this.recording.shapes.map((shape) => (shape.key === key ? ["scalar", "instruction", "stall"].indexOf(shape.kind) : -1));
    const lanes = [...this.timeline.lanes.values()];
    const criticalCores = new Set(lanes.filter((lane) => lane.path.length > 0).map((lane) => lane.core));
    let best = { slice: null, rank: 0, length: 0 };
    for (const lane of lanes) {
      const bonus = criticalCores.has(lane.core) ? 3 : 0;
      lane.shape.forEach((shape, index) => {
        if (ranks[shape] < 0) return;
        const [rank, length] = [ranks[shape] + bonus, lane.to[index] - lane.from[index]];
        if (rank > best.rank || (rank === best.rank && length > best.length)) best = { slice: { lane, index }, rank, length };
      });
    }
    return best.slice;
  }

  #describe(slice, link) {
    const { lane, index } = slice;
    const shape = this.#shapeOf(slice);
    const [from, to] = [lane.from[index], lane.to[index]];
    const other = shape.kind === "stall" && this.timeline.lanes.get(lane.reference[index]);
    const operands = shape.kind === "instruction" && this.recording.operands[lane.reference[index]];
    return [
      html("b", {}, swatch(colourOf(shape.state), shape.name)), " at ", link(shape),
      `: ${counted(to - from, "cycle")} from ${whole(from)} on ${lane.core} ${lane.pipe}`,
      lane.latency[index] > 0 && `, then ${whole(lane.latency[index])} in flight`,
      shape.kind === "stall" && [shape.waited_for ? ", waiting for " : "; ", awaitedText(shape.waited_for, link)],
      other && other.core !== lane.core && ` on ${other.core}`,
      operands && html("span", { class: "faint" }, ` · ${operands}`),
    ];
  }

  #showTip(slice, { clientX, clientY }) {
    const tip = byId("tip");
    tip.hidden = !slice;
    if (!slice) return;
    fill("tip", this.#describe(slice, placeName), html("pre", {}, this.source.textAt(this.#shapeOf(slice))));
    tip.style.left = "0";
    tip.style.left = `${clamp(clientX + 12, 0, document.documentElement.clientWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${clientY + 18}px`;
  }
}

const page = new RunPage(JSON.parse(byId("data").textContent));
byId("data").remove(); // The element's JSON text is large, and has been parsed by now.

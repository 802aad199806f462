// The page of `aicsim run`: fills the panels, and links the timeline and the source both ways.
"use strict";

class RunPage {
  static PATH_LINES_SHOWN = 10;
  static CALLS_SHOWN = 6;

  constructor({ report, launch_count: launchCount, recording }) {
    this.report = report;
    this.launchCount = launchCount;
    this.recording = new Recording(recording);
    // The recording and this report have the same launches, which for a long run are only some of them.
    // A launch that a crash or a timeout cut off was recorded, but is not in the report.
    const cutOff = { cycles: 0, cores: [], stalls: [], isCutOff: true };
    this.launches = this.recording.launches.map((recorded, place) => ({ ...recorded, ...(report.launches[place] ?? cutOff) }));
    this.byIndex = new Map(this.launches.map((launch) => [launch.index, launch]));
    this.source = new SourceView(this.recording.sources, (place) => this.pickLine(place));
    this.link = (place, wanted = {}) => this.#link(place, () => this.goTo(place, wanted));
    this.timeline = new Timeline(this.recording.shapes, {
      onPick: (slice) => this.#pickInTimeline(slice),
      onHover: (slice, event) => this.#showTip(slice, event),
      onDraw: () => this.#followTimeline(),
    });
    this.overview = new Overview(this.timeline);
    byId("core").addEventListener("change", (event) => this.timeline.scrollToCore(this.cores[event.target.value]));
    byId("launch").addEventListener("change", (event) => this.showLaunch(this.launches[event.target.value]));
    addEventListener("hashchange", () => this.#launchInAddress() && this.showLaunch(this.#launchInAddress()));
    this.#showRun();
  }

  #link(place, follow) {
    if (!this.source.has(place) || this.launches.length === 0) return placeName(place);
    const onclick = ({ currentTarget }) => {
      follow();
      currentTarget.closest("#side :is(tr, .site, .entry)")?.classList.add("picked");
    };
    return html("button", { class: "link", title: placeKey(place), onclick }, placeName(place));
  }

  // The address names the launch, as in "#launch=2", so that Back, a reload and a shared link return to it.
  #launchInAddress() {
    return this.byIndex.get(Number(location.hash.match(/^#launch=(\d+)$/)?.[1]));
  }

  #showRun() {
    const { report, launches } = this;
    const findings = report.findings.length;
    fill("status", report.status, findings > 0 && ` · ${counted(findings, "finding")}`);
    byId("status").className = `badge ${report.status !== "ok" ? "error" : findings > 0 ? "warning" : "ok"}`;
    fill("product", productText(report.product));
    byId("product").classList.toggle("estimated", report.product?.timing === "estimated");
    byId("product").title = report.product?.timing_note ?? "";
    fill(
      "findings",
      Boolean(report.program_exit) && html("p", {}, `The program returned ${report.program_exit}.`),
      findingsPanel(report.findings, this.link, (place) => this.source.textAt(place)),
    );
    const card = byId("findings-card");
    card.hidden = byId("status").disabled = findings === 0 && report.status === "ok";
    if (launches.length === 0) {
      card.className = "card";
      byId("launch-view").before(card);
    }
    byId("launch-view").hidden = launches.length === 0;
    byId("launch").hidden = launches.length < 2;
    fill("launch", options(launches.map((each) => `launch ${each.index}: ${each.kernel}, ${each.isCutOff ? "cut off" : counted(each.cycles, "cycle")}`)));
    if (launches.length < this.launchCount) {
      const text = `${whole(this.launchCount - report.launches.length)} more are left out; --trace-launch N adds one`;
      byId("launch").append(html("option", { disabled: "" }, text));
    }
    if (launches.length === 0) return;
    const firstWith = (severity) => this.byIndex.get(report.findings.find((finding) => finding.severity === severity && finding.launch !== null)?.launch);
    const drawn = launches.filter((launch) => launch.chunks.length > 0);
    this.showLaunch(this.#launchInAddress() ?? firstWith("error") ?? launches.find((launch) => launch.isCutOff) ??
      firstWith("warning") ?? slowestLaunch(drawn.length > 0 ? drawn : launches));
    const sections = new Sections();
    byId("status").addEventListener("click", () => sections.show(card));
  }

  showLaunch(launch) {
    const { link, recording } = this;
    this.launch = launch;
    if (this.launches.length > 1) history.replaceState(null, "", `#launch=${launch.index}`);
    document.title = `${launch.kernel} · aicsim`;
    byId("launch").value = this.launches.indexOf(launch);
    fill("kernel", launch.kernel);
    const figure = (value, unit) => html("span", { class: "figure" }, html("b", {}, value), ` ${unit}`);
    fill("figures", !launch.isCutOff && [
      figure(whole(launch.cycles), "cycles"), figure(launch.task_us.toFixed(2), "µs"),
      launch.cold_us > 0 && faint(`${microseconds(launch.cold_us)} of it only on a first launch`),
      faint(`${counted(launch.blocks, "block")} on ${counted(launch.cores.length, "core")}, ${counted(launch.instructions, "instruction")}`),
    ]);
    fill("verdict", launch.verdict?.text ?? (!launch.finished && "This launch did not finish. What it did until then is shown."));
    fill("advice", launch.advice ? advicePanel(launch, link) : faint(this.#whyNoAdvice()));
    fill("path", pathPanel(launch, link, RunPage.PATH_LINES_SHOWN));
    fill("calls", callsPanel(launch, link, (place) => this.source.textAt(place), RunPage.CALLS_SHOWN));
    fill("functions", functionsPanel(launch, link, (place) => this.source.textAt(place), RunPage.CALLS_SHOWN));
    fill("warps", warpsPanel(launch, link, (place) => this.source.textAt(place), RunPage.CALLS_SHOWN));
    fill("pipes", pipesPanel([launch]));
    fill("links", linksPanel(launch, this.report.product?.clock_mhz));
    fill("stalls", stallsPanel(launch.stalls, link));
    fill("buffers", buffersPanel(launch.buffers, recording.capacities, link, (place) => this.goTo(place)));
    fill("roofline", rooflinePanel(launch));
    this.source.show(launch, this.#remarksOn(launch));
    this.#showTimeline(launch);
    this.pickSlice(null);
  }

  #whyNoAdvice() {
    const { findings, launches } = this.report;
    if (findings.some((finding) => finding.severity === "error")) return "A launch with an error gets no advice, nor do later ones. Fix the error first.";
    return launches.some((launch) => launch.advice) ? "No edits were tried on this launch." : "Run with --advise to see what each change would save.";
  }

  // A finding or an edit has its text at its first line, and a pointer to that at each of its other lines.
  #remarksOn(launch) {
    const ofFinding = ({ sites, severity, kind, message }) =>
      sites.map((site, index) => ({
        ...site, kind: severity, text: index === 0 ? message : `${site.note || "Also involved"} (${kind} at ${placeName(sites[0])})`,
      }));
    const ofAdvice = (advice) =>
      advice.lines.map((place, index) => ({
        ...place, kind: "advice",
        text: index === 0 ? `${savingText(advice, launch)}: ${advice.message}` : `Part of the edit at ${placeName(advice)}`,
      }));
    const findings = this.report.findings.filter((finding) => (finding.launch ?? launch.index) === launch.index);
    return [...findings.flatMap(ofFinding), ...(launch.advice ?? []).flatMap(ofAdvice)];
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
    this.search = new SliceSearch(lanes, this.recording.shapes);
    this.timeline.show(this.search);
    const first = Math.max(0, [...critical.values()].indexOf(Math.max(...critical.values())));
    this.timeline.scrollToCore(this.cores[first]);
  }

  #followTimeline() {
    const { from, to } = this.timeline;
    fill("range", `cycles ${whole(from)} to ${whole(to)}`);
    byId("core").value = this.cores.indexOf(this.timeline.coreInView);
    this.overview.draw();
  }

  // A second click on the selected slice, as in a double click, leaves the selection and its line's highlight alone.
  #pickInTimeline(slice) {
    const { picked } = this.timeline;
    if (!slice || slice.lane !== picked?.lane || slice.index !== picked.index) this.pickSlice(slice);
  }

  // Selects a slice (an instruction or a stall) of the timeline, and marks its line in the source.
  pickSlice(slice) {
    this.request = null;
    byId("side").querySelector(".picked")?.classList.remove("picked");
    this.timeline.highlight(null);
    this.timeline.pick(slice);
    this.source.pick(slice && this.search.shapeOf(slice));
    const link = (place, target) => this.#link(place, () => (target ? this.#show(place, target) : this.goTo(place)));
    fill("selection", slice ? this.#describe(slice, link) : html("span", { class: "faint" }, "Click a slice to see its line, or a line to see its slices."));
  }

  // Selects a source line, and shows the slice that `wanted` describes (see slice_search.js). The same request again
  // shows the lane's next slice of that kind.
  pickLine(place, wanted = { takesCalls: true }) {
    const request = JSON.stringify([placeKey(place), wanted]);
    const { picked } = this.timeline;
    this.#show(place, picked && request === this.request ? this.search.nextLike(picked) : this.search.find(place, wanted));
    this.request = request;
  }

  goTo(place, wanted = {}) {
    const launch = this.byIndex.get(wanted.launch) ?? this.launch;
    if (launch !== this.launch) this.showLaunch(launch);
    this.pickLine(place, wanted);
    byId("source").scrollIntoView({ block: "nearest" }); // for a small window, in which the page scrolls
  }

  #show(place, slice) {
    this.pickSlice(slice);
    this.source.pick(place);
    if (!slice) return fill("selection", html("span", { class: "faint" }, `The timeline has no slice for this at ${placeName(place)}.`));
    this.timeline.highlight(placeKey(place));
    this.timeline.reveal(slice);
  }

  // `link(place, slice)` makes the element for a line, which leads to that slice.
  #describe(slice, link) {
    const { lane, index } = slice;
    const shape = this.search.shapeOf(slice);
    const [from, to] = [lane.from[index], lane.to[index]];
    const isStall = shape.kind === "stall";
    const other = isStall && this.timeline.lanes.get(lane.reference[index]);
    const operands = shape.kind === "instruction" && this.recording.operands[lane.reference[index]];
    return [
      html("b", {}, swatch(colourOf(shape.state), shape.name)), " at ", link(shape, slice),
      `: ${counted(to - from, "cycle")} from ${whole(from)} on ${lane.core} ${lane.pipe}`,
      lane.latency[index] > 0 && `, then ${whole(lane.latency[index])} in flight`,
      isStall && [shape.waited_for ? ", waiting for " : "; ", awaitedText(shape.waited_for, link, this.search.releaserOf(slice))],
      other && other.core !== lane.core && ` on ${other.core}`,
      this.search.isCritical(slice) && html("b", {}, " · critical"),
      operands && html("span", { class: "faint" }, ` · ${operands}`),
    ];
  }

  #showTip(slice, { clientX, clientY }) {
    const tip = byId("tip");
    tip.hidden = !slice;
    if (!slice) return;
    fill("tip", this.#describe(slice, placeName), html("pre", {}, this.source.textAt(this.search.shapeOf(slice))));
    tip.style.left = "0";
    tip.style.left = `${clamp(clientX + 12, 0, document.documentElement.clientWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${clientY + 18}px`;
  }
}

const page = new RunPage(JSON.parse(byId("data").textContent));
byId("data").remove(); // The element's JSON text is large, and has been parsed by now.

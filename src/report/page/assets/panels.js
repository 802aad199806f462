// Builds the elements for a report's lists, such as its stalls and findings. The parameter `link(place, wanted)` makes
// the element for a place in the source. `wanted` says which of the line's slices it leads to: see slice_search.js.
"use strict";

function awaitedText(awaited, link, wanted) {
  return awaited ? [awaited.pipe, awaited.file && [" at ", link(awaited, wanted)]] : "nothing came";
}

function pipesPanel(launches) {
  const hasPath = launches.some((launch) => launch.critical_pipes);
  const all = sumOf(launches, (launch) => launch.cycles);
  const row = ({ name, cycles, busy, stalled, causes, onPath }) => [
    html("span", { class: "label" }, name), percent(busy, cycles), percent(stalled, cycles),
    stackedBar([["busy", busy], ...causes], cycles, "whole"), hasPath && percent(onPath, all),
  ];
  const panel = table(["", "#busy", "#stalled", "", hasPath ? "#on path" : ""], pipeTotals(launches).map(row));
  panel.rows[0].cells[3].style.width = "45%";
  const cores = launches.flatMap((launch) => launch.cores);
  const countOf = (some) => sumOf(some, (core) => core.count ?? 1); // In a sum of launches, one core stands for many.
  const idle = countOf(cores.filter((core) => core.idle));
  return [panel, idle > 0 && faint(`Left out as idle: ${whole(idle)} of the ${whole(countOf(cores))} cores.`)];
}

const gigabytesPerSecond = (bytes, cycles, clockMhz) => (((bytes / cycles) * clockMhz) / 1000).toFixed(1);

function linksPanel({ traffic, cycles }, clockMhz) {
  const moved = traffic ? traffic.gm_read_bytes + traffic.gm_written_bytes : 0;
  if (moved === 0 || cycles === 0) return null;
  const row = (name, bytes, peak, busy = 0) => [
    name, whole(bytes), gigabytesPerSecond(bytes, cycles, clockMhz),
    peak > 0 && percent(bytes / cycles, peak), peak > 0 && percent(Math.min(busy, cycles), cycles),
  ];
  return table(["link", "#bytes", "#GB/s", "#of peak", "#busy"], [
    row("cores to L2", moved, traffic.peaks.l2_bytes_per_cycle, traffic.l2_busy_cycles),
    row("L2 to HBM", traffic.l2_missed_bytes, traffic.peaks.gm_bytes_per_cycle, traffic.gm_busy_cycles),
  ]);
}

function pathPanel(launch, link, most) {
  const steps = launch.critical_path ?? [];
  if (steps.length === 0) return faint("None was recorded.");
  const row = (step) => [
    percent(step.cycles, launch.cycles), whole(step.cycles), whole(step.latency), step.pipe,
    link(step, { pipe: step.pipe, prefers: "path" }),
  ];
  const rest = sumOf(steps.slice(most), (step) => step.cycles);
  return [
    table(["#share", "#cycles", "#latency", "pipe", "line"], steps.slice(0, most).map(row)),
    rest > 0 && faint(`${percent(rest, launch.cycles)} more on ${counted(steps.length - most, "other line")}.`),
    launch.unvalidated?.length > 0 && faint(` Unvalidated: ${
      launch.unvalidated.map((part) => `${part.cause} ${percent(part.cycles, launch.cycles)}`).join(", ")}.`),
  ];
}

function callsPanel(launch, link, textAt, most) {
  const row = (call) => [
    percent(call.cycles, launch.cycles), whole(call.cycles),
    [link(call, { prefers: "path", takesCalls: true }), " ", html("code", {}, textAt(call))],
  ];
  return launch.critical_calls && [
    html("h3", {}, "By calling line"), table(["#share", "#cycles", "line"], launch.critical_calls.slice(0, most).map(row)),
  ];
}

const FUNCTION_BOUNDS = ["issue", "dependence", "ub", "overhead"];

// A register call has no slice of its own, so its link leads only to its line.
function functionsPanel({ vector_functions: lines }, link, textAt, most) {
  if (!lines) return null;
  const sumBy = (bound) => sumOf(lines, (line) => line.cycles[bound]);
  const all = sumOf(FUNCTION_BOUNDS, sumBy);
  const row = (line) => [
    ...FUNCTION_BOUNDS.map((bound) => html(bound === line.bound ? "b" : "span", {}, percent(line.cycles[bound], all))),
    [link(line, {}), " ", html("code", {}, textAt(line))],
  ];
  const totals = [...FUNCTION_BOUNDS.map((bound) => percent(sumBy(bound), all)), "all lines"];
  return [
    html("h3", {}, "What bounds the vector functions"),
    table(["#issue", "#dependence", "#UB", "#overhead", "line"], [...lines.slice(0, most).map(row), totals]),
  ];
}

// The lines whose accesses take the most turns of the data cache and of UB's banks come first.
function warpsPanel({ simt_lines: lines }, link, textAt, most) {
  if (!lines) return null;
  const turns = (line) => line.sectors + line.requests - line.gm_requests + line.bank_conflicts;
  const mean = (sum, count) => (count > 0 ? (sum / count).toFixed(1) : "-");
  const row = (line) => [
    line.kind, whole(line.requests), mean(line.active_lanes, line.requests), mean(line.sectors, line.gm_requests),
    line.requests > line.gm_requests ? whole(line.bank_conflicts) : "-",
    [link(line, {}), " ", html("code", {}, textAt(line))],
  ];
  const costliest = [...lines].sort((one, other) => turns(other) - turns(one)).slice(0, most);
  return [
    html("h3", {}, "SIMT accesses"),
    table(["kind", "#requests", "#active lanes", "#sectors per request", "#bank conflicts", "line"], costliest.map(row)),
  ];
}

function stallsPanel(stalls, link) {
  if (stalls.length === 0) return faint("No stalls.");
  const critical = (stall) => {
    if (!stall.waited_for) return html("span", { class: "badge" }, "never ended");
    return stall.critical_cycles > 0 ? html("b", {}, whole(stall.critical_cycles)) : html("span", { class: "faint" }, "hidden");
  };
  const row = (stall) => [
    critical(stall), whole(stall.cycles), whole(stall.count),
    [
      stateLabel(stall.cause), ` on ${stall.pipe} at `, link(stall, { stall }),
      html("div", { class: "faint" }, stall.waited_for && "waited for ", awaitedText(stall.waited_for, link, { releaserOf: stall })),
    ],
  ];
  return [
    table(["#critical", "#cycles", "#count", "stall"], mostCriticalFirst(stalls).map(row)),
    faint("Critical is the part of a stall that the critical path goes through. Cycles are summed over cores."),
  ];
}

// Returns text such as "Saves about 120 cycles (3.0%)".
function savingText({ basis, saves_cycles: saves }, launch) {
  if (basis === "unknown") return "Saving not known";
  if (saves <= 0) return "Saves no time in this launch";
  const hedge = { estimate: "about ", upper_bound: "at most " }[basis] ?? "";
  return `Saves ${hedge}${counted(saves, "cycle")} (${percent(saves, launch.cycles)})`;
}

function advicePanel(launch, link) {
  if (!launch.advice) return faint("Run with --advise to see what each change would save.");
  const listed = (items, show) => items.map((item, index) => [index > 0 && ", ", show(item)]);
  const links = (places, wanted) => listed(places.filter((place) => place.file), (place) => link(place, wanted));
  const entry = (advice) =>
    html(
      "div", { class: "entry" },
      html("b", {}, savingText(advice, launch)), " ", links(advice.lines ?? [advice]), html("div", {}, advice.message),
      advice.held_by?.length > 0 && html("div", { class: "faint" }, "Held back by ", links(advice.held_by)),
    );
  const needed = (sync) => html("div", { class: "entry" }, link(sync), " ", sync.message);
  const floor = launch.overlap_floor;
  return [
    launch.advice.map(entry),
    faint(launch.advice.length > 0 ? "Each saving is for that edit alone, and holds for this run's shapes." : "No change that was tried saves time."),
    floor && html("p", {}, `Perfect overlap would still take ${counted(floor.cycles, "cycle")}, for which ${floor.limit} is busy.`),
    launch.untried?.length > 0 && faint("Not tried: ", listed(launch.untried, (edit) => [edit.kind, edit.file && [" at ", link(edit)]]), "."),
    launch.needed_sync?.length > 0 &&
      html("details", {}, html("summary", { class: "faint" }, "Synchronisation that this run needs"), launch.needed_sync.map(needed)),
  ];
}

function findingsPanel(findings, link, textAt) {
  if (findings.length === 0) return faint("None.");
  // A calling line that comes again, as in recursion, is shown once.
  const callers = (place) => [...new Map((place.callers ?? []).map((caller) => [`${caller.file}:${caller.line}`, caller])).values()];
  const wantedAt = ({ core, pipe }, launch) => ({ core, pipe, launch, prefers: "fault" });
  const site = (place, launch) =>
    html(
      "div", { class: "site" }, place.file && link(place, wantedAt(place, launch)), " ",
      html("span", { class: "faint" }, [place.core, place.pipe, place.note].filter(Boolean).join(" · ")),
      textAt(place) !== "" && html("pre", {}, textAt(place)),
      callers(place).map((caller) =>
        html("div", { class: "caller" }, html("span", { class: "faint" }, "called from "), link(caller, { ...wantedAt(place, launch), takesCalls: true }))),
    );
  return findings.map(({ severity, kind, launch, count, message, fix, sites }) =>
    html(
      "div", { class: "entry" },
      html("span", { class: `badge ${severity}` }, `${severity}: ${kind}`), " ",
      html("span", { class: "faint" }, launch !== null && `launch ${launch} `, count > 1 && `met ${whole(count)} times`),
      html(message.includes("\n") ? "pre" : "p", {}, message),
      sites.map((place) => site(place, launch)),
      fix !== "" && html("p", {}, html("b", {}, "Fix: "), fix),
    ),
  );
}

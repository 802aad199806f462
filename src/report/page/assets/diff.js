// The page of `aicsim diff`, which shows an old and a new run side by side. Each figure of its data is a pair
// {old, new}, in which a side that lacks the figure is null.
"use strict";

const TOTALS = {
  cycles: ["cycles", whole],
  time_us: ["time", microseconds],
  instructions: ["instructions", whole],
  bursts: ["bursts", whole],
  padding_share: ["padding", (share) => percent(share, 1)],
  barrier_cycles: ["barrier cycles on the critical path", whole],
};

const signed = (amount, text) =>
  amount !== 0 && html("span", { class: amount > 0 ? "slower" : "faster" }, amount > 0 ? "+" : "−", text);
const change = (before, after) => signed(after - before, whole(Math.abs(after - before)));
const growth = (before, after) => before > 0 && after !== null && signed(after - before, percent(Math.abs(after - before), before));
const orDash = (value, format) => (value === null || value === undefined ? "–" : format(value));

function gatePanel({ passed, max_slowdown: limit, launches_checked: checked, failures }) {
  return [
    html("span", { class: `badge ${passed ? "ok" : "error"}` }, passed ? "passed" : "failed"),
    ` with a limit of ${limit}%. Launches checked: ${whole(checked)}.`,
    failures.length > 0 && html("div", { class: "scrolls" }, failures.map((failure) => html("p", {}, failure))),
  ];
}

function runCard(title, run) {
  if (run === null) return html("section", { class: "card" }, html("h2", {}, title), faint("These results lack this point."));
  return html(
    "section", { class: "card" },
    html("div", { class: "bar-row" }, html("h2", {}, `${title}: ${run.target}`), html("span", { class: `badge ${run.status}` }, run.status)),
    faint(run.product), run.reason !== null && html("p", {}, run.reason),
  );
}

function totalsTable(totals) {
  const row = ([key, pair]) => {
    const [label, format] = TOTALS[key];
    return [label, orDash(pair.old, format), orDash(pair.new, format), key !== "padding_share" && growth(pair.old, pair.new)];
  };
  return table(["", "#old", "#new", "#change"], Object.entries(totals).map(row));
}

function pipesTable(pipes) {
  const cells = (pair) => [whole(pair.old), whole(pair.new), change(pair.old, pair.new)];
  return table(
    ["", "#old path", "#new path", "#change", "#old busy", "#new busy", "#change"],
    pipes.map((each) => [each.pipe, ...cells(each.path_cycles), ...cells(each.busy_cycles)]),
  );
}

function launchesTable(launches) {
  const row = ({ old: was, new: now }) => [
    orDash(now?.index, String), (now ?? was).kernel, orDash(was?.cycles, whole), orDash(now?.cycles, whole),
    was === null ? "added" : now === null ? "removed" : growth(was.cycles, now.cycles),
  ];
  return table(["#launch", "kernel", "#old", "#new", "#change"], launches.map(row));
}

function linesTable(lines) {
  const cells = (line) => (line === null ? ["", "", ""] : [placeName(line), line.text, whole(line.path_cycles)]);
  const changeIn = (pair, key) => change(pair.old?.[key] ?? 0, pair.new?.[key] ?? 0);
  const panel = table(
    ["old", "", "#cycles", "new", "", "#cycles", "#change", "#stalls"],
    lines.map((pair) => [...cells(pair.old), ...cells(pair.new), changeIn(pair, "path_cycles"), changeIn(pair, "stalled_cycles")]),
  );
  lines.forEach((pair, index) => {
    const differs = pair.old?.text && pair.new?.text && pair.old.text !== pair.new.text;
    for (const column of [1, 4]) panel.rows[index + 1].cells[column].className = differs ? "code edited" : "code";
  });
  return panel;
}

function showRun(run) {
  fill("runs", runCard("Old", run.old), runCard("New", run.new));
  byId("notes").hidden = run.notes.length === 0;
  fill("notes", run.notes.map((note) => html("p", { class: "caveat" }, `Note: ${note}`)));
  byId("figures").hidden = run.launches.length === 0;
  byId("launch-card").hidden = run.launches.length < 2;
  fill("totals", totalsTable(run.totals));
  fill("pipes", pipesTable(run.pipes));
  fill("launches", launchesTable(run.launches));
  fill("lines", linesTable(run.lines));
}

function showDiff({ gate, runs }) {
  const growthOf = ({ totals: { cycles } }) => (cycles ? (cycles.new - cycles.old) / (cycles.old || 1) : 0);
  const choice = (run) => (growthOf(run) === 0 ? run.label : `${run.label} (${growthOf(run) > 0 ? "+" : ""}${percent(growthOf(run), 1)})`);
  runs.sort((a, b) => Math.abs(growthOf(b)) - Math.abs(growthOf(a)));
  byId("gate").hidden = gate === null;
  if (gate !== null) fill("gate", gatePanel(gate));
  byId("choice").hidden = runs.length === 1;
  fill("run", options(runs.map(choice)));
  byId("run").addEventListener("change", (event) => showRun(runs[event.target.value]));
  showRun(runs[0]);
}

showDiff(JSON.parse(byId("data").textContent));

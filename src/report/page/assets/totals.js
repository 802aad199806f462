// Adds up the figures of a report's launches.
"use strict";

// Pipes are listed in the order in which data flows: in through MTE2, and out through MTE3.
const PIPE_ORDER = ["SCALAR", "MTE2", "MTE1", "CUBE", "FIXP", "VECTOR", "MTE3"];

// Returns, for each pipe that did anything, its cycles summed over all cores, and how many of those were busy or were
// stalled by each cause.
function pipeTotals(launches) {
  const totals = new Map(PIPE_ORDER.map((pipe) => [pipe, { pipe, cycles: 0, busy: 0, stalled: 0, causes: new Map() }]));
  for (const launch of launches) {
    for (const core of launch.cores) {
      for (const [pipe, usage] of Object.entries(core.pipes)) {
        const total = totals.get(pipe);
        total.cycles += core.cycles;
        total.busy += usage.busy;
        total.stalled += usage.stalled;
      }
    }
    for (const stall of launch.stalls) addTo(totals.get(stall.pipe).causes, stall.cause, stall.cycles);
  }
  return [...totals.values()].filter((total) => total.busy + total.stalled > 0);
}

function addTo(map, key, amount) {
  map.set(key, (map.get(key) ?? 0) + amount);
}

const totalTime = (report) => sumOf(report.launches, (launch) => launch.task_us);

const slowestLaunch = (launches) => launches.reduce((slowest, each) => (each.cycles > slowest.cycles ? each : slowest));

// Adds up the figures of a report's launches.
"use strict";

// Pipes are listed in the order in which data flows: in through MTE2, and out through MTE3.
const PIPE_ORDER = ["SCALAR", "MTE2", "MTE1", "CUBE", "FIXP", "VECTOR", "MTE3"];

const KIND_ORDER = ["cube", "vector", "coupled"];

const kindOf = ({ pipes }) => (!pipes.CUBE ? "vector" : pipes.VECTOR ? "coupled" : "cube");

// Returns a row for each pipe that did anything on each kind of core. A row has the cycles of the cores that are not
// idle, how many of those were busy or stalled, and the critical path's cycles in which the pipe works.
function pipeTotals(launches) {
  const blank = (kind, pipe) => ({ kind, pipe, cycles: 0, busy: 0, stalled: 0, onPath: 0 });
  const totals = new Map(KIND_ORDER.flatMap((kind) => PIPE_ORDER.map((pipe) => [`${kind} ${pipe}`, blank(kind, pipe)])));
  const causes = new Map(PIPE_ORDER.map((pipe) => [pipe, new Map()]));
  for (const launch of launches) {
    for (const core of launch.cores.filter((each) => !each.idle)) {
      for (const [pipe, usage] of Object.entries(core.pipes)) {
        const total = totals.get(`${kindOf(core)} ${pipe}`);
        total.cycles += core.cycles;
        total.busy += usage.busy;
        total.stalled += usage.stalled;
      }
    }
    for (const part of launch.critical_pipes ?? []) totals.get(`${part.cores} ${part.pipe}`).onPath += part.cycles;
    for (const stall of launch.stalls) addTo(causes.get(stall.pipe), stall.cause, stall.cycles);
  }
  const rows = [...totals.values()].filter((total) => total.busy + total.stalled > 0);
  const isMixed = rows.some((row) => row.kind !== rows[0].kind);
  // A report's stalls name no core, so their causes are known only for a row that has all of its pipe's stalls.
  const causesOf = ({ pipe, stalled }) =>
    sumOf([...causes.get(pipe).values()], (cycles) => cycles) === stalled ? causes.get(pipe) : new Map([["stalled", stalled]]);
  return rows.map((row) => ({ ...row, name: isMixed ? `${row.kind} ${row.pipe}` : row.pipe, causes: causesOf(row) }));
}

// Orders stalls by what they cost the run: those that never ended, and then by their critical cycles.
const mostCriticalFirst = (stalls) =>
  [...stalls].sort((a, b) => !b.waited_for - !a.waited_for || (b.critical_cycles ?? 0) - (a.critical_cycles ?? 0));

function addTo(map, key, amount) {
  map.set(key, (map.get(key) ?? 0) + amount);
}

const slowestLaunch = (launches) => launches.reduce((slowest, each) => (each.cycles > slowest.cycles ? each : slowest));

// Reads the timeline that the simulator's PageRecorder wrote. A lane is one pipe of one core, and a slice is one
// instruction, stall or piece of scalar work in a lane. A shape holds what many slices have in common: their kind,
// name, source line and calling lines. The recording is a list of entries, each with a `type`:
//
//   run     the names of cores and pipes, the capacity of each on-chip space, and the sources
//   begin   a launch starts; of a long run, only some launches are recorded
//   slices  more of the launch's slices, with the shapes and operands that are new since the last such entry
//   end     the launch's cycles by line, buffers and critical path; a crash or a timeout leaves this out
//
// Each slice is four or more consecutive numbers in `fields`: its lane (core * pipes + pipe), its shape, the gap since
// the end of that lane's previous slice, and its length. An instruction adds its latency and the index of its operands.
// A stall adds the lane that it waited for. The value -1 stands for none.
"use strict";

const OWN_FIELDS = { scalar: 0, stall: 1, instruction: 2 };
const IS_SYNCHRONISING = /_FLAG$|^BAR$|LOCK$|^CROSS_CORE|^SEND$|^RECEIVE$/;

// A binary search: returns the first index below `count` that passes the test, or else `count`. Once an index passes,
// all later ones must pass too.
function firstPassing(count, passes) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// One pipe of one core. Its slices are stored as one array for each field. They are in order of time, and never
// overlap.
class Lane {
  constructor(core, pipe, count) {
    Object.assign(this, { core, pipe, count: 0 });
    this.from = new Float64Array(count);
    this.to = new Float64Array(count);
    this.shape = new Int32Array(count);
    this.latency = new Float64Array(count);
    this.reference = new Int32Array(count); // an instruction's operands, or the lane that a stall waited for
    this.path = []; // the parts of the critical path that lie in this lane
  }

  // Puts the slices in order of time, in case they were recorded in another order.
  sort() {
    const from = this.from;
    if (from.every((start, index) => index === 0 || from[index - 1] <= start)) return;
    const order = Uint32Array.from(from.keys()).sort((a, b) => from[a] - from[b]);
    for (const column of ["from", "to", "shape", "latency", "reference"]) {
      const unsorted = this[column];
      this[column] = unsorted.map((_, index) => unsorted[order[index]]);
    }
  }

  firstEndingAfter(cycle) {
    return firstPassing(this.count, (index) => this.to[index] > cycle);
  }

  isOnPathAt(cycle) {
    return this.path[firstPassing(this.path.length, (index) => this.path[index].to > cycle)]?.from <= cycle;
  }
}

class Recording {
  constructor(entries) {
    Object.assign(this, { cores: [], pipes: [], capacities: {}, sources: new Map(), shapes: [], operands: [], launches: [] });
    for (const entry of entries) {
      if (entry.type === "run") Object.assign(this, entry, { sources: new Map([...this.sources, ...entry.sources]) });
      if (entry.type === "begin") this.launches.push({ ...entry, chunks: [], lines: [], buffers: [], path: [] });
      if (entry.type === "end") Object.assign(this.launches.at(-1), entry);
      if (entry.type === "slices") this.#addSlices(entry);
    }
  }

  #addSlices({ shapes, operands, fields }) {
    for (const shape of shapes) {
      const state = shape.kind === "stall" ? shape.name : IS_SYNCHRONISING.test(shape.name) ? "sync" : "busy";
      this.shapes.push({ ...shape, state, key: placeKey(shape), callerKeys: shape.callers.map((caller) => placeKey(caller)) });
    }
    this.operands.push(...operands);
    this.launches.at(-1).chunks.push(fields);
  }

  #forEachSlice(launch, visit) {
    const sizes = this.shapes.map((shape) => 4 + OWN_FIELDS[shape.kind]);
    for (const fields of launch.chunks) {
      for (let at = 0; at < fields.length; at += sizes[fields[at + 1]]) visit(fields, at, sizes[fields[at + 1]]);
    }
  }

  // Returns a map from lane number to Lane, for the lanes that have slices in this launch.
  lanesOf(launch) {
    const counts = new Int32Array(this.cores.length * this.pipes.length);
    this.#forEachSlice(launch, (fields, at) => ++counts[fields[at]]);
    const lanes = new Map();
    counts.forEach((count, number) => {
      const core = this.cores[Math.floor(number / this.pipes.length)];
      if (count > 0) lanes.set(number, new Lane(core, this.pipes[number % this.pipes.length], count));
    });
    this.#forEachSlice(launch, (fields, at, size) => {
      const lane = lanes.get(fields[at]);
      const index = lane.count++;
      lane.shape[index] = fields[at + 1];
      lane.from[index] = (index > 0 ? lane.to[index - 1] : 0) + fields[at + 2];
      lane.to[index] = lane.from[index] + fields[at + 3];
      if (size > 5) lane.latency[index] = fields[at + 4];
      if (size > 4) lane.reference[index] = fields[at + size - 1];
    });
    for (const lane of lanes.values()) lane.sort();
    // Each part of the critical path is three numbers: its lane, its start and its length.
    for (let at = 0; at < launch.path.length; at += 3) {
      const [number, from, length] = launch.path.slice(at, at + 3);
      lanes.get(number)?.path.push({ from, to: from + length });
    }
    return lanes;
  }
}

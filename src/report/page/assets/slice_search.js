// Finds the slice of the timeline that a click on a source line, or on a link to it, should show. A slice is
// { lane, index }. A link says which of the line's slices it means, with any of these in `wanted`:
//
//   stall       a row of the report's stalls: the slice has its pipe, its cause and the line that it waited for
//   releaserOf  such a row: the slice is the instruction that ended that stall
//   core, pipe  the slice's lane
//   takesCalls  whether slices of the functions that the line calls will do
//   prefers     "path" for the slice that has most of the critical path, or "fault" for one that a finding is about
"use strict";

class SliceSearch {
  constructor(lanes, shapes) {
    Object.assign(this, { lanes, shapes });
    this.criticalCores = new Set([...lanes.values()].filter((lane) => lane.path.length > 0).map((lane) => lane.core));
  }

  shapeOf({ lane, index }) {
    return this.shapes[lane.shape[index]];
  }

  // The path goes through a stall if it comes from the stall's releaser, and is on the stall's lane as that ends. It may
  // leave the lane in that very cycle, when the waiter's start makes room in a full queue.
  isCritical(slice) {
    const { lane, index } = slice;
    const { kind, name, waited_for: awaited } = this.shapeOf(slice);
    if (kind !== "stall") return lane.isOnPathAt(lane.from[index]);
    const end = lane.to[index];
    if (!awaited || lane.pipe === "SCALAR") return Boolean(awaited) && lane.isOnPathAt(end);
    if (!lane.isOnPathAt(end) && !lane.isOnPathAt(end - 1)) return false;
    const releaser = this.releaserOf(slice);
    if (!releaser || awaited.pipe === "SCALAR" || name === "unit_flag") return true; // released before its own end
    return releaser.lane.isOnPathAt(releaser.lane.to[releaser.index] + releaser.lane.latency[releaser.index] - 1);
  }

  // Returns null if the timeline has no such slice.
  find(place, wanted) {
    if (wanted.releaserOf) {
      const stall = this.find(wanted.releaserOf, { stall: wanted.releaserOf });
      return stall && this.releaserOf(stall);
    }
    const key = placeKey(place);
    const pipe = wanted.stall?.pipe ?? wanted.pipe;
    const fits = this.shapes.map((shape) =>
      (shape.key === key || (wanted.takesCalls && shape.callerKeys.includes(key))) && (!wanted.stall || SliceSearch.#isOf(wanted.stall, shape)));
    let best = { slice: null, rank: -1, length: 0 };
    for (const lane of this.lanes.values()) {
      if ((pipe && lane.pipe !== pipe) || (wanted.core && lane.core !== wanted.core)) continue;
      lane.shape.forEach((shape, index) => {
        if (!fits[shape]) return;
        const slice = { lane, index };
        const [rank, length] = [this.#rank(slice, wanted.prefers), lane.to[index] - lane.from[index]];
        if (rank > best.rank || (rank === best.rank && length > best.length)) best = { slice, rank, length };
      });
    }
    // An instruction that faults as it is issued never reaches its pipe, but the scalar unit has worked on it.
    const triesScalar = !best.slice && wanted.prefers === "fault" && pipe;
    return triesScalar ? this.find(place, { ...wanted, pipe: null }) : best.slice;
  }

  // Returns the lane's next slice of the same shape, and after the last one the first.
  nextLike({ lane, index }) {
    const next = lane.shape.indexOf(lane.shape[index], index + 1);
    return { lane, index: next < 0 ? lane.shape.indexOf(lane.shape[index]) : next };
  }

  // Finds the instruction that a stall waited for. The stall names a lane and a source line, and the result is the last
  // instruction from that line, in that lane, to have ended by the end of the stall. A full queue and a unit flag wait
  // only for an instruction's start.
  releaserOf({ lane, index }) {
    const { waited_for: awaited, name } = this.shapeOf({ lane, index });
    const other = awaited && this.lanes.get(lane.reference[index]);
    if (!other) return null;
    const [key, end] = [placeKey(awaited), lane.to[index]];
    const awaitsStart = name === "queue_full" || name === "unit_flag";
    for (let at = firstPassing(other.count, (each) => other.from[each] > end) - 1; at >= 0; --at) {
      const shape = this.shapes[other.shape[at]];
      const hasReleased = awaitsStart || other.to[at] + other.latency[at] <= end;
      if (shape.kind !== "stall" && shape.key === key && hasReleased) return { lane: other, index: at };
    }
    return null;
  }

  static #isOf(stall, shape) {
    const awaited = ({ waited_for: place }) => place && `${place.pipe} ${placeKey(place)}`;
    return shape.kind === "stall" && shape.name === stall.cause && awaited(shape) === awaited(stall);
  }

  // Among slices of one rank, the longest is shown.
  #rank(slice, prefers) {
    const { kind, waited_for: awaited } = this.shapeOf(slice);
    const nearness = this.isCritical(slice) ? 2 : Number(this.criticalCores.has(slice.lane.core));
    if (prefers === "path") return nearness;
    if (prefers === "fault") return kind === "stall" && !awaited ? 2 : Number(kind === "instruction");
    return 3 * ["scalar", "instruction", "stall"].indexOf(kind) + nearness;
  }
}

// The zoomable timeline. It has a lane for each pipe of each core, and a slice in the lane for each instruction or
// stall. A slice is identified by { lane, index }. Only the rows in view are drawn, on a canvas that stays in place
// while its box scrolls.
"use strict";

class Timeline {
  static GUTTER = 112;
  static AXIS = 18;
  static ROW = 19;
  static TALLEST = "31vh";
  static NARROWEST = 16; // the fewest cycles that the view can show

  // `listeners` has onPick(slice), onHover(slice, event) and onDraw(). The slice is null if there is none.
  constructor(shapes, listeners) {
    Object.assign(this, { shapes, listeners, canvas: byId("timeline"), box: byId("lanes") });
    this.#listenToPointer();
    this.#listenToKeys();
    this.box.addEventListener("scroll", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(this.box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  show(search) {
    const { lanes } = search;
    Object.assign(this, { lanes, search, held: null });
    const cores = new Map();
    for (const lane of lanes.values()) entryOf(cores, lane.core, () => []).push(lane);
    const rank = (lane) => PIPE_ORDER.indexOf(lane.pipe);
    // A row is a lane, or the name of the core whose lanes follow.
    this.rows = [...cores].flatMap(([core, own]) => [core, ...own.sort((a, b) => rank(a) - rank(b))]);
    this.end = Math.max(Timeline.NARROWEST, largestOf([...lanes.values()], (lane) => lane.to.at(-1) + lane.latency.at(-1)));
    this.start = [...lanes.values()].reduce((least, lane) => Math.min(least, lane.from[0]), this.end - Timeline.NARROWEST);
    const height = Timeline.AXIS + this.rows.length * Timeline.ROW + 2;
    byId("lanes-extent").style.height = `${height}px`;
    this.box.style.height = `min(${height}px, ${Timeline.TALLEST})`;
    this.picked = null;
    this.highlight(null);
    this.setRange(this.start, this.end);
  }

  get scale() {
    return new Scale(this.from, this.to, Timeline.GUTTER, Math.max(1, this.box.clientWidth - Timeline.GUTTER));
  }

  setRange(from, to) {
    const length = clamp(to - from, Timeline.NARROWEST, this.end - this.start);
    this.from = clamp((from + to - length) / 2, this.start, this.end - length);
    this.to = this.from + length;
    this.redraw();
  }

  // Unless told otherwise, zooms about the selected slice, so that it stays in view.
  zoom(factor, about = this.#focus()) {
    const allowed = Math.min(factor, (this.to - this.from) / Timeline.NARROWEST);
    this.setRange(about - (about - this.from) / allowed, about + (this.to - about) / allowed);
  }

  #focus() {
    const { lane, index } = this.picked ?? {};
    const [from, to] = lane ? [Math.max(this.from, lane.from[index]), Math.min(this.to, lane.to[index])] : [];
    return from < to ? (from + to) / 2 : (this.from + this.to) / 2;
  }

  // Shows the slice with as much again on each side.
  fit(slice) {
    if (!slice) return;
    const [from, to] = [slice.lane.from[slice.index], slice.lane.to[slice.index]];
    this.setRange(from - (to - from), to + (to - from));
    this.#scrollToLane(slice.lane);
  }

  pan(cycles) {
    this.setRange(this.from + cycles, this.to + cycles);
  }

  highlight(lineKey) {
    this.painter = new LanePainter(this.shapes, lineKey);
    this.redraw();
  }

  pick(slice) {
    this.picked = slice;
    if (slice) this.#hold(slice.lane.core);
    this.redraw();
  }

  scrollToCore(core) {
    this.box.scrollTop = this.rows.indexOf(core) * Timeline.ROW;
    this.#hold(core);
  }

  // The core that was last chosen, or else, once the user has scrolled, the one at the top.
  get coreInView() {
    if (this.held?.scrollTop === this.box.scrollTop) return this.held.core;
    const row = this.rows[Math.min(this.rows.length - 1, Math.round(this.box.scrollTop / Timeline.ROW) + 1)];
    return row instanceof Lane ? row.core : row;
  }

  #hold(core) {
    this.held = { core, scrollTop: this.box.scrollTop };
    this.redraw();
  }

  // Scrolls as little as it takes to see the lane's whole core, or as much of it as fits.
  #scrollToLane(lane) {
    const last = this.rows.findLast((row) => row.core === lane.core);
    for (const row of [last, lane.core, lane]) {
      const top = this.#topOf(row);
      this.box.scrollTop += Math.min(0, top - Timeline.AXIS) + Math.max(0, top + Timeline.ROW - this.box.clientHeight);
    }
    this.#hold(lane.core);
  }

  // Scrolls, pans and zooms only as far as it takes to see the slice well.
  reveal({ lane, index }) {
    // The lane that a stall waited for is shown too, if both fit.
    const releaser = this.search.releaserOf({ lane, index });
    if (releaser) this.#scrollToLane(releaser.lane);
    this.#scrollToLane(lane);
    const [from, to] = [lane.from[index], lane.to[index]];
    const length = clamp(this.to - this.from, 1.5 * (to - from), 100 * (to - from + lane.latency[index]));
    if (from >= this.from && to <= this.to && length >= this.to - this.from) return;
    this.setRange((from + to - length) / 2, (from + to + length) / 2);
  }

  // Selects the slice that is `across` slices further along the lane, or the one at the same time `down` lanes lower.
  // With nothing selected, it starts from the middle of the view.
  #step(across, down) {
    const lanes = this.rows.filter((row) => row instanceof Lane);
    if (lanes.length === 0) return;
    const { picked } = this;
    const lane = picked ? lanes[clamp(lanes.indexOf(picked.lane) + down, 0, lanes.length - 1)] : lanes.find((each) => each.core === this.coreInView);
    const index = clamp(lane === picked?.lane ? picked.index + across : lane.firstEndingAfter(this.#focus()), 0, lane.count - 1);
    this.listeners.onPick({ lane, index });
    this.#scrollToLane(lane);
    const [from, to] = [lane.from[index], lane.to[index]];
    if (to <= this.from || from >= this.to) this.pan((from + to - this.from - this.to) / 2);
  }

  // Returns the position of a slice on the canvas.
  boundsOf({ lane, index }) {
    const left = this.scale.x(lane.from[index]);
    return { left, top: this.#topOf(lane) + 1, width: this.scale.x(lane.to[index]) - left, height: Timeline.ROW - 5 };
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.rows) this.draw();
    });
  }

  draw() {
    const [width, height] = [this.box.clientWidth, this.box.clientHeight];
    this.canvas.style.height = `${height}px`;
    const context = freshContext(this.canvas, width, height);
    const first = Math.floor(this.box.scrollTop / Timeline.ROW);
    for (const row of this.rows.slice(first, first + Math.ceil(height / Timeline.ROW) + 1)) this.#drawRow(context, row);
    if (this.picked) this.#drawPick(context);
    this.#drawAxis(context);
    this.listeners.onDraw();
  }

  #topOf(row) {
    return Timeline.AXIS + this.rows.indexOf(row) * Timeline.ROW - Math.round(this.box.scrollTop);
  }

  #drawRow(context, row) {
    const { painter, scale } = this;
    const top = this.#topOf(row);
    const isLane = row instanceof Lane;
    context.fillStyle = painter.colour(isLane ? "faint" : "ink");
    context.fillText(isLane ? row.pipe : row, isLane ? 14 : 0, top + Timeline.ROW / 2 + (isLane ? -1 : 2));
    if (!isLane) return;
    context.fillStyle = painter.colour("band");
    context.fillRect(scale.left, top + 1, scale.width, Timeline.ROW - 5);
    painter.paint(context, row, scale, top + 1, Timeline.ROW - 5);
    painter.paintPath(context, row, scale, top + Timeline.ROW - 4, 3);
  }

  // Draws the selected slice's outline, a whisker for its latency, and a line from the instruction that it waited for.
  #drawPick(context) {
    const { scale, picked } = this;
    const releaser = this.search.releaserOf(picked);
    context.save();
    context.beginPath();
    context.rect(scale.left + 1, 0, scale.width - 2, this.box.clientHeight);
    context.clip();
    context.strokeStyle = this.painter.colour("accent");
    context.lineWidth = 2;
    context.beginPath();
    for (const slice of releaser ? [picked, releaser] : [picked]) {
      const { left, top, width, height } = this.boundsOf(slice);
      context.rect(left - 1, top - 1, width + 2, height + 2);
      context.moveTo(left + width, top + height / 2);
      context.lineTo(scale.x(slice.lane.to[slice.index] + slice.lane.latency[slice.index]), top + height / 2);
    }
    const own = this.boundsOf(picked);
    if (releaser) context.lineTo(own.left + own.width, own.top + own.height / 2);
    context.stroke();
    context.restore();
  }

  #drawAxis(context) {
    const { painter, scale } = this;
    context.fillStyle = painter.colour("card");
    context.fillRect(0, 0, scale.left + scale.width, Timeline.AXIS);
    context.fillStyle = painter.colour("faint");
    context.fillText("cycle", 0, Timeline.AXIS / 2);
    const step = roundStep(Math.max(1, 90 * scale.cyclesPerPixel));
    for (let cycle = Math.ceil(scale.from / step) * step; cycle < scale.to; cycle += step) {
      context.fillRect(Math.round(scale.x(cycle)), 4, 1, Timeline.AXIS - 4);
      context.fillText(whole(cycle), scale.x(cycle) + 4, Timeline.AXIS / 2);
    }
  }

  // Returns the slice under the pointer, or within three pixels of it. The later of two such slices wins.
  #sliceAt({ offsetX, offsetY }) {
    const lane = this.rows[Math.floor((offsetY - Timeline.AXIS + this.box.scrollTop) / Timeline.ROW)];
    if (!(lane instanceof Lane) || offsetX < Timeline.GUTTER || offsetY < Timeline.AXIS) return null;
    const cycle = this.scale.cycle(offsetX);
    const reach = 3 * this.scale.cyclesPerPixel;
    const next = lane.firstEndingAfter(cycle);
    const index = [next, next - 1].find((each) => lane.from[each] - reach <= cycle && cycle <= lane.to[each] + reach);
    return index === undefined ? null : { lane, index };
  }

  #listenToPointer() {
    const on = (type, listener) => this.canvas.addEventListener(type, listener, { passive: false });
    let drag = null;
    on("pointerdown", (event) => {
      drag = { x: event.clientX, y: event.clientY, from: this.from, scrollTop: this.box.scrollTop, hasMoved: false };
      this.canvas.setPointerCapture(event.pointerId);
    });
    on("pointermove", (event) => {
      this.listeners.onHover(drag ? null : this.#sliceAt(event), event);
      if (!drag) return;
      drag.hasMoved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > 4;
      if (!drag.hasMoved) return;
      this.pan(drag.from - this.from - (event.clientX - drag.x) * this.scale.cyclesPerPixel);
      this.box.scrollTop = drag.scrollTop - (event.clientY - drag.y);
    });
    on("pointerup", (event) => {
      if (drag && !drag.hasMoved) this.listeners.onPick(this.#sliceAt(event));
      drag = null;
    });
    on("pointercancel", () => (drag = null));
    on("pointerleave", (event) => this.listeners.onHover(null, event));
    on("dblclick", (event) => this.fit(this.#sliceAt(event)));
    on("wheel", (event) => {
      if (event.offsetX < Timeline.GUTTER) return; // Over the lanes' names, the wheel scrolls and does not zoom.
      event.preventDefault();
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX * this.scale.cyclesPerPixel);
      else this.zoom(2 ** (-event.deltaY / 240), this.scale.cycle(event.offsetX));
    });
  }

  #listenToKeys() {
    const actions = {
      w: () => this.zoom(1.5),
      s: () => this.zoom(1 / 1.5),
      a: () => this.pan((this.from - this.to) / 8),
      d: () => this.pan((this.to - this.from) / 8),
      f: () => this.fit(this.picked),
      escape: () => this.listeners.onPick(null),
    };
    // The letters work wherever the focus is. In a list they would otherwise choose an entry.
    onKeys(document, actions, () => this.rows);
    onKeys(this.canvas, {
      arrowleft: () => this.#step(-1, 0),
      arrowright: () => this.#step(1, 0),
      arrowup: () => this.#step(0, -1),
      arrowdown: () => this.#step(0, 1),
    });
    byId("zoom-in").addEventListener("click", () => this.zoom(2));
    byId("zoom-out").addEventListener("click", () => this.zoom(1 / 2));
    byId("zoom-all").addEventListener("click", () => this.setRange(this.start, this.end));
  }
}

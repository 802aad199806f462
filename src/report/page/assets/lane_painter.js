// Draws the timeline's lanes on a canvas. A lane is one pipe of one core, and a slice is one instruction or stall in
// it. Where slices are narrower than a pixel, each column of pixels shows the share of each state (busy, or a cause of
// stalls), stacked. The shares come from running totals, so a frame costs the same however long the run is.
"use strict";

// Resizes a canvas for the screen's density, which also clears it.
function freshContext(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  context.textBaseline = "middle";
  return context;
}

// Maps a range of cycles to a range of pixels, and back.
class Scale {
  constructor(from, to, left, width) {
    Object.assign(this, { from, to, left, width, cyclesPerPixel: (to - from) / width });
  }

  x(cycle) {
    return this.left + (clamp(cycle, this.from, this.to) - this.from) / this.cyclesPerPixel;
  }

  cycle(x) {
    return this.from + (x - this.left) * this.cyclesPerPixel;
  }
}

// Gives the cycles that a lane has spent in each category of slice, up to any time.
class RunningTotals {
  static STRIDE = 16; // slices between stored totals

  constructor(lane, categoryOfShape, categories) {
    Object.assign(this, { lane, categoryOfShape, categories });
    this.stored = new Float64Array((Math.floor(lane.count / RunningTotals.STRIDE) + 1) * categories);
    const totals = new Float64Array(categories);
    for (let index = 0; index <= lane.count; ++index) {
      if (index % RunningTotals.STRIDE === 0) this.stored.set(totals, (index / RunningTotals.STRIDE) * categories);
      if (index < lane.count) totals[categoryOfShape[lane.shape[index]]] += lane.to[index] - lane.from[index];
    }
  }

  read(cycle, totals) {
    const { lane, categoryOfShape, categories } = this;
    const block = Math.floor(lane.firstEndingAfter(cycle) / RunningTotals.STRIDE);
    for (let category = 0; category < categories; ++category) totals[category] = this.stored[block * categories + category];
    for (let index = block * RunningTotals.STRIDE; index < lane.count && lane.from[index] < cycle; ++index) {
      totals[categoryOfShape[lane.shape[index]]] += Math.min(cycle, lane.to[index]) - lane.from[index];
    }
  }
}

class LanePainter {
  static DIMMED = 0.25;
  // If slices are narrower than this on average, they are no longer drawn one by one.
  static PIXELS_PER_SLICE = 3;
  static LABELLED_WIDTH = 30;

  // If `lineKey` names a source line, only its slices and those of what it calls stay bright.
  constructor(shapes, lineKey = null) {
    this.shapes = shapes;
    this.states = [...new Set(["busy", "sync", ...shapes.map((shape) => shape.state)])];
    // Each state gives two categories. The bright categories are numbered first, and then the dimmed ones.
    const isDimmed = (shape) => lineKey !== null && shape.key !== lineKey && !shape.callerKeys.includes(lineKey);
    this.categoryOfShape = shapes.map((shape) => this.states.indexOf(shape.state) + (isDimmed(shape) ? this.states.length : 0));
    this.categories = 2 * this.states.length;
    this.totals = new Map();
    this.style = getComputedStyle(document.documentElement);
  }

  colour(name) {
    return this.style.getPropertyValue(`--${name}`) || "#808080";
  }

  paint(context, lane, scale, top, height) {
    const first = lane.firstEndingAfter(scale.from);
    const end = firstPassing(lane.count, (index) => lane.from[index] >= scale.to);
    if ((end - first) * LanePainter.PIXELS_PER_SLICE > scale.width) this.paintShares(context, [lane], scale, top, height);
    else this.#paintSlices(context, lane, first, end, scale, top, height);
  }

  // Paints each state's share, averaged over `lanes`. It sets pixels directly, because filling thousands of thin
  // rectangles is much slower.
  paintShares(context, lanes, scale, top, height) {
    const { categories } = this;
    const totalsOf = (lane) => entryOf(this.totals, lane, () => new RunningTotals(lane, this.categoryOfShape, categories));
    const running = lanes.map(totalsOf);
    const image = new ImageData(Math.ceil(scale.width), height);
    const pixels = new Uint32Array(image.data.buffer);
    const palette = this.#palette();
    const [own, before, after] = [0, 1, 2].map(() => new Float64Array(categories));
    const rowsPerCycle = height / (scale.cyclesPerPixel * lanes.length);
    for (let column = -1; column < image.width; ++column) {
      before.set(after);
      after.fill(0);
      for (const totals of running) {
        totals.read(scale.cycle(scale.left + column + 1), own);
        for (let category = 0; category < categories; ++category) after[category] += own[category];
      }
      let [row, filled] = [0, 0];
      for (let category = 0; column >= 0 && category < categories; ++category) {
        filled += (after[category] - before[category]) * rowsPerCycle;
        // Work that is too brief to fill half a row of pixels still gets one row.
        for (; row < height && filled > (row === 0 ? 1e-6 : row + 0.5); ++row) {
          pixels[(height - 1 - row) * image.width + column] = palette[category];
        }
      }
    }
    const strip = new OffscreenCanvas(image.width, height);
    strip.getContext("2d").putImageData(image, 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(strip, scale.left, top);
  }

  // Returns each category's colour as an RGBA pixel. The stylesheet must write the colours as #rrggbb.
  #palette() {
    const bytesOf = (state, opacity) => [...this.colour(state).match(/\w\w/g).map((digits) => parseInt(digits, 16)), 255 * opacity];
    const bytes = [1, LanePainter.DIMMED].flatMap((opacity) => this.states.flatMap((state) => bytesOf(state, opacity)));
    return new Uint32Array(Uint8Array.from(bytes).buffer);
  }

  paintPath(context, lane, scale, top, height) {
    context.fillStyle = this.colour("path");
    const steps = lane.path;
    const firstAfter = (cycle) => firstPassing(steps.length, (index) => steps[index].to > cycle);
    for (let index = firstAfter(scale.from); index < steps.length && steps[index].from < scale.to; ) {
      const left = scale.x(steps[index].from);
      const right = Math.max(scale.x(steps[index].to), left + 1);
      context.fillRect(left, top, right - left, height);
      index = Math.max(index + 1, firstAfter(scale.cycle(right)));
    }
  }

  #paintSlices(context, lane, first, end, scale, top, height) {
    const paths = Array.from({ length: this.categories }, () => new Path2D());
    const labels = [];
    for (let index = first; index < end; ++index) {
      const left = scale.x(lane.from[index]);
      const width = scale.x(lane.to[index]) - left;
      const category = this.categoryOfShape[lane.shape[index]];
      paths[category].rect(left, top, width > 3 ? width - 0.7 : Math.max(width, 0.5), height);
      if (width > LanePainter.LABELLED_WIDTH && category < this.states.length) labels.push([index, left, width]);
    }
    this.#fillCategories(context, paths);
    context.fillStyle = "#11161f";
    for (const [index, left, width] of labels) {
      const { name, line } = this.shapes[lane.shape[index]];
      const label = [line > 0 ? `${name} :${line}` : name, name].find((text) => context.measureText(text).width < width - 6);
      if (label) context.fillText(label, left + 3, top + height / 2 + 0.5);
    }
  }

  #fillCategories(context, paths) {
    paths.forEach((path, category) => {
      context.globalAlpha = category < this.states.length ? 1 : LanePainter.DIMMED;
      context.fillStyle = this.colour(this.states[category % this.states.length]);
      context.fill(path);
    });
    context.globalAlpha = 1;
  }
}

// Draws the whole launch in one thin bar, averaged over all pipes and cores. A frame marks the range that the timeline
// shows, and dragging the frame moves that range.
"use strict";

class Overview {
  constructor(timeline) {
    Object.assign(this, { timeline, canvas: byId("overview"), backdrop: document.createElement("canvas") });
    const follow = (event) => {
      if (event.buttons === 1) timeline.pan(this.scale.cycle(event.offsetX) - (timeline.from + timeline.to) / 2);
    };
    this.canvas.addEventListener("pointermove", follow);
    this.canvas.addEventListener("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      follow(event);
    });
  }

  get scale() {
    const { start, end, scale } = this.timeline;
    return new Scale(start, end, scale.left, scale.width);
  }

  draw() {
    const { timeline, scale } = this;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { painter, lanes } = timeline;
    const look = `${width} ${painter.colour("card")}`;
    if (this.drawn?.lanes !== lanes || this.drawn.look !== look) {
      this.drawn = { lanes, look };
      new LanePainter(timeline.shapes).paintShares(freshContext(this.backdrop, width, height), [...lanes.values()], scale, 0, height);
    }
    const context = freshContext(this.canvas, width, height);
    context.fillStyle = painter.colour("faint");
    context.fillText("all cores", 0, height / 2);
    context.drawImage(this.backdrop, 0, 0, width, height);
    const [left, right] = [scale.x(timeline.from), scale.x(timeline.to)];
    context.fillStyle = painter.colour("card");
    context.globalAlpha = 0.6;
    context.fillRect(scale.left, 0, left - scale.left, height);
    context.fillRect(right, 0, width - right, height);
    context.globalAlpha = 1;
    context.strokeStyle = painter.colour("accent");
    context.strokeRect(left, 0.5, Math.max(1, right - left), height - 1);
    const { picked } = timeline;
    context.fillStyle = painter.colour("accent");
    if (picked) context.fillRect(scale.x(picked.lane.from[picked.index]) - 1, 0, 2, height);
  }
}

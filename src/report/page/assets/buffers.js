// Draws each on-chip memory, such as UB, to scale, with the buffers that a block allocated in it.
"use strict";

const BUFFER_ROW = 22;

const bytesText = (bytes) => (bytes < 1024 ? `${bytes} B` : `${Number((bytes / 1024).toFixed(1))} KiB`);

// Counts the bytes that lie in at least one of the buffers. The buffers must be in order of address.
function bytesCovered(buffers) {
  let [covered, end] = [0, 0];
  for (const { offset, bytes } of buffers) {
    covered += Math.max(0, offset + bytes - Math.max(offset, end));
    end = Math.max(end, offset + bytes);
  }
  return covered;
}

// Buffers that share bytes, as those of a TBufPool do, go in separate rows.
function spaceMap(buffers, capacity, colourAt, goTo) {
  const rowEnds = [];
  const box = (buffer) => {
    const free = rowEnds.findIndex((end) => end <= buffer.offset);
    const row = free < 0 ? rowEnds.length : free;
    rowEnds[row] = buffer.offset + buffer.bytes;
    const share = (bytes) => `${(100 * bytes) / capacity}%`;
    return html("button", {
      style: `top: ${row * BUFFER_ROW + 1}px; left: ${share(buffer.offset)}; width: ${share(buffer.bytes)}; background: ${colourAt(buffer)}`,
      title: `${buffer.label}: ${whole(buffer.bytes)} bytes at 0x${buffer.offset.toString(16)}, ${placeName(buffer)}`,
      onclick: () => goTo(buffer),
    }, buffer.bytes > capacity / 16 && bytesText(buffer.bytes));
  };
  const boxes = buffers.map(box);
  return html("div", { class: "scrolls" }, html("div", { class: "memory", style: `height: ${rowEnds.length * BUFFER_ROW}px` }, boxes));
}

function buffersPanel(buffers, capacities, link, goTo) {
  if (buffers.length === 0) return faint("The kernel declares no buffers.");
  return Object.entries(capacities).map(([space, capacity]) => {
    const own = buffers.filter((buffer) => buffer.space === space).sort((a, b) => a.offset - b.offset);
    if (own.length === 0) return null;
    const byLine = new Map();
    for (const buffer of own) entryOf(byLine, placeKey(buffer), () => []).push(buffer);
    const keys = [...byLine.keys()];
    const colourAt = (buffer) => seriesColour(keys.indexOf(placeKey(buffer)));
    const row = (group) => [
      swatch(colourAt(group[0]), group[0].label), link(group[0]), `0x${group[0].offset.toString(16)}`,
      whole(group.length), whole(bytesCovered(group)),
    ];
    const used = bytesCovered(own);
    const end = largestOf(own, (buffer) => buffer.offset + buffer.bytes);
    return [
      html("h3", {}, `${space} `, html("span", { class: "faint" }, `${bytesText(used)} of ${bytesText(capacity)}, ${percent(used, capacity)}`)),
      spaceMap(own, capacity, colourAt, goTo),
      end < capacity / 2 && [faint(`The first ${bytesText(end)}, enlarged:`), spaceMap(own, end, colourAt, goTo)],
      table(["buffer", "line", "#first at", "#count", "#bytes"], [...byLine.values()].map(row)),
    ];
  });
}

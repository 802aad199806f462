// Draws the roofline plot: operations per cycle against operations per byte of GM traffic, under the product's peak
// rates.
"use strict";

function rooflinePanel(launch) {
  const { traffic } = launch;
  if (!traffic || launch.cycles === 0) return faint("No traffic was recorded.");
  const bytes = traffic.gm_read_bytes + traffic.gm_written_bytes;
  const links = [
    { name: "GM", peak: traffic.peaks.gm_bytes_per_cycle, dashes: "" },
    { name: "L2", peak: traffic.peaks.l2_bytes_per_cycle, dashes: "4 4" },
  ].filter((link) => link.peak > 0);
  const units = [
    { name: "vector", ops: traffic.vector_ops, peak: traffic.peaks.vector_ops_per_cycle, colour: seriesColour(0) },
    { name: "cube", ops: traffic.cube_ops, peak: traffic.peaks.cube_ops_per_cycle, colour: seriesColour(1) },
  ]
    .filter((unit) => unit.ops > 0 && unit.peak > 0)
    .map((unit) => ({ ...unit, intensity: unit.ops / bytes, rate: unit.ops / launch.cycles }));
  const moved = html(
    "p", {},
    `${bytesText(traffic.gm_read_bytes)} read and ${bytesText(traffic.gm_written_bytes)} written: ${compact(bytes / launch.cycles)} bytes a cycle`,
    links.map((link) => `, ${percent(bytes / launch.cycles, link.peak)} of ${link.name}'s peak`), ".",
  );
  if (units.length === 0 || bytes === 0) return [moved, faint("A roofline needs both arithmetic and GM traffic.")];

  const across = units.flatMap((unit) => [unit.intensity, ...links.map((link) => unit.peak / link.peak)]);
  const up = units.flatMap((unit) => [unit.rate, unit.peak]);
  const xAxis = logAxis(Math.min(...across) / 3, Math.max(...across) * 3);
  const yAxis = logAxis(Math.min(...up) / 2, Math.max(...up) * 1.2);
  const plot = new Plot(xAxis, "operations per byte of GM", yAxis, "operations per cycle");
  for (const unit of units) {
    if (links.length === 0) plot.line([[xAxis.least, unit.peak], [xAxis.most, unit.peak]], unit.colour);
    for (const link of links) {
      const start = Math.max(xAxis.least, yAxis.least / link.peak);
      const roof = [[start, start * link.peak], [unit.peak / link.peak, unit.peak], [xAxis.most, unit.peak]];
      plot.line(roof, unit.colour, { "stroke-dasharray": link.dashes });
    }
    plot.dot([unit.intensity, unit.rate], unit.colour, `${unit.name}: ${compact(unit.rate)} a cycle`, { r: 6 });
  }
  const describe = (unit) =>
    html("p", {}, swatch(unit.colour, unit.name), `: ${compact(unit.intensity)} operations a byte, ${percent(unit.rate, unit.peak)} of its peak.`);
  return [plot.node, units.map(describe), moved, faint("Dots are this launch. The solid slope is GM's bandwidth, and a dashed one L2's.")];
}

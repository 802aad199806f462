// Builds the elements for a report's lists, such as its stalls and findings. The parameter `link` is a function that
// makes the element for a place in the source.
"use strict";

const awaitedText = (awaited, link) => (awaited ? [awaited.pipe, awaited.file && [" at ", link(awaited)]] : "nothing came");

function pipesPanel(launches) {
  const row = ({ pipe, cycles, busy, stalled, causes }) => [
    pipe, percent(busy, cycles), percent(stalled, cycles), stackedBar([["busy", busy], ...causes], cycles, "whole"),
  ];
  const panel = table(["", "#busy", "#stalled", ""], pipeTotals(launches).map(row));
  panel.rows[0].cells[3].style.width = "55%";
  return panel;
}

function pathPanel(launch, link, most) {
  const steps = launch.critical_path ?? [];
  if (steps.length === 0) return faint("None was recorded.");
  const row = (step) => [percent(step.cycles, launch.cycles), whole(step.cycles), whole(step.latency), step.pipe, link(step)];
  const rest = sumOf(steps.slice(most), (step) => step.cycles);
  return [
    table(["#share", "#cycles", "#in latency", "pipe", "line"], steps.slice(0, most).map(row)),
    rest > 0 && faint(`${percent(rest, launch.cycles)} more on ${counted(steps.length - most, "other line")}.`),
    launch.unvalidated?.length > 0 && faint(` Unvalidated: ${
      launch.unvalidated.map((part) => `${part.cause} ${percent(part.cycles, launch.cycles)}`).join(", ")}.`),
  ];
}

function stallsPanel(stalls, link) {
  if (stalls.length === 0) return faint("No stalls.");
  const row = (stall) => [
    whole(stall.cycles),
    stall.critical_cycles === 0 ? html("span", { class: "faint" }, "hidden") : stall.critical_cycles && whole(stall.critical_cycles),
    whole(stall.count), stateLabel(stall.cause), stall.pipe, link(stall), awaitedText(stall.waited_for, link),
  ];
  return table(["#cycles", "#on path", "#count", "cause", "pipe", "line", "waited for"], stalls.map(row));
}

function advicePanel(launch, link) {
  if (!launch.advice) return faint("Run with --advise to see what each change would save.");
  const entry = (advice) =>
    html(
      "div", { class: "entry" },
      advice.saves_cycles > 0 && html("b", {}, `Saves ${counted(advice.saves_cycles, "cycle")} (${percent(advice.saves_cycles, launch.cycles)}) `),
      advice.file && link(advice), html("div", {}, advice.message),
    );
  const needed = (sync) => html("div", { class: "entry" }, link(sync), " ", sync.message);
  return [
    launch.advice.map(entry),
    faint(launch.advice.length > 0 ? "Each saving is for that edit alone, and holds for this run's shapes." : "No change that was tried saves time."),
    launch.needed_sync?.length > 0 &&
      html("details", {}, html("summary", { class: "faint" }, "Synchronisation that this run needs"), launch.needed_sync.map(needed)),
  ];
}

function findingsPanel(findings, link, textAt) {
  if (findings.length === 0) return faint("None.");
  // A calling line that comes again, as in recursion, is shown once.
  const callers = (place) => [...new Map((place.callers ?? []).map((caller) => [`${caller.file}:${caller.line}`, caller])).values()];
  const site = (place) =>
    html(
      "div", {}, place.file && link(place), " ",
      html("span", { class: "faint" }, [place.core, place.pipe, place.note].filter(Boolean).join(" · ")),
      textAt(place) !== "" && html("pre", {}, textAt(place)),
      callers(place).map((caller) => html("div", { class: "caller" }, html("span", { class: "faint" }, "called from "), link(caller))),
    );
  return findings.map(({ severity, kind, launch, count, message, fix, sites }) =>
    html(
      "div", { class: "entry" },
      html("span", { class: `badge ${severity}` }, `${severity}: ${kind}`), " ",
      html("span", { class: "faint" }, launch !== null && `launch ${launch} `, count > 1 && `met ${whole(count)} times`),
      html(message.includes("\n") ? "pre" : "p", {}, message),
      sites.map(site),
      fix !== "" && html("p", {}, html("b", {}, "Fix: "), fix),
    ),
  );
}

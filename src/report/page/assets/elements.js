// Helpers that build DOM elements and format figures. Text only ever becomes text nodes, so no text of the user's is
// parsed as markup.
"use strict";

const byId = (id) => document.getElementById(id);

// Sets a node's attributes and appends its children. An attribute such as "onclick" adds a listener. Children may be
// nested lists; null and false are left out.
function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false) node.append(child);
  }
  return node;
}

const html = (tag, attributes = {}, ...children) => populate(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(id, ...children) {
  byId(id).replaceChildren();
  populate(byId(id), {}, children);
}

// Runs `actions[key]`, in place of what the browser would do, when a key is pressed. Keys are named in lower case.
function onKeys(target, actions, isActive = () => true) {
  target.addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || !isActive()) return;
    event.preventDefault();
    action();
  });
}

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const whole = (number) => WHOLE.format(number);
const compact = (number) => COMPACT.format(number);
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (part, total) => `${(total > 0 ? (100 * part) / total : 0).toFixed(1)}%`;
const microseconds = (time) => `${time.toFixed(2)} µs`;

const sumOf = (items, value) => items.reduce((sum, item) => sum + value(item), 0);
const largestOf = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

function entryOf(map, key, create) {
  if (!map.has(key)) map.set(key, create());
  return map.get(key);
}

// A place is anything with a `file` and a `line`.
const placeKey = (place) => `${place.file}:${place.line}`;
const baseName = (file) => file.slice(file.lastIndexOf("/") + 1);
const placeName = (place) => (place.file ? `${baseName(place.file)}:${place.line}` : "start-up");

const productText = (product) =>
  product ? `${product.name} (${product.soc}, ${product.clock_mhz} MHz), ${product.timing} timing` : "";

// The stylesheet has a colour for each state of a pipe: "busy", "sync" and each cause of stalls.
const colourOf = (state) => `var(--${state}, gray)`;
const SERIES_COLOURS = ["#4c8be6", "#f0803c", "#2fb5a3", "#e5484d", "#a464dc", "#d9a520", "#e57fb8", "#8795a9"];
const seriesColour = (index) => SERIES_COLOURS[index % SERIES_COLOURS.length];

const faint = (...text) => html("p", { class: "faint" }, text);
const swatch = (colour, text) =>
  html("span", { class: "label" }, html("span", { class: "swatch", style: `background: ${colour}` }), text);
const stateLabel = (state) => swatch(colourOf(state), state);

// Draws a bar with one coloured piece for each [state, cycles] in `parts`.
function stackedBar(parts, total, kind = "") {
  const piece = ([state, cycles]) =>
    html("span", {
      style: `width: ${percent(cycles, total)}; background: ${colourOf(state)}`,
      title: `${state}: ${counted(cycles, "cycle")}`,
    });
  return html("div", { class: `stack ${kind}` }, parts.map(piece));
}

// Builds a table. A heading that starts with "#" marks a column of numbers, and the "#" is not shown.
function table(headings, rows) {
  const align = (column) => ({ class: headings[column].startsWith("#") ? "number" : "" });
  return html(
    "table", {},
    html("tr", {}, headings.map((heading, column) => html("th", align(column), heading.replace(/^#/, "")))),
    rows.map((cells) => html("tr", {}, cells.map((cell, column) => html("td", align(column), cell)))),
  );
}

const options = (labels) => labels.map((label, index) => html("option", { value: index }, label));

// Draws points of { term, place, cluster, isChosen, hub }, each with its name. `hub` is the position of its chosen term.

import { h, fill, svg } from "../lib/dom.js";
import { href } from "../lib/router.js";
import { nameOf } from "../lib/words.js";
import { pageOf } from "../parts/terms.js";

const COLOURS = ["#2f9e6b", "#3b82d6", "#e8912d", "#b45bcf", "#dc5560", "#1fa9b5", "#a39a1f", "#7a6ff0", "#a8704a", "#e070ac"];
const OTHER = "#8b948f";
const LONGEST_NAME = 28;
const LEAST_HEIGHT = 480;
// The plot grows until names cover no more than this share of it.
const fullness = (width) => (width < 600 ? 0.5 : 0.33);
const ROUNDS = 300;

const shortened = (name) => (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name);

function scale(values, size, margin) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => size * (margin + (1 - 2 * margin) * (most > least ? (value - least) / (most - least) : 0.5));
}

/** For each point, a box that holds its dot and its name. */
function boxesOf(points) {
  const pen = document.createElement("canvas").getContext("2d");
  return points.map((point) => {
    const name = shortened(nameOf(point.term));
    pen.font = `${point.isChosen ? "650 15px" : "12px"} Inter, sans-serif`;
    return { ...point, name, width: pen.measureText(name).width + (point.isChosen ? 34 : 24), height: point.isChosen ? 26 : 18 };
  });
}

/** A chosen term hardly gives way, so it stays among its neighbours. */
function nudge(box, x, y) {
  const share = box.isChosen ? 0.05 : 1;
  Object.assign(box, { x: box.x + x * share, y: box.y + y * share });
}

/** t-SNE packs neighbours too tightly to be read, so boxes that overlap push each other apart. */
function spread(boxes, width, height) {
  const [across, down] = [width, height].map((size, axis) => scale(boxes.map(({ place }) => place[axis]), size, axis ? 0.1 : 0.16));
  const within = (centre, size, room) => Math.min(Math.max(centre, size / 2 + 8), room - size / 2 - 8);
  boxes.forEach((box) => Object.assign(box, { x: across(box.place[0]), y: down(box.place[1]) }));
  for (let round = 0, isCrowded = true; isCrowded && round < ROUNDS; round++) {
    isCrowded = false;
    for (const [at, one] of boxes.entries()) {
      for (const other of boxes.slice(at + 1)) {
        const [wide, high] = [(one.width + other.width) / 2, (one.height + other.height) / 2];
        const [dx, dy] = [(one.x - other.x) / wide, (one.y - other.y) / high || 0.01];
        const depth = 1 - Math.max(Math.abs(dx), Math.abs(dy));
        if (depth < 0.01) continue;
        const push = (0.4 * depth + 0.01) / Math.hypot(dx, dy);
        nudge(one, dx * wide * push, dy * high * push);
        nudge(other, -dx * wide * push, -dy * high * push);
        isCrowded = true;
      }
    }
    boxes.forEach((box) => Object.assign(box, { x: within(box.x, box.width, width), y: within(box.y, box.height, height) }));
  }
}

const radiusOf = (box) => (box.isChosen ? 8 : 4.5);
const dotOf = (box) => box.x - box.width / 2 + 4 + radiusOf(box);

function spoke(box, boxes) {
  const hub = boxes[box.hub];
  return hub && svg("line", { x1: dotOf(hub), y1: hub.y, x2: dotOf(box), y2: box.y });
}

function mark(box, colour) {
  const { term, y, name, isChosen, cluster } = box;
  const target = term.type === "uri" ? pageOf(term) : href("explore/search", { text: term.value });
  return svg(
    isChosen ? "a.point.chosen" : "a.point",
    { href: target, "data-cluster": cluster },
    svg("title", `${nameOf(term)}, cluster ${cluster}`),
    svg("circle", { cx: dotOf(box), cy: y, r: radiusOf(box), fill: colour }),
    svg("text", { x: dotOf(box) + radiusOf(box) + 5, y }, name),
  );
}

export function plot(points, signal) {
  const clusters = [...Map.groupBy(points, (point) => point.cluster)].sort(([, a], [, b]) => b.length - a.length);
  const colours = new Map(clusters.map(([cluster], at) => [cluster, COLOURS[at] ?? OTHER]));
  const canvas = h("div.plot");
  const boxes = boxesOf(points);
  const area = boxes.reduce((sum, box) => sum + box.width * box.height, 0);
  function draw() {
    const width = canvas.clientWidth;
    if (!width || canvas.firstChild?.clientWidth === width) return;
    const height = Math.round(Math.max(LEAST_HEIGHT, area / fullness(width) / width));
    spread(boxes, width, height);
    const marks = boxes.map((box) => mark(box, colours.get(box.cluster)));
    fill(canvas, svg("svg", { width, height, role: "group", "aria-label": "Map of the chosen terms" }, boxes.map((box) => spoke(box, boxes)), marks));
  }
  // Drawing changes the height, which an observer may not do in its own turn.
  const observer = new ResizeObserver(() => requestAnimationFrame(draw));
  observer.observe(canvas);
  signal.addEventListener("abort", () => observer.disconnect());
  const focusOn = (cluster) => {
    canvas.querySelectorAll(".point").forEach((point) => point.classList.toggle("faded", cluster != null && point.dataset.cluster !== cluster));
  };
  const key = ([cluster, members]) =>
    h(
      "li",
      { onmouseenter: () => focusOn(cluster), onmouseleave: () => focusOn(null) },
      h("span.dot", { style: { background: colours.get(cluster) } }),
      `Cluster ${cluster}`,
      h("span.muted", shortened(nameOf(members[0].term))),
    );
  return [canvas, h("ul.legend", clusters.map(key))];
}

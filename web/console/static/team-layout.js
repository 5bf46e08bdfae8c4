// Places a team's nodes in a given width, and routes links so that none passes behind a node.

import { customer } from "./team-links.js";

const height = 68;
const margin = 14;
const [up, down, left, right] = [[0, -1], [0, 1], [-1, 0], [1, 0]];

// A node is its centre, its size, and the side by which links leave it; with no side, the one that faces the other node.
const node = (id, x, y, w, side) => ({ id, x, y, w, h: height, side });

function snake(ids, width, y) {
  const gap = 44;
  const w = Math.min(176, (width - 2 * margin - gap) / 2);
  const columns = Math.min(ids.length, Math.floor((width - 2 * margin + gap) / (w + gap) + 0.01));
  return ids.map((id, i) => {
    const row = Math.floor(i / columns);
    const column = row % 2 ? columns - 1 - (i % columns) : i % columns;
    return node(id, width / 2 + (column - (columns - 1) / 2) * (w + gap), y + row * (height + gap), w);
  });
}

function row(ids, width, y) {
  const pitch = Math.min(200, (width - margin) / ids.length);
  return ids.map((id, i) => node(id, width / 2 + (i - (ids.length - 1) / 2) * pitch, y + 24, Math.min(176, pitch - 18), up));
}

// Links run in the aisle between two columns. A ring goes down the right one and up the left.
function columns(ids, width, y, ring) {
  const w = Math.min(208, width * 0.34);
  const offset = Math.min(width / 2 - margin - w / 2, 250);
  const rows = Math.ceil(ids.length / 2);
  return ids.map((id, i) => {
    const onLeft = ring ? i >= rows : i % 2 === 0;
    const level = ring ? Math.min(i, ids.length - 1 - i) : Math.floor(i / 2);
    return { ...node(id, width / 2 + (onLeft ? -offset : offset), y + level * (height + (ring ? 32 : 18)), w, onLeft ? right : left), ring };
  });
}

// Returns the nodes by ID, the customer's among them. The first of ids is the one that messages reach.
export function place(shape, ids, links, width) {
  const source = { id: customer, x: width / 2, y: margin + 15, w: 104, h: 30, side: down };
  const y = source.y + 84;
  let nodes;
  if (shape === "chain") {
    nodes = snake(ids, width, y);
    source.x = nodes[0]?.x ?? source.x;
  } else {
    const top = shape === "fan" || !ids.length ? [] : [node(ids[0], width / 2, y, 176, down)];
    const rest = ids.slice(top.length);
    const below = top.length ? y + height + 64 : y;
    const among = links.some(({ from, to }) => rest.includes(from) && rest.includes(to));
    nodes = [...top, ...(!among && rest.length * 140 <= width ? row(rest, width, below) : columns(rest, width, below, shape === "ring"))];
  }
  return new Map([source, ...nodes].map((placed) => [placed.id, placed]));
}

export const heightOf = (nodes) => Math.max(...[...nodes.values()].map(({ y, h }) => y + h / 2)) + margin;

function sideOf(at, other) {
  if (at.side && !(other.id === customer && at.side === down) && !(at.ring && at.x === other.x)) return at.side;
  if (at.y === other.y) return at.x < other.x ? right : left;
  return at.y < other.y ? down : up;
}

// Spreads the links on one side of a node along it, in the order that keeps them from crossing there.
function spread(ends, aisle) {
  const order = ({ at, other, side }) => (side[0] ? Math.atan2(other.y - at.y, Math.abs(other.x - at.x)) * 1000 - (other.x === at.x ? other.y : 0) : Math.sign(other.x - at.x) * (2000 - Math.abs(other.y - at.y)) + other.x - at.x);
  // Of a pair's two links, each keeps to its right.
  const lane = ({ side, leaves }) => (leaves ? 1 : -1) * (side[0] - side[1]);
  ends.sort((a, b) => order(a) - order(b) || lane(a) - lane(b));
  ends.forEach((end, i) => {
    const { at, side } = end;
    const room = side[0] ? at.h - 24 : Math.min(at.w - 24, aisle - 44);
    const shift = (i - (ends.length - 1) / 2) * Math.min(26, room / ends.length);
    end.point = side[0] ? [at.x + (side[0] * at.w) / 2, at.y + shift] : [at.x + shift, at.y + (side[1] * at.h) / 2];
  });
}

const moved = ([x, y], [dx, dy], by) => [x + dx * by, y + dy * by];

// Gives each link a curve, an arrowhead, and a place for its label.
export function route(links, nodes) {
  const endOf = (at, other, leaves) => ({ at, other, leaves, side: sideOf(at, other) });
  const pairs = links.map(({ from, to }) => [endOf(nodes.get(from), nodes.get(to), true), endOf(nodes.get(to), nodes.get(from), false)]);
  const aisle = 2 * Math.min(...[...nodes.values()].filter(({ side }) => side?.[0]).map(({ x, w }) => Math.abs(x - nodes.get(customer).x) - w / 2));
  Map.groupBy(pairs.flat(), ({ at, side }) => `${at.id} ${side}`).forEach((ends) => spread(ends, aisle));

  return pairs.map(([start, end], i) => {
    const [a, tip] = [start.point, end.point];
    const d = moved(tip, end.side, 8);
    const [across, along] = [Math.abs(a[0] - d[0]), Math.abs(a[1] - d[1])];
    const pull = ({ side }) => {
      if (start.side === end.side) return Math.min(aisle * 0.55, 30 + along / 4);
      return (side[0] ? across : along) * (start.side[0] === -end.side[0] ? 0.5 : 0.7);
    };
    const [b, c] = [moved(a, start.side, pull(start)), moved(d, end.side, pull(end))];
    const t = end.at.side === down ? 0.42 : 0.72; // away from the lead, where links crowd
    const label = [0, 1].map((k) => (1 - t) ** 3 * a[k] + 3 * (1 - t) ** 2 * t * b[k] + 3 * (1 - t) * t ** 2 * c[k] + t ** 3 * d[k]);
    const wing = (by) => moved(moved(tip, end.side, 10), [end.side[1], end.side[0]], by);
    return { ...links[i], curve: `M${a}C${b} ${c} ${d}`, head: `M${tip}L${wing(5)} ${wing(-5)}Z`, label };
  });
}

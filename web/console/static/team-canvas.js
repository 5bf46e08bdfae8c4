// Draws a team, and turns taps, keys and drags on it into calls.

import { svg } from "./team-dom.js";
import { heightOf, place, route } from "./team-layout.js";
import { customer } from "./team-links.js";

const canvas = document.getElementById("canvas");
const brief = new Intl.NumberFormat("en", { notation: "compact" });
const crowd = 12; // links; past it, the implied ones show only where they tell something

// A finger on a handle draws, and anywhere else scrolls the page.
canvas.addEventListener("touchmove", (event) => event.target.closest(".handle") && event.preventDefault(), { passive: false });

function drawLink(link, { selected, editLink }, busiest) {
  const words = [link.when && "if", link.count && brief.format(link.count)].filter(Boolean).join(" · ");
  const [x, y] = link.label;
  const w = 12 + words.length * 6.5;
  const editable = editLink && link.from !== customer;
  const emphasis = selected && link.from !== customer && (link.from === selected ? "near" : "far");
  const classes = ["link", link.type, (link.own || link.count) && "used", editable && "editable", emphasis];
  const shared = { class: classes.filter(Boolean).join(" "), "data-link": `${link.from} ${link.to}`, click: editable && (() => editLink(link)) };
  return {
    line: svg("g", shared, svg("title", {}, link.when), svg("path", { class: "reach", d: link.curve }),
      svg("path", { class: "line", d: link.curve, "stroke-width": 1.5 + (2.5 * (link.count ?? 0)) / busiest }), svg("path", { class: "head", d: link.head })),
    label: words && svg("g", shared, svg("title", {}, link.when), svg("rect", { x: x - w / 2, y: y - 9, width: w, height: 18, rx: 9 }), svg("text", { x, y: y + 4 }, words)),
  };
}

function drag(event, from, connect) {
  const handle = event.currentTarget;
  const band = canvas.appendChild(svg("path", { class: "band" }));
  const over = ({ clientX, clientY }) => document.elementFromPoint(clientX, clientY)?.closest(".node[data-id]");
  const listening = new AbortController();
  const on = (name, listener) => handle.addEventListener(name, listener, { signal: listening.signal });
  const mark = (target) => canvas.querySelectorAll(".node").forEach((node) => node.classList.toggle("target", node === target && node.dataset.id !== from.id));
  const end = () => {
    listening.abort();
    band.remove();
    mark(null);
  };
  event.preventDefault();
  handle.setPointerCapture(event.pointerId);
  on("pointermove", (move) => {
    const box = canvas.getBoundingClientRect();
    band.setAttribute("d", `M${from.x + from.w / 2 - 4},${from.y - from.h / 2 + 4}L${move.clientX - box.left},${move.clientY - box.top}`);
    mark(over(move));
  });
  on("pointercancel", end);
  on("pointerup", (release) => {
    const to = over(release)?.dataset.id;
    end();
    if (to) connect({ from: from.id, to: to === from.id ? undefined : to });
  });
}

function drawNode(node, { describe, selected, select, editLink }) {
  const { id, w, h } = node;
  const frame = { transform: `translate(${node.x - w / 2} ${node.y - h / 2})` };
  if (id === customer) return svg("g", { class: "source", ...frame }, svg("rect", { width: w, height: h, rx: h / 2 }), svg("text", { x: w / 2, y: 19.5 }, "Customer"));
  const { name, lines, lead, nested, down } = describe(id);
  const text = (words, y, kind) => svg("text", { x: 11, y, class: kind, "data-room": w - 22 }, words);
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    select(id);
  };
  return svg(
    "g",
    {
      class: ["node", lead && "lead", down && "down"].filter(Boolean).join(" "), ...frame, "data-id": id, "data-key": `node ${id}`,
      tabindex: 0, role: "button", "aria-pressed": String(id === selected), "aria-label": [name, ...lines].join(", "), keydown,
      click: ({ target }) => target.closest(".handle") || select(id),
    },
    svg("title", {}, name),
    nested && svg("rect", { x: 4, y: 4, width: w, height: h, rx: 10 }),
    svg("rect", { width: w, height: h, rx: 10 }),
    text(name, 22, "name"),
    lines.map((line, i) => text(line, 40 + 16 * i)),
    editLink && svg("g", { class: "handle", transform: `translate(${w - 4} 4)`, pointerdown: (event) => drag(event, node, editLink) },
      svg("title", {}, "Drag to another member to draw an edge"), svg("circle", { r: 20, class: "reach" }), svg("circle", { r: 9 }), svg("path", { d: "M-4 0h8M0-4v8" })),
  );
}

// Cuts texts to their room. All are measured before any is changed, since each measuring after a change lays out the page.
function shorten(texts) {
  const long = texts.map((text) => ({ text, share: text.dataset.room / text.getComputedTextLength() })).filter(({ share }) => share < 1);
  for (const { text, share } of long) {
    const letters = [...text.textContent.replace(/…$/, "")];
    text.textContent = `${letters.slice(0, Math.max(0, Math.floor(letters.length * share) - 1)).join("").trimEnd()}…`;
  }
  if (long.length) shorten(long.map(({ text }) => text).filter(({ textContent }) => textContent !== "…"));
}

// The scene has shape, ids, links and selected; describe(id), select(id), and editLink(link) if edges may be drawn.
// Returns whether links were left out to keep it readable.
export function draw(scene) {
  const width = canvas.clientWidth;
  const nodes = place(scene.shape, scene.ids, scene.links, width);
  const entries = (scene.shape === "fan" ? scene.ids : scene.ids.slice(0, 1)).map((to) => ({ from: customer, to, type: "step" }));
  const telling = (link) => link.own || link.count || link.type === "step" || link.from === (scene.selected ?? scene.ids[0]);
  const shown = scene.links.length > crowd ? scene.links.filter(telling) : scene.links;
  const busiest = Math.max(1, ...shown.map((link) => link.count ?? 0));
  const links = route([...entries, ...shown], nodes).map((link) => drawLink(link, scene, busiest));

  canvas.setAttribute("height", heightOf(nodes));
  canvas.replaceChildren(...links.map(({ line }) => line), ...[...nodes.values()].map((node) => drawNode(node, scene)), ...links.map(({ label }) => label).filter(Boolean));
  shorten([...canvas.querySelectorAll("[data-room]")]);
  return shown.length < scene.links.length;
}

// Shows the draft: as a graph, and as lists that can do all that the graph can.

import { draw } from "./team-canvas.js";
import { editAgent, editEdge } from "./team-dialogs.js";
import { button, count, html, keepingFocus } from "./team-dom.js";
import { admin, draft, form, itemOf, joins, links, move, nameOf, remove, sharedKnowledge } from "./team-draft.js";

const byId = (id) => document.getElementById(id);
const typeNames = { auto: "Auto", handoff: "Handoff", delegate: "Delegate" };
const canLink = () => admin && draft.strategy.edges && draft.members.length > 1;
let selected;

function select(id) {
  selected = id === selected ? undefined : id;
  show();
  if (selected) byId("reach").scrollIntoView({ block: "nearest" });
}

const toolsOf = (id) => [itemOf(id).document.tools ?? []].flat();
const knowledgeOf = (id) => [...new Set([itemOf(id).document.knowledge ?? [], sharedKnowledge()].flat())];

function describe(id) {
  const item = itemOf(id);
  const nested = item.kind === "teams";
  const lead = draft.strategy.shape === "hub" && id === draft.lead;
  const trouble = (item.problems && "Can’t run") || (item.switch && "Switched off");
  const what = nested ? `Team of ${item.members?.length ?? 0}` : (item.document.model ?? "");
  const reach = [...toolsOf(id), ...knowledgeOf(id)].join(", ") || (item.unread ? "" : "No tools");
  return { name: item.name, lead, nested, down: trouble, lines: [trouble || (lead ? `Lead · ${what}` : what), nested ? item.strategy : reach] };
}

function showReach(all) {
  if (!selected) return byId("reach").replaceChildren();
  const item = itemOf(selected);
  const fact = (term, values) => [html("dt", {}, term), html("dd", {}, values.join(", ") || "None")];
  const targets = all.filter(({ from }) => from === selected).map((link) => nameOf(link.to) + (link.count ? ` (${link.count.toLocaleString()})` : ""));
  const own = item.kind === "teams" ? fact("Members", item.members ?? []) : [...fact("Tools", toolsOf(selected)), ...fact("Knowledge", knowledgeOf(selected))];
  const open = html("a", { class: "button small", href: `/console/${item.kind}/${encodeURIComponent(item.id)}` }, "Open");
  const edit = admin && item.kind === "agents" ? button("Edit agent", () => editAgent(item.id), { id: "edit-agent", "data-key": "edit" }) : open;
  const connect = canLink() && button("Draw an edge", () => editEdge({ from: item.id }), { id: "connect", "data-key": "connect" });
  byId("reach").replaceChildren(
    html("div", { class: "heading" }, html("h2", {}, item.name), html("div", { class: "row" }, connect, !item.unread && edit)),
    html("dl", { class: "facts" },
      item.purpose && fact("Purpose", [item.purpose]), fact("Passes work to", targets), !item.unread && own,
      item.document.context === "summary" && fact("Sees", ["A teammate’s brief, and not the customer’s words"])),
  );
}

function memberRow(id, at) {
  const tool = (sign, verb, act, idle) =>
    button(sign, act, { class: "button small plain sign", "aria-label": `${verb} ${nameOf(id)}`, title: verb, "data-key": `${verb} ${id}`, "aria-disabled": idle && "true" });
  return html("li", {},
    button(nameOf(id), () => select(id), { class: "pick clipped", "data-key": `member ${id}`, "aria-pressed": String(id === selected) }),
    admin && [tool("↑", "Move up", () => move(id, -1), at === 0), tool("↓", "Move down", () => move(id, 1), at === draft.members.length - 1), tool("×", "Remove", () => remove(id))]);
}

function edgeRow(edge, all) {
  const link = all.find(joins(edge));
  const facts = [link ? typeNames[link.type] : "No effect in this strategy", edge.when && `if ${edge.when}`, link?.count && count(link.count, "time")];
  const words = [`${nameOf(edge.from)} → ${nameOf(edge.to)}`, html("span", { class: "hint" }, facts.filter(Boolean).join(" · "))];
  return html("li", {}, admin ? button(words, () => editEdge(edge), { class: "pick", "data-key": `edge ${edge.from} ${edge.to}` }) : html("p", { class: "pick" }, words));
}

function show() {
  const { strategy, members, edges, lead } = draft;
  const all = links();
  if (!members.includes(selected)) selected = undefined;
  for (const field of form.querySelectorAll("[data-for]")) field.hidden = !field.dataset.for.split(" ").includes(form.elements.strategy.value);
  keepingFocus(() => {
    const ids = strategy.shape === "hub" && lead ? [lead, ...members.filter((id) => id !== lead)] : members;
    const thinned = draw({ shape: strategy.shape, ids, links: all, selected, describe, select, editLink: canLink() && editEdge });
    const notes = [
      thinned && "Select a member to see all of its handoffs.",
      all.some(({ type }) => type === "delegate") && "A dashed line is a delegation.",
      canLink() && "Drag a + to another member to draw an edge.",
      !strategy.edges && edges.length && "This strategy follows no edges, so saving removes them.",
    ];
    byId("about").textContent = [strategy.about, ...notes].filter(Boolean).join(" ");
    showReach(all);
    byId("members").replaceChildren(...members.map(memberRow));
    const implied = all.some(({ type }) => type === "delegate") ? "None. The lead can give any member a task." : "None, so the members can all hand off to each other.";
    byId("edges").replaceChildren(...(edges.length ? edges.map((edge) => edgeRow(edge, all)) : [html("li", { class: "hint" }, implied)]));
    byId("edge-list").hidden = !strategy.edges || members.length < 2;
  });
}

let width;
form.addEventListener("input", show);
new ResizeObserver(([{ contentRect }]) => {
  if (contentRect.width !== width) requestAnimationFrame(show);
  width = contentRect.width;
}).observe(byId("canvas").parentElement);

// The dialogs of a team's page, which admins alone have.

import { request, toast } from "./actions.js";
import { Problem, clearProblems, showProblem } from "./fields.js";
import { button, html } from "./team-dom.js";
import { add, change, draft, joins, learn, links, nameOf, outsiders } from "./team-draft.js";
import { watch } from "./team-form.js";

const byId = (id) => document.getElementById(id);

function likelyTarget(from) {
  const others = draft.members.filter((id) => id !== from);
  return others.find((to) => !draft.edges.some(joins({ from, to }))) ?? others[0];
}

// Opens the edge between two members, which may be new. An end that is not given is for the person to choose.
export function editEdge(given) {
  const { from = draft.lead, to = likelyTarget(from) } = given;
  const dialog = byId("edge");
  const form = dialog.querySelector("form");
  const fields = form.elements;
  const old = draft.edges.find(joins({ from, to }));
  const implied = draft.edges.length ? [] : links().filter(({ type }) => type === "handoff").map(({ from, to, type }) => ({ from, to, type }));
  const ends = () => ({ from: fields.from.value, to: fields.to.value });
  const finish = (edges) => {
    change({ edges });
    dialog.close();
  };

  clearProblems(form);
  for (const [name, chosen] of Object.entries({ from, to })) fields[name].replaceChildren(...draft.members.map((id) => new Option(nameOf(id), id, false, id === chosen)));
  fields.from.disabled = fields.to.disabled = Boolean(old && given.to);
  fields.type.value = old ? (old.type ?? "auto") : (links().find(joins({ from, to }))?.type ?? "auto");
  fields.when.value = old?.when ?? "";
  fields.keep.checked = true;
  fields.keep.closest("label").hidden = implied.length < 2;
  fields.drop.hidden = !old && implied.length < 2;
  fields.drop.onclick = () => finish([...draft.edges, ...implied].filter((edge) => !joins(ends())(edge)));
  form.onsubmit = (event) => {
    event.preventDefault();
    const edge = { ...ends(), type: fields.type.value, when: fields.when.value.trim() || undefined };
    clearProblems(form);
    if (edge.from === edge.to) return showProblem(form, new Problem(422, "", [{ location: "to", message: "choose another member" }]));
    const edges = [...draft.edges, ...(fields.keep.checked ? implied : [])];
    const at = edges.findIndex(joins(edge));
    finish(at < 0 ? [...edges, edge] : edges.with(at, edge));
  };
  dialog.showModal();
}

// Borrows the form of the agent's own page. It saves by itself, and the team's draft stays.
export async function editAgent(id) {
  const dialog = byId("agent");
  try {
    const page = await request("GET", `/console/agents/${encodeURIComponent(id)}`);
    const form = new DOMParser().parseFromString(await page.text(), "text/html").querySelector("form.editor");
    delete form.dataset.then;
    form.querySelector("datalist").remove(); // this page has it
    form.addEventListener("api:done", ({ detail }) => learn(detail));
    const close = button("Close", () => dialog.close(), { class: "button small plain" });
    const title = html("div", {}, html("h2", { id: "agent-title" }, nameOf(id)), html("p", { class: "hint" }, "Saving changes it in every team that it is in."));
    dialog.replaceChildren(html("div", { class: "heading" }, title, close), form);
    dialog.onclose = () => form.classList.remove("changed");
    await watch(form, () => dialog.close());
    dialog.showModal();
  } catch (problem) {
    toast(problem.message, { failed: true });
  }
}

byId("add-edge")?.addEventListener("click", () => editEdge({}));

document.querySelector("[data-open=add-member]")?.addEventListener("click", () => {
  const ids = outsiders();
  byId("enlist").elements.member.replaceChildren(...ids.map((id) => new Option(id)));
  byId("enlist").hidden = !ids.length;
  byId("recruit").closest("details").open = !ids.length;
});

byId("enlist")?.addEventListener("submit", (event) => {
  event.preventDefault();
  byId("add-member").close();
  add(event.target.elements.member.value);
});

byId("recruit")?.addEventListener("api:done", ({ detail: agent }) => {
  learn(agent);
  add(agent.id);
});

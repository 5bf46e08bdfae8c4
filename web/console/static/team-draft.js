// The team as it is being edited. Each change goes into the form, which then gets an "input" event.

import { call } from "./actions.js";
import { strategies } from "./team-links.js";

export const form = document.getElementById("team");
const { team, cast, traffic, choices, admin } = JSON.parse(form.dataset.canvas);
const known = new Map(cast.map((item) => [item.id, item]));
const fields = form.elements;
const hidden = (name) => form.querySelector(`input[name=${name}]`);

export { admin };

export const draft = {
  members: team.members ?? [],
  edges: (team.document.edges ?? []).map((edge) => ({ ...edge, from: String(edge.from), to: String(edge.to) })),
  get lead() {
    return fields.default_agent.value || this.members[0];
  },
  get strategy() {
    return strategies[fields.strategy.value] ?? strategies[team.strategy] ?? strategies.handoff;
  },
};

// A member that is not the viewer's to read has only its ID.
export const itemOf = (id) => known.get(id) ?? { id, name: id, document: {}, unread: true };
export const nameOf = (id) => itemOf(id).name;
export const sharedKnowledge = () => [...form.querySelectorAll("[name=knowledge]:checked")].map(({ value }) => value);
export const outsiders = () => [...choices.agents, ...choices.teams].filter((id) => id !== team.id && !draft.members.includes(id));
export const joins = (a) => (b) => a.from === b.from && a.to === b.to;

export function links() {
  const inside = ({ from, to }) => from !== to && draft.members.includes(from) && draft.members.includes(to);
  return draft.strategy.links(draft).filter(inside).map((link) => ({ ...link, count: traffic.edges.find(joins(link))?.count }));
}

function store(lead = fields.default_agent.value) {
  fields.default_agent.replaceChildren(new Option("The first member", ""), ...draft.members.map((id) => new Option(nameOf(id), id, false, id === lead)));
  hidden("members").value = JSON.stringify(draft.members);
  hidden("edges").value = draft.edges.length && draft.strategy.edges ? JSON.stringify(draft.edges) : "";
}

export function change(changes) {
  Object.assign(draft, changes);
  store();
  form.dispatchEvent(new Event("input"));
}

export function learn(item) {
  known.set(item.id, item);
  if (item.kind === "agents" && !choices.agents.includes(item.id)) choices.agents.push(item.id);
  change({});
}

export async function add(id) {
  change({ members: [...draft.members, id] });
  const kind = choices.teams.includes(id) ? "teams" : "agents";
  if (!known.has(id)) await call("GET", `/api/v1/${kind}/${encodeURIComponent(id)}`).then(learn, () => {});
}

export function remove(id) {
  change({ members: draft.members.filter((member) => member !== id), edges: draft.edges.filter(({ from, to }) => from !== id && to !== id) });
}

export function move(id, by) {
  const at = draft.members.indexOf(id);
  if (draft.members[at + by] !== undefined) change({ members: draft.members.toSpliced(at, 1).toSpliced(at + by, 0, id) });
}

fields.strategy.addEventListener("input", () => store());
store(String(team.document.default_agent));

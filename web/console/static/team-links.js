// Who passes work to whom under each strategy, as agents/strategies has it.

export const customer = ""; // the ID of the node that messages come from

const join = (type) => (from, to) => ({ from, to, type });
const [handoff, delegate, step] = ["handoff", "delegate", "step"].map(join);
const others = ({ members }, id) => members.filter((member) => member !== id);
const mesh = (team) => team.members.flatMap((from) => others(team, from).map((to) => handoff(from, to)));
const own = (team) => team.edges.map((edge) => ({ type: "auto", ...edge, own: true }));
const chain = ({ members }) => members.slice(1).map((to, i) => step(members[i], to));
const outward = (team) => others(team, team.lead).map((to) => step(team.lead, to));
const inward = (team) => others(team, team.lead).map((from) => step(from, team.lead));
const circle = ({ members }) => (members.length > 1 ? members.map((from, i) => step(from, members[(i + 1) % members.length])) : []);
const handoffs = (team) => (team.edges.length ? own(team) : mesh(team));

function routed(team) {
  const links = handoffs(team).filter(({ to }) => to !== team.lead);
  if (links.some(({ from, type }) => from === team.lead && type !== "delegate")) return links;
  return [...links, ...others(team, team.lead).map((to) => handoff(team.lead, to))];
}

function coordinated(team) {
  const drawn = own(team).filter(({ from, type }) => from === team.lead || type !== "handoff");
  const implied = others(team, team.lead).filter((id) => !drawn.some(({ from, to }) => from === team.lead && to === id));
  return [...drawn.map((link) => ({ ...link, type: "delegate" })), ...implied.map((to) => delegate(team.lead, to))];
}

// A hub has the lead on top, a fan the customer; a chain and a ring go by the members' order.
export const strategies = {
  handoff: { shape: "hub", links: handoffs, edges: true, about: "One member answers at a time, and keeps the customer until it hands off." },
  router: { shape: "hub", links: routed, edges: true, about: "The lead only picks a member, who answers and keeps the customer." },
  coordinator: { shape: "hub", links: coordinated, edges: true, about: "The lead gives members tasks, and answers from their results." },
  sequential: { shape: "chain", links: chain, about: "Each member works once, in order. The last one’s output is the answer." },
  concurrent: { shape: "fan", links: () => [], about: "All answer at once, and their replies are joined in order." },
  broadcast: { shape: "hub", links: inward, about: "All but the lead answer at once, and the lead merges their replies." },
  group_chat: { shape: "ring", links: circle, about: "The members speak in turn, each building on the others." },
  selector: { shape: "hub", links: outward, about: "The lead’s model picks each next speaker, or ends the discussion." },
  planner: { shape: "hub", links: outward, about: "The lead plans tasks for the members, and answers from the results." },
  magentic: { shape: "hub", links: outward, about: "The lead instructs one member each round, and plans again if they stall." },
  actor_critic: { shape: "chain", links: ({ members }) => circle({ members: members.slice(0, 2) }), about: "The first member drafts, until the second accepts the draft." },
  debate: { shape: "hub", links: inward, about: "The members argue in turn, and the lead rules." },
  swarm: { shape: "hub", links: outward, about: "The members take tasks from a pool, and the lead answers when it is empty." },
};

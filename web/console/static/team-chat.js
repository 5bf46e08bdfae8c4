// A conversation with the agent or team, through the route that runs it.

import { html } from "./team-dom.js";

const form = document.getElementById("trial");
const log = document.getElementById("trial-log");
const statuses = { WAITING: "Waiting", LIMITED: "Stopped by a limit", FAILED: "Failed", CANCELLED: "Cancelled", RUNNING: "Still running" };
let sessionId, unanswered;

function add(kind, ...content) {
  const line = log.appendChild(html("div", { class: `said ${kind}` }, ...content));
  form.scrollIntoView({ block: "nearest" });
  return line;
}

form.addEventListener("api:send", ({ detail }) => {
  unanswered?.remove(); // it was refused, and its words stayed in the field
  unanswered = add("mine", html("p", { class: "verbatim" }, detail.body.message));
  detail.body.sessionId = sessionId;
});

form.addEventListener("api:done", ({ detail: run }) => {
  [sessionId, unanswered] = [run.sessionId, null];
  add(
    "theirs",
    html("p", { class: "row" }, run.agent && html("span", { class: "tag" }, run.agent), statuses[run.status] && html("span", { class: "tag warning" }, statuses[run.status])),
    html("p", { class: "verbatim" }, run.content),
    run.problem && html("p", { class: "problem" }, run.problem),
    run.tools.map(({ name, input, output }) => html("details", {}, html("summary", { class: "hint" }, name), html("pre", {}, input), html("pre", {}, output))),
  );
  document.getElementById("trial-links").hidden = false;
});
form.dataset.ready = "";

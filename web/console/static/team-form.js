// A form that edits a document. It sends only what was changed, as a merge patch on the revision that it showed.

import { call } from "./actions.js";
import { clearProblems, read, showProblem } from "./fields.js";
import { count, html } from "./team-dom.js";

const isObject = (value) => typeof value === "object" && !Array.isArray(value);

function patchOf(before = {}, after = {}) {
  const patch = {};
  for (const key of Object.keys({ ...before, ...after })) {
    if (JSON.stringify(before[key]) === JSON.stringify(after[key])) continue;
    patch[key] = after[key] !== null && isObject(before[key] ?? after[key]) ? patchOf(before[key] ?? {}, after[key]) : (after[key] ?? null);
  }
  return patch;
}

function messageList(heading, messages, note) {
  if (!messages.length) return [];
  const link = ({ session, message }) => html("a", { href: `/console/sessions/${encodeURIComponent(session)}`, target: "_blank", class: "clipped" }, message || "(no text)");
  return [html("h2", {}, heading), html("ul", { class: "roster" }, messages.map((message) => html("li", {}, link(message), note(message))))];
}

function verdict({ conversations, messages, moved, errors }) {
  if (!messages) return [html("p", {}, "There are no recent conversations to check against.")];
  const calm = moved.length || errors.length ? "" : " No answer would move to another agent.";
  return [
    html("p", {}, `Replayed ${count(messages, "message")} from ${count(conversations, "conversation")}.${calm}`),
    ...messageList(`${count(moved.length, "answer")} would move`, moved, ({ from, to, anyway }) => html("span", { class: "tag plain" }, `${from} → ${to}${anyway ? ", even unedited" : ""}`)),
    ...messageList(`${count(errors.length, "message")} got no answer, and may move`, errors, ({ error }) => html("span", { class: "problem" }, error)),
  ];
}

// Shows a refusal, wherever in the form it was put.
function reveal(form) {
  const problem = form.querySelector(".field-problem");
  problem?.closest("details")?.setAttribute("open", "");
  problem?.scrollIntoView({ block: "center" });
}

export async function watch(form, discard) {
  const replay = form.querySelector(".replay");
  if (!replay) return; // it is read-only
  const saved = await read(form);
  const changes = async () => patchOf(saved, await read(form));
  const setChanged = (changed) => form.classList.toggle("changed", changed);

  form.addEventListener("input", async () => {
    replay.hidden = true;
    setChanged(Object.keys(await changes()).length > 0);
  });
  form.addEventListener("api:send", ({ detail }) => {
    detail.body = patchOf(saved, detail.body);
    detail.headers["If-Match"] = `"${form.dataset.revision}"`;
  });
  form.addEventListener("api:done", () => setChanged(false));
  form.querySelector("[data-discard]").addEventListener("click", () => {
    setChanged(false);
    discard();
  });
  form.querySelector("[data-replay]").addEventListener("click", async ({ currentTarget: button }) => {
    if (button.ariaBusy) return;
    const show = (lines) => {
      replay.replaceChildren(...lines);
      replay.hidden = false;
      replay.scrollIntoView({ block: "center" });
    };
    clearProblems(form);
    button.ariaBusy = "true";
    show([html("p", { class: "quiet" }, "Replaying recent conversations. Nothing is sent to customers…")]);
    try {
      show(verdict(await call("POST", `${form.dataset.api.split(" ")[1]}/replay`, await changes())));
    } catch (problem) {
      replay.hidden = true;
      showProblem(form, problem);
    } finally {
      button.ariaBusy = null;
    }
  });
  const isProblem = (node) => node.classList?.contains("field-problem");
  new MutationObserver((records) => records.some((r) => [...r.addedNodes].some(isProblem)) && reveal(form)).observe(form, { childList: true, subtree: true });
  form.dataset.ready = "";
}

addEventListener("beforeunload", (event) => document.querySelector("form.changed") && event.preventDefault());

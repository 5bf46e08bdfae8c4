// Forms and buttons that call the API. A form sends its fields as fields.js reads them.
//
//   data-api      the method and path; a form's submit button may have its own, as it may for each of these
//   data-body     JSON to send, to which a form's fields are added
//   data-confirm  a question to ask first, with data-detail under it
//   data-done     a toast for success
//   data-then     "reload", or an address in which {name} is a field of the answer; else live regions refresh
//   data-reset    empties the form after success
//   data-open     the ID of a dialog to open; data-close closes the one that it is in
//
// Two events bubble from the element: "api:send", whose detail {method, path, body, headers} may be changed,
// and "api:done", whose detail is the answer. Success closes the enclosing dialog, unless api:done is cancelled.

import { Problem, clearProblems, read, sentence, showProblem } from "./fields.js";
import { leave, refresh } from "./live.js";

const toasts = document.getElementById("toasts");

// Returns the Response of a request that succeeded, or throws a Problem. A Blob is sent as it is, and any other body as JSON.
export async function request(method, path, body, headers = {}) {
  const json = body !== undefined && !(body instanceof Blob);
  const response = await fetch(path, {
    method,
    body: json ? JSON.stringify(body) : body,
    headers: { "X-Switchboard-Console": "1", ...(json && { "Content-Type": "application/json" }), ...headers },
  }).catch(() => {
    throw new Problem(0, "Switchboard can’t be reached. Check your connection, and try again.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Problem(401, "You have been signed out. Reload the page to sign in.");
  const problem = await response.json().catch(() => ({}));
  throw new Problem(response.status, problem.detail ?? `That didn’t work (${response.status}).`, problem.errors);
}

// Is request, and returns the answer's JSON, if it has any.
export async function call(...args) {
  const response = await request(...args);
  return response.headers.get("Content-Type")?.includes("json") ? response.json() : undefined;
}

export function toast(text, { failed = false } = {}) {
  const note = Object.assign(document.createElement("p"), { className: failed ? "toast danger" : "toast", textContent: sentence(text) });
  toasts.replaceChildren(note);
  toasts.togglePopover(false); // showing it anew puts it above any dialog
  toasts.togglePopover(true);
  setTimeout(() => note.remove(), failed ? 10_000 : 4000);
}

// Resolves to whether the person agreed.
export function confirm(question, { detail = "", verb = "Yes", danger = false } = {}) {
  const dialog = document.getElementById("confirm");
  dialog.onclose?.(); // the event of the last question may still be on its way, and must not answer this one
  dialog.querySelector("h2").textContent = question;
  dialog.querySelector("p").textContent = detail;
  const yes = dialog.querySelector("[value=yes]");
  yes.textContent = verb;
  yes.classList.toggle("danger", danger);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.open || resolve(dialog.returnValue === "yes");
  });
}

async function act(element, button) {
  if (element.ariaBusy) return;
  const form = element instanceof HTMLFormElement ? element : null;
  const options = { ...element.dataset, ...button?.dataset };
  const asking = { detail: options.detail, verb: button?.textContent.trim().replace(/…$/, ""), danger: button?.matches(".danger") };
  if (options.confirm && !(await confirm(options.confirm, asking))) return;
  element.ariaBusy = "true";
  try {
    const [method, path] = options.api.split(" ");
    const sending = { method, path, body: options.body && JSON.parse(options.body), headers: {} };
    if (form) {
      clearProblems(form);
      sending.body = await read(form, sending.body);
    }
    element.dispatchEvent(new CustomEvent("api:send", { bubbles: true, detail: sending }));
    succeed(element, options, await call(sending.method, sending.path, sending.body, sending.headers));
  } catch (problem) {
    if (form?.isConnected) showProblem(form, problem);
    else toast(problem.message, { failed: true });
  } finally {
    element.ariaBusy = null;
  }
}

function succeed(element, options, answer) {
  if ("reset" in options) element.reset();
  if (element.dispatchEvent(new CustomEvent("api:done", { bubbles: true, cancelable: true, detail: answer }))) element.closest("dialog")?.close();
  if (!options.then) {
    if (options.done) toast(options.done);
    return refresh();
  }
  if (options.done) sessionStorage.setItem("toast", options.done);
  leave(options.then === "reload" ? null : options.then.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(answer[name])));
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api && !event.submitter?.dataset.api) return;
  event.preventDefault();
  act(event.target, event.submitter);
});

document.addEventListener("click", ({ target, detail: clicks }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.dataset.open) document.getElementById(button.dataset.open).showModal();
  if ("close" in button.dataset) button.closest("dialog").close();
  // By a double click's second half, a live region may have put another button in this place.
  if (clicks < 2 && button.dataset.api && !(button.form && button.type === "submit")) act(button, button);
});

const carried = sessionStorage.getItem("toast");
sessionStorage.removeItem("toast");
if (carried) toast(carried);

// Links a phone: shows each code that the pairing's event stream brings.

import { toast } from "./actions.js";
import "./copy.js";
import { sentence } from "./fields.js";
import { refresh } from "./live.js";

const dialog = document.getElementById("pairing");
const form = dialog?.querySelector("form");
let channel, attempt;

function show(id) {
  for (const part of dialog.querySelector(".offer").children) part.hidden = part.id !== id;
  return document.getElementById(id);
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length));
  }
}

// Returns the number that was linked.
async function follow(phone, signal) {
  const response = await fetch(`/api/v1/channels/${encodeURIComponent(channel)}/pair`, {
    method: "POST",
    headers: { "X-Switchboard-Console": "1", "Content-Type": "application/json" },
    body: JSON.stringify({ phone }),
    signal,
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  for await (const event of events(response)) {
    if (event.error) throw new Error(event.error);
    if (event.linked) return event.linked;
    if (event.png) show("pair-qr").src = `data:image/png;base64,${event.png}`;
    else show("pair-code").firstChild.textContent = event.code;
  }
  throw new TypeError("the stream ended early");
}

async function pair() {
  const replacing = attempt !== undefined;
  attempt?.abort();
  const { signal } = (attempt = new AbortController());
  show("pair-waiting");
  // A channel takes one pairing at a time, and needs a moment to let the last one go.
  if (replacing) await new Promise((resolve) => setTimeout(resolve, 1000));
  try {
    const linked = await follow(form.elements.phone.value.trim(), signal);
    dialog.close();
    toast(`Linked to ${linked}`);
    refresh();
  } catch (error) {
    if (!signal.aborted) show("pair-problem").textContent = error.name === "Error" ? sentence(error.message) : "The connection was lost. Get a new code.";
  }
}

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.pair) return;
  channel = target.dataset.pair;
  form.reset();
  dialog.showModal();
  pair();
});
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  pair();
});
dialog?.addEventListener("close", () => attempt.abort());

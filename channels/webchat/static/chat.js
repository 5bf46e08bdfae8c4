// Ties the page together: what the gateway has stored, what is still on its way there, and the site around it.

import * as composer from "./composer.js";
import { describe } from "./files.js";
import { follow, post } from "./gateway.js";
import { scrollToEnd, showMessages, showProgress } from "./log.js";
import { embedded, focus, kept, onSite, randomHex, secret, tellSite } from "./visitor.js";

const reset = document.getElementById("reset");
const close = document.getElementById("close");
const status = document.getElementById("status");

let lines = [];
let waiting = [];

// A message is shown from the outbox until the transcript has it. Unsent words outlive a reload.
const keptOutbox = kept("sessionStorage", `outbox/${secret.slice(0, 8)}`);
let outbox = keptOutbox.get() ?? [];
let posting = false;
const crossingTime = 3000; // a transcript that comes this long after a message was stored was read after it

const trouble = { post: "", stream: "" };

function report(where, why) {
  trouble[where] = why;
  const shown = trouble.post || trouble.stream;
  if (status.textContent !== shown) status.textContent = shown;
}

const ownStored = () => [...lines, ...waiting].filter((m) => m.by === "visitor");
const gist = (m) => `${m.files?.[0].size}/${m.text ?? ""}`;

// Marks the messages that the transcript has, which may be before they are acknowledged. Each line stands for one.
function markArrivals() {
  for (const sent of outbox.filter((m) => !m.arrived)) {
    const found = ownStored().find((m) => gist(m) === gist(sent) && Date.parse(m.at) > sent.after);
    if (!found) continue;
    sent.arrived = true;
    for (const twin of outbox.filter((m) => gist(m) === gist(sent))) twin.after = Date.parse(found.at);
  }
}

function render() {
  keptOutbox.set(outbox.filter((m) => m.unsent && !m.file));
  const messages = [...lines, ...waiting, ...outbox.filter((m) => !m.arrived)];
  reset.hidden = messages.length === 0;
  showMessages(messages);
}

// Posts one message at a time, so that they arrive in order.
async function flush() {
  if (posting) return;
  posting = true;
  let refusal = "";
  for (let message; (message = outbox.find((m) => m.unsent)); ) {
    const refused = await post(message, (why) => report("post", why));
    report("post", (refusal = refused || refusal));
    Object.assign(message, { unsent: false, storedAt: Date.now() });
    if (refused) {
      outbox = outbox.filter((m) => m !== message);
      composer.handBack(message);
    }
    render();
  }
  posting = false;
}

function send(text, file) {
  const after = Math.max(0, ...ownStored().map((m) => Date.parse(m.at)));
  const files = file && [describe(file)];
  outbox.push({ id: randomHex(16), by: "visitor", text, reset: !file && text === "/reset", file, files, after, unsent: true });
  render();
  scrollToEnd();
  flush();
}

composer.compose(send, (why) => report("post", why));
reset.addEventListener("click", () => {
  send("/reset");
  composer.focus();
});

follow((event) => {
  report("stream", "");
  const news = event.transcript;
  if (news) {
    const replied = news.lines.some((m) => m.by !== "visitor" && !lines.some((known) => known.at === m.at));
    if (replied) tellSite({ type: "reply" });
    lines = (news.whole ? [] : lines).concat(news.lines);
    waiting = news.waiting;
    markArrivals();
    outbox = outbox.filter((m) => m.unsent || (!m.arrived && Date.now() - m.storedAt < crossingTime));
    render();
  }
  showProgress(event);
}, (why) => report("stream", why));

// On a touch screen the focus would bring up the keyboard, over the conversation.
const takeFocus = () => matchMedia("(pointer: coarse)").matches || composer.focus();
close.hidden = !embedded;
close.addEventListener("click", () => tellSite({ type: "close" }));
document.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && tellSite({ type: "close" }));
onSite("focus", takeFocus);

if (outbox.length > 0) render();
flush();
if (focus) takeFocus();

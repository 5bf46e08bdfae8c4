// Ties the page together: what the gateway has stored, what is still on its way there, and the composer.

import { follow, kept, post, randomHex } from "./gateway.js";
import { resetCommand, scrollToEnd, showMessages, showProgress } from "./log.js";

const text = document.getElementById("text");
const composer = document.getElementById("composer");
const reset = document.getElementById("reset");
const status = document.getElementById("status");

let lines = [];
let waiting = [];

// The outbox outlives a reload. A message leaves it once the gateway has stored it, and is shown from the
// transcript after that. The two may cross, so a message that the transcript already has is not shown twice.
const keptOutbox = kept("sessionStorage", "outbox");
let outbox = keptOutbox.get() ?? [];
let posting = false;

const trouble = { post: "", stream: "" };

function report(where, why) {
  trouble[where] = why;
  const shown = trouble.post || trouble.stream;
  if (status.textContent !== shown) status.textContent = shown;
}

const stored = () => [...lines, ...waiting];
const arrived = (sent) => stored().some((m) => m.text === sent.text && Date.parse(m.at) > sent.after);

function render() {
  keptOutbox.set(outbox.filter((m) => m.unsent));
  const messages = [...stored(), ...outbox.filter((m) => !arrived(m))];
  reset.hidden = messages.length === 0;
  showMessages(messages);
}

// Posts one message at a time, so that they arrive in order.
async function flush() {
  if (posting) return;
  posting = true;
  for (let message; (message = outbox.find((m) => m.unsent)); ) {
    const refused = await post(message, (why) => report("post", why));
    report("post", refused);
    message.unsent = false;
    if (refused) {
      outbox = outbox.filter((m) => m !== message);
      write([message.text, text.value].join("\n").trim());
    }
    render();
  }
  posting = false;
}

function send(words) {
  const after = Math.max(0, ...stored().filter((m) => m.text).map((m) => Date.parse(m.at)));
  outbox.push({ id: randomHex(16), text: words, after, unsent: true });
  render();
  scrollToEnd();
  flush();
}

function fit() {
  text.style.height = "auto";
  text.style.height = `${text.scrollHeight}px`;
  composer.classList.toggle("empty", !text.value.trim());
}

function write(value) {
  text.value = value;
  fit();
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  if (text.value.trim()) send(text.value.trim());
  write("");
  text.focus();
});
text.addEventListener("input", fit);
text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});
reset.addEventListener("click", () => {
  send(resetCommand);
  text.focus();
});

follow((event) => {
  report("stream", "");
  if (event.transcript) {
    lines = (event.transcript.whole ? [] : lines).concat(event.transcript.lines);
    waiting = event.transcript.waiting;
    outbox = outbox.filter((m) => m.unsent);
    render();
  }
  showProgress(event);
}, (why) => report("stream", why));

fit();
if (outbox.length > 0) render();
flush();
// Taking the focus would open a phone's keyboard, or scroll a page that has the chat in a frame.
if (window === top && !matchMedia("(pointer: coarse)").matches) text.focus();

// Draws the conversation.

import { drawFile } from "./files.js";

const words = document.body.dataset;
const log = document.getElementById("log");
const draft = document.getElementById("draft");
const typing = document.getElementById("typing");
const scroller = document.getElementById("scroller");

function element(className, text = "") {
  return Object.assign(document.createElement("div"), { className, textContent: text });
}

// A reply's HTML is made by the gateway, which escapes all that the model wrote. A visitor's words are set as text.
function draw({ by, text, reset, html, name, files = [] }) {
  if (reset) return element("divider", words.startedAfresh);
  const message = element({ visitor: "message mine", staff: "message reply staff", bot: "message reply" }[by]);
  const author = { visitor: words.you, staff: words.staff, bot: name }[by];
  if (author) message.append(element("name", author));
  const bubble = element("bubble", text);
  bubble.dir = "auto";
  if (html) bubble.innerHTML = html;
  const parts = [...(text || html ? [bubble] : []), ...files.map(drawFile)];
  message.append(...(by === "visitor" ? parts.reverse() : parts)); // a caption goes under its file
  return message;
}

const drawn = new WeakMap();
const look = (m) => JSON.stringify([m.by, m.text || "", !m.reset, m.html, m.name, m.files?.map((f) => [f.id, f.name, f.size])]);

// Keeps each element that still fits its place, so that a selection survives and a screen reader hears only what is new.
function drawAll(messages) {
  const nodes = [...log.children];
  let next = 0;
  for (const message of messages) {
    let node = nodes[next];
    if (drawn.get(node) === look(message)) {
      next++;
    } else {
      drawn.set((node = draw(message)), look(message));
      log.insertBefore(node, nodes[next] ?? null);
    }
    if (message.at) node.title ||= new Date(message.at).toLocaleString();
    if (message.unsent) node.dataset.note = words.sending;
    else delete node.dataset.note;
  }
  for (const node of nodes.slice(next)) node.remove();
}

// The view follows the conversation unless the visitor has scrolled up to read.
let following = true;
let scrolledTo = 0;
scroller.addEventListener("scroll", () => {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 48;
  following = atEnd || (following && scroller.scrollTop >= scrolledTo);
  scrolledTo = scroller.scrollTop;
});
const resized = new ResizeObserver(() => following && scrollToEnd());
resized.observe(scroller);
resized.observe(log); // a photo has loaded

export function scrollToEnd() {
  following = true;
  scroller.scrollTop = scroller.scrollHeight;
}

export function showMessages(messages) {
  drawAll(messages);
  log.removeAttribute("aria-busy");
  if (following) scrollToEnd();
}

export function showProgress(event) {
  draft.hidden = !event.draft;
  draft.firstElementChild.innerHTML = event.draft ?? "";
  typing.hidden = !event.typing || !draft.hidden;
  if (following) scrollToEnd();
}

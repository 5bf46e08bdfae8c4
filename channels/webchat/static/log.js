// Draws the conversation.

export const resetCommand = "/reset";

const words = document.body.dataset;
const log = document.getElementById("log");
const draft = document.getElementById("draft");
const typing = document.getElementById("typing");
const scroller = document.getElementById("scroller");

function element(className, text = "") {
  return Object.assign(document.createElement("div"), { className, textContent: text });
}

// A reply's HTML is made by the gateway, which escapes all that the model wrote. A visitor's words are set as text.
function draw({ text, html, name }) {
  if (text === resetCommand) return element("divider", words.startedAfresh);
  const message = element(html ? "message reply" : "message mine");
  const bubble = element("bubble", text);
  bubble.dir = "auto";
  if (html) bubble.innerHTML = html;
  if (name || !html) message.append(element("name", html ? name : words.you));
  message.append(bubble);
  return message;
}

const drawn = new WeakMap();
const same = (a, b) => a && b && a.text === b.text && a.html === b.html && a.name === b.name;

// Keeps each element that still fits its place, so that a selection survives and a screen reader hears only what is new.
function drawAll(messages) {
  const nodes = [...log.children];
  let next = 0;
  for (const message of messages) {
    let node = nodes[next];
    if (same(drawn.get(node), message)) {
      next++;
    } else {
      drawn.set((node = draw(message)), message);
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
scroller.addEventListener("scroll", () => {
  following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 48;
});
new ResizeObserver(() => following && scrollToEnd()).observe(scroller);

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

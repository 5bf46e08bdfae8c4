// The reply box, and the form for a detail.

const reply = document.getElementById("reply");
const { text, files } = reply.elements;
const attached = document.getElementById("attached");

// Sending the same words again, after an answer that never came, must not reach the customer twice.
let key, sent;
const newKey = () => (key = crypto.getRandomValues(new Uint32Array(4)).join("-"));

function showAttached() {
  attached.hidden = files.files.length === 0;
  attached.firstElementChild.textContent = [...files.files].map((file) => file.name).join(", ");
}

function detach() {
  files.value = "";
  newKey();
  showAttached();
}

newKey();
reply.addEventListener("input", newKey);
files.addEventListener("change", showAttached);
attached.lastElementChild.addEventListener("click", detach);

// On a touch screen, Enter is the only way to a new line.
text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  reply.requestSubmit();
});

// An empty reply would take over, and then be refused.
reply.addEventListener("submit", (event) => {
  if (text.value.trim() || files.files.length) return;
  event.preventDefault();
  event.stopPropagation();
  text.focus();
});

reply.addEventListener("api:send", ({ detail }) => {
  detail.body.idempotency_key = key;
  sent = detail.body.text ?? "";
});

reply.addEventListener("api:done", () => {
  if (text.value.startsWith(sent)) text.value = text.value.slice(sent.length); // they may have typed on
  detach();
  document.querySelector(".scroller").scrollTop = 0; // its end, since it is laid out from the bottom
});

document.getElementById("attribute").addEventListener("api:send", ({ detail }) => {
  detail.body = { [detail.body.name.trim()]: detail.body.value };
});

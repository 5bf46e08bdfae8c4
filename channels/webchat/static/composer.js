// The box in which a visitor writes, and the files that wait above it.

const words = document.body.dataset;
const form = document.getElementById("composer");
const text = document.getElementById("text");
const picker = document.getElementById("picker");
const tray = document.getElementById("tray");

let files = [];

export const focus = () => text.focus();

function fit() {
  text.style.height = "auto";
  text.style.height = `${text.scrollHeight}px`;
  form.classList.toggle("empty", !text.value.trim() && files.length === 0);
}

function hold(chosen) {
  files = chosen;
  tray.replaceChildren(...files.map((file) => {
    const chip = Object.assign(document.createElement("button"), { type: "button", ariaLabel: `${words.remove}: ${file.name}` });
    chip.append(Object.assign(document.createElement("span"), { textContent: file.name }));
    chip.addEventListener("click", () => {
      hold(files.filter((other) => other !== file));
      focus();
    });
    return chip;
  }));
  fit();
}

// Takes back a message that the gateway refused.
export function handBack(message) {
  text.value = [message.text, text.value].join("\n").trim();
  hold(message.file ? [...files, message.file] : files);
}

// Each file is a message, and the words are the caption of the last.
export function compose(send, onTrouble) {
  const attach = (offered) => {
    const fitting = [...offered].filter((file) => file.size <= Number(words.maxFile));
    onTrouble(fitting.length < offered.length ? words.tooLarge : "");
    hold([...files, ...fitting]);
    focus();
  };
  const take = (event, { files: offered }) => {
    if (offered.length === 0) return;
    event.preventDefault();
    attach(offered);
  };
  document.getElementById("attach").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    attach(picker.files);
    picker.value = "";
  });
  // Office programs copy a picture of the words along with them.
  text.addEventListener("paste", (event) => event.clipboardData.types.includes("text/plain") || take(event, event.clipboardData));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => take(event, event.dataTransfer));

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [caption, last] = [text.value.trim(), files.pop()];
    for (const file of files) send("", file);
    if (caption || last) send(caption, last);
    text.value = "";
    hold([]);
    focus();
  });
  text.addEventListener("input", fit);
  text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
}

// Uploads, replaces and searches knowledge files.

import { call, confirm, toast } from "./actions.js";
import { sentence } from "./fields.js";
import { refresh } from "./live.js";

const picker = document.getElementById("picker");
let target; // where the picked files go: {set, folder}, and the name of the one that they replace

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const extension = (name) => name.slice(name.lastIndexOf(".")).toLowerCase();

// Returns whether the file was saved.
async function put(file, { set, folder, name }) {
  if (file.size === 0) throw new Error("It is empty.");
  if (file.size > set.dataset.maxBytes) throw new Error(`It is larger than ${set.dataset.maxBytes >> 20} MB: split it.`);
  if (name && extension(name) !== extension(file.name)) throw new Error(`${name} needs another ${extension(name)} file. To change its kind, upload the new file and delete the old.`);
  const taken = [...set.querySelectorAll("li")].some(({ dataset }) => dataset.folder === folder && dataset.name === file.name);
  const unexpected = name ? name.split("/").pop() !== file.name : taken;
  name ??= file.name;
  const question = name === file.name ? `Replace ${name}?` : `Replace ${name} with ${file.name}?`;
  if (unexpected && !(await confirm(question, { detail: "No copy of the old file is kept.", verb: "Replace" }))) return false;
  toast(`Reading ${file.name}…`);
  await call("PUT", `${set.dataset.route}/file?${new URLSearchParams({ folder, name })}`, file);
  return true;
}

picker.addEventListener("change", async () => {
  const [files, to] = [[...picker.files], target];
  const refusals = to.set.querySelector(".refusals");
  picker.value = "";
  refusals.replaceChildren();
  to.set.querySelector(".finds").replaceChildren();
  to.set.ariaBusy = "true";
  let saved = 0;
  for (const file of files) {
    try {
      saved += await put(file, to);
    } catch (problem) {
      refusals.append(element("p", "alert", element("strong", "", `${file.name} was not saved`), sentence(problem.message)));
    }
  }
  to.set.ariaBusy = null;
  refusals.firstChild?.scrollIntoView({ block: "nearest" });
  toast(saved ? `Saved. Agents use ${saved === 1 ? "it" : `the ${saved} files`} from now on.` : "Nothing has changed.");
  refresh();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest(".upload, .replace");
  if (!button || button.closest("[aria-busy]")) return;
  const { folder, name } = button.closest("[data-folder]").dataset;
  target = { set: button.closest(".set"), folder, name };
  picker.multiple = !name;
  picker.click();
});

document.addEventListener("submit", async (event) => {
  const set = event.target.closest(".set");
  if (!set) return;
  event.preventDefault();
  const finds = set.querySelector(".finds");
  try {
    const { passages } = await call("GET", `${set.dataset.route}/search?${new URLSearchParams(new FormData(event.target))}`);
    const found = passages.map(({ source, title, text }) => element("div", "", element("p", "hint", title ? `${source} · ${title}` : source), element("pre", "verbatim", text)));
    finds.replaceChildren(...(found.length ? found : [element("p", "hint", "Nothing found: an agent would get nothing from these files for that question.")]));
  } catch (problem) {
    finds.replaceChildren(element("p", "problem", sentence(problem.message)));
  }
});

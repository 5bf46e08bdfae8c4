// A button with data-copy copies the text of the element with that ID.

import { toast } from "./actions.js";

document.addEventListener("click", async ({ target }) => {
  const source = document.getElementById(target.closest("[data-copy]")?.dataset.copy);
  if (!source) return;
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent);
    toast("Copied");
  } catch {
    toast("It is selected: copy it as you would any text."); // browsers keep the clipboard from pages on plain HTTP
  }
});

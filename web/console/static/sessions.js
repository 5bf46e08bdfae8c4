// Applies the filters as they change. They live in the address, so a filtered list can be bookmarked.

import { refresh } from "./live.js";

const typingPause = 200;
const filters = document.getElementById("filters");
let timer;

function apply() {
  const chosen = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  history.replaceState(null, "", location.pathname + (chosen.size ? `?${chosen}` : ""));
  refresh();
}

filters.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(apply, typingPause);
});
filters.addEventListener("submit", (event) => {
  event.preventDefault();
  apply();
});

// What every page runs.

import "./actions.js";
import "./live.js";

// Signs in from a link that ends in #token=…, which a browser never sends to a server or its logs.
function useLink() {
  const token = location.hash.match(/^#token=(.*)/)?.[1];
  if (token === undefined) return;
  history.replaceState(null, "", location.pathname + location.search);
  const form = document.getElementById("sign-in");
  if (!form) return; // already signed in
  form.elements.token.value = decodeURIComponent(token);
  form.requestSubmit();
}

addEventListener("hashchange", useLink);
useLink();

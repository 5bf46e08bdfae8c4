// Keeps each [data-live] element up to date from the page's event stream, while the page is in view.

import { morph } from "./morph.js";
import { setText, showTimes } from "./times.js";

const retryAfter = 2000;
const silenceLimit = 40_000; // the gateway sends something every 15 s
const refused = [401, 403, 404];

const pulse = document.getElementById("pulse");
let source, timer;

function showPulse(connected) {
  pulse.classList.toggle("lost", !connected);
  setText(pulse, connected ? "Live" : "Reconnecting…");
}

function show(html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  showTimes(fresh.content);
  const focused = document.activeElement;
  for (const region of document.querySelectorAll("[data-live]")) {
    const update = fresh.content.getElementById(region.getAttribute("id"));
    if (!update || region.isEqualNode(update)) continue;
    morph(region, update);
    region.dispatchEvent(new Event("live", { bubbles: true }));
  }
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}

function pause() {
  clearTimeout(timer);
  source?.close();
}

function after(delay, action) {
  clearTimeout(timer);
  timer = setTimeout(action, delay);
}

// What was last shown stays, unless the page is no longer this person's to see.
function lost(status) {
  pause();
  if (refused.includes(status)) return location.reload();
  showPulse(false);
  after(retryAfter, refresh);
}

async function failed() {
  const wasRefused = source.readyState === EventSource.CLOSED; // an EventSource does not say with what status
  lost();
  const response = wasRefused && (await fetch(location.href, { method: "HEAD" }).catch(() => null));
  if (refused.includes(response?.status)) lost(response.status);
}

// Brings the regions up to date now, and from then on.
export function refresh() {
  pause();
  if (document.hidden || !document.querySelector("[data-live]")) return;
  source = new EventSource(location.pathname + location.search);
  source.addEventListener("message", (event) => {
    show(JSON.parse(event.data));
    showPulse(true);
  });
  for (const sign of ["open", "message", "beat"]) source.addEventListener(sign, () => after(silenceLimit, lost));
  source.addEventListener("end", (event) => lost(Number(event.data)));
  source.addEventListener("error", failed);
}

// Leaves for another page, which no update can then interrupt.
export function leave(address) {
  pause();
  if (address) location.assign(address);
  else location.reload();
}

document.addEventListener("visibilitychange", refresh);
refresh();

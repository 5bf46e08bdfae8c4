// Keeps #live up to date from its data-source, while the page is in view.

const every = 2000;
const patience = 10_000;

const live = document.getElementById("live");
const pulse = document.getElementById("pulse");
let shown;

function ago(date) {
  const minutes = Math.floor((Date.now() - date) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  const thisYear = date.getFullYear() === new Date().getFullYear();
  return date.toLocaleDateString([], { day: "numeric", month: "short", year: thisYear ? undefined : "numeric" });
}

// Writing the same text again would drop a selection, and have a screen reader repeat it.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function showTimes() {
  for (const time of live.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    time.title ||= date.toLocaleString();
    setText(time, ago(date));
  }
}

function showPulse(connected) {
  pulse.classList.toggle("lost", !connected);
  setText(pulse, connected ? "Live" : "Reconnecting…");
}

// Returns whether the gateway answered. After a failure, the last list stays.
async function refresh() {
  const response = await fetch(live.dataset.source, { signal: AbortSignal.timeout(patience) });
  if (response.status === 401) location.reload();
  if (!response.ok) return false;
  const html = await response.text();
  if (html !== shown) {
    const focused = document.activeElement.id;
    live.innerHTML = shown = html;
    document.getElementById(focused)?.focus({ preventScroll: true });
  }
  return true;
}

async function keepUp() {
  if (!document.hidden) {
    showPulse(await refresh().catch(() => false));
    showTimes();
  }
  setTimeout(keepUp, every);
}

showTimes();
keepUp();

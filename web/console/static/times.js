// Words each <time> in the reader's own zone.

function day(date) {
  const thisYear = date.getFullYear() === new Date().getFullYear();
  return date.toLocaleDateString([], { day: "numeric", month: "short", year: thisYear ? undefined : "numeric" });
}

function clock(date) {
  const time = date.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  return date.toDateString() === new Date().toDateString() ? time : `${day(date)}, ${time}`;
}

function ago(date) {
  const minutes = Math.floor((Date.now() - date) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : day(date);
}

// Writing the same text again would drop a selection, and have a screen reader repeat it.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function showTimes(root = document) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    const date = new Date(time.dateTime);
    time.title ||= date.toLocaleString();
    setText(time, "clock" in time.dataset ? clock(date) : ago(date));
  }
}

showTimes();
setInterval(showTimes, 20_000);

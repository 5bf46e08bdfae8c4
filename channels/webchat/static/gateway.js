// The page's side of the protocol: posting a message, fetching a file, and following the stream.

import { secret } from "./visitor.js";

const { path, retry, maxText, tooLong, tooLarge } = document.body.dataset;
const postTime = 20_000;
const uploadTime = 120_000;
const silenceTime = 40_000; // the gateway sends an event at least every 15 s

class Refusal extends Error {
  constructor(response, reason, detail) {
    super(detail);
    this.final = [400, 413].includes(response.status) || reason === "too_many_uploads"; // that wait would hold up the words behind it
    this.wait = 1000 * response.headers.get("Retry-After");
  }
}

async function call(route, options) {
  const response = await fetch(`${path}/${route}`, { ...options, headers: { Authorization: `Bearer ${secret}` } });
  if (response.ok) return response;
  const { reason, detail } = await response.json().catch(() => ({})); // a proxy's error page is no JSON
  throw new Refusal(response, reason, detail ?? (response.status === 413 ? tooLarge : retry));
}

const explain = (failure) => (failure instanceof Refusal ? failure.message : retry);

// Waits longer after each failure in a row, up to 10 s, or as long as the gateway asked.
function backOff(failure, failures) {
  const wait = failure.wait || Math.min(250 * 2 ** failures, 10_000) * (1 - Math.random() / 2);
  return new Promise((resolve) => setTimeout(resolve, wait));
}

function postOnce({ id, text, file }) {
  if (!file) return call("messages", { method: "POST", body: JSON.stringify({ id, text }), signal: AbortSignal.timeout(postTime) });
  const body = new FormData();
  for (const [name, value] of Object.entries({ id, text, file })) body.append(name, value);
  return call("files", { method: "POST", body, signal: AbortSignal.timeout(uploadTime) });
}

// Posts a message until it is stored, and reports trouble meanwhile. Returns why, if it never will be.
export async function post(message, onTrouble) {
  // A huge body may be cut off unanswered, which would look like a reason to try again.
  if ([...message.text].length > Number(maxText)) return tooLong;
  for (let failures = 1; ; failures++) {
    try {
      await postOnce(message);
      return "";
    } catch (failure) {
      if (failure.final) return failure.message;
      onTrouble(explain(failure));
      await backOff(failure, failures);
    }
  }
}

export const download = async (id) => (await call(`files/${encodeURIComponent(id)}`)).blob();

// EventSource cannot send a header, and the secret must stay out of URLs, which proxies log.
async function listen(connection, onEvent) {
  let watchdog;
  const alive = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => connection.abort(), silenceTime);
  };
  alive();
  const response = await call("events", { signal: connection.signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    alive();
    const events = (rest + chunk.value).split("\n\n");
    rest = events.pop();
    for (const event of events) onEvent(JSON.parse(event.slice("data: ".length)));
  }
}

// Follows the stream whenever the page is in view. A browser has few connections, so hidden tabs give theirs up.
export async function follow(onEvent, onTrouble) {
  let connection;
  let failures = 0;
  document.addEventListener("visibilitychange", () => document.hidden && connection?.abort());
  for (;;) {
    while (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    connection = new AbortController();
    const failure = await listen(connection, (event) => {
      failures = 0;
      onEvent(event);
    }).then(() => new Error("ended"), (error) => error);
    connection.abort();
    if (document.hidden) continue;
    if (++failures > 1) onTrouble(explain(failure)); // one dropped connection is not worth a word
    await backOff(failure, failures);
  }
}

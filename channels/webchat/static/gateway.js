// The page's side of the protocol: who the visitor is, posting a message, and following the stream.

const { channel, path, retry, maxText, tooLong } = document.body.dataset;
const postTime = 20_000;
const silenceTime = 40_000; // the gateway sends an event at least every 15 s

export function randomHex(bytes) {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (b) => b.toString(16).padStart(2, "0")).join("");
}

// A value in localStorage or sessionStorage. Where the browser allows neither, the chat lasts as long as the page.
export function kept(storage, name) {
  const key = `switchboard/${channel}/${name}`;
  return {
    get() {
      try { return JSON.parse(window[storage].getItem(key)); } catch { return null; }
    },
    set(value) {
      try { window[storage].setItem(key, JSON.stringify(value)); } catch { /* not kept */ }
    },
  };
}

const visitor = kept("localStorage", "visitor");
const secret = visitor.get() ?? randomHex(32);
visitor.set(secret);

class Refusal extends Error {
  constructor(response, detail) {
    super(detail);
    this.final = response.status === 400 || response.status === 413;
    this.wait = 1000 * response.headers.get("Retry-After");
  }
}

async function call(route, options) {
  const response = await fetch(`${path}/${route}`, { ...options, headers: { Authorization: `Bearer ${secret}` } });
  if (response.ok) return response;
  const { detail } = await response.json(); // a proxy's error page fails here, and counts as no connection
  throw new Refusal(response, detail ?? retry);
}

const explain = (failure) => (failure instanceof Refusal ? failure.message : retry);

// Waits longer after each failure in a row, up to 10 s, or as long as the gateway asked.
function backOff(failure, failures) {
  const wait = failure.wait || Math.min(250 * 2 ** failures, 10_000) * (1 - Math.random() / 2);
  return new Promise((resolve) => setTimeout(resolve, wait));
}

// Posts a message until it is stored, and reports trouble meanwhile. Returns why, if it never will be.
export async function post({ id, text }, onTrouble) {
  // A huge body may be cut off unanswered, which would look like a reason to try again.
  if ([...text].length > Number(maxText)) return tooLong;
  for (let failures = 1; ; failures++) {
    try {
      await call("messages", { method: "POST", body: JSON.stringify({ id, text }), signal: AbortSignal.timeout(postTime) });
      return "";
    } catch (failure) {
      if (failure.final) return failure.message;
      onTrouble(explain(failure));
      await backOff(failure, failures);
    }
  }
}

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

// Who the visitor is, and what the page says to a site that embeds it.

export function randomHex(bytes) {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (b) => b.toString(16).padStart(2, "0")).join("");
}

// A value in localStorage or sessionStorage. Where the browser allows neither, it lasts as long as the page.
export function kept(storage, name) {
  const key = `switchboard/${document.body.dataset.channel}/${name}`;
  return {
    get() {
      try { return JSON.parse(window[storage].getItem(key)); } catch { return null; }
    },
    set(value) {
      try { window[storage].setItem(key, JSON.stringify(value)); } catch { /* not kept */ }
    },
  };
}

export const embedded = window !== top && location.hash === "#embedded";

// Any site may embed the chat, so none is told what was said, or the secret that this page keeps for itself.
export const tellSite = (message) => embedded && parent.postMessage(message, "*");

export function onSite(type, listener) {
  addEventListener("message", ({ source, data }) => embedded && source === parent && data?.type === type && listener(data));
}

// The site keeps the first secret that it is offered.
function askSite() {
  tellSite({ type: "hello", secret: randomHex(32) });
  return new Promise((resolve) => onSite("visitor", resolve));
}

function remember() {
  const own = kept("localStorage", "visitor");
  const secret = own.get() ?? randomHex(32);
  own.set(secret);
  return { secret, focus: window === top }; // in a plain frame, taking the focus would scroll the page around it
}

export const { secret, focus } = embedded ? await askSite() : remember();

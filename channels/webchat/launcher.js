// Runs in a site's own page: a button that opens the chat in a frame. The gateway puts `settings` before it.
// The site keeps the visitor's secret, since a browser that blocks third-party cookies may give the frame no storage.

const address = new URL(settings.Path, document.currentScript.src);
const phone = matchMedia("(max-width: 520px), (max-height: 480px)");

// Reads a value, after writing it if one is given. Where storage is off, the chat lasts as long as the page.
const kept = (storage, name, value) => {
  const key = `switchboard/${address.host}/${settings.Name}/${name}`;
  try {
    if (value !== undefined) window[storage].setItem(key, value);
    return window[storage].getItem(key);
  } catch {
    return null;
  }
};

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const host = element("switchboard-chat");
const root = host.attachShadow({ mode: "open" });
const launcher = element("button", { type: "button", title: settings.Label });
const panel = element("dialog");
const frame = element("iframe", { title: settings.Title });
const tell = (message) => frame.contentWindow.postMessage(message, address.origin);

const markUnread = (unread) => {
  launcher.classList.toggle("unread", unread);
  launcher.setAttribute("aria-label", unread ? `${settings.Label}: ${settings.Unread}` : settings.Label);
};

const reflect = () => {
  launcher.setAttribute("aria-expanded", panel.open);
  kept("sessionStorage", "open", panel.open ? "yes" : "");
};

// Nothing is loaded or stored until the visitor opens the chat.
const open = (byVisitor) => {
  if (!frame.src) {
    frame.src = `${address}#embedded`;
    panel.append(frame);
  }
  if (!byVisitor) panel.open = true; // unlike show, this leaves the focus where it is
  else if (phone.matches) panel.showModal();
  else panel.show();
  if (byVisitor) tell({ type: "focus" });
  markUnread(false);
  reflect();
};

const close = () => {
  panel.close();
  launcher.focus();
};

launcher.addEventListener("click", () => (panel.open ? close() : open(true)));
panel.addEventListener("close", reflect);
panel.setAttribute("aria-label", settings.Title);
window.addEventListener("message", ({ source, origin, data }) => {
  if (source !== frame.contentWindow || origin !== address.origin) return;
  if (data.type === "hello") {
    const secret = kept("localStorage", "visitor") ?? kept("localStorage", "visitor", data.secret) ?? data.secret;
    tell({ type: "visitor", secret, focus: root.activeElement !== null });
  }
  if (data.type === "reply") markUnread(!panel.open);
  if (data.type === "close") close();
});

// A sheet that is made in script is allowed even where the site's policy forbids inline styles.
const sheet = new CSSStyleSheet();
sheet.replaceSync(settings.Style);
root.adoptedStyleSheets = [sheet];
root.append(launcher, panel);
launcher.setAttribute("aria-expanded", false);
markUnread(false);

const mount = () => {
  document.body.append(host);
  if (kept("sessionStorage", "open") && !phone.matches) open(false); // it follows the visitor from page to page
};
if (document.body) mount();
else document.addEventListener("DOMContentLoaded", mount);

// Draws a message's files: a photo as itself, a recording as a player once it is asked for, and the rest as downloads.

import { download } from "./gateway.js";

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

// With this type a browser only saves the bytes, or decodes them in an img or audio element. It never opens them as a page.
const addressOf = (bytes) => URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));

const addresses = new Map(); // by ID
const uploads = new Map(); // what this page sent, by name and size, to show before it has an ID
const keyOf = ({ name, size }) => `${size}/${name}`;

// Describes a file that is about to be sent, as the gateway will.
export function describe(file) {
  uploads.set(keyOf(file), addressOf(file));
  return { name: file.name, size: file.size, medium: /^image\/(jpeg|png|gif|webp)$/.test(file.type) ? "photo" : "document" };
}

async function load(file) {
  const at = uploads.get(keyOf(file)) ?? addresses.get(file.id) ?? addressOf(await download(file.id));
  if (file.id) addresses.set(file.id, at);
  return at;
}

function sizeOf(bytes) {
  const [amount, unit] = bytes < 2 ** 20 ? [Math.ceil(bytes / 2 ** 10), "kilobyte"] : [bytes / 2 ** 20, "megabyte"];
  return amount.toLocaleString(document.documentElement.lang, { style: "unit", unit, maximumFractionDigits: 1 });
}

const save = async (file) => element("a", { href: await load(file), download: file.name }).click();

async function play(file, button) {
  const player = element("audio", { src: await load(file), controls: true, autoplay: true, title: file.name });
  player.addEventListener("error", () => {
    player.replaceWith(button);
    save(file); // the browser cannot play it
  });
  button.replaceWith(player);
  player.focus();
}

// A photo that cannot be shown stays a download.
async function showPhoto(file, button) {
  const image = element("img", { src: await load(file), alt: file.name });
  await image.decode();
  button.className = "photo";
  button.replaceChildren(image);
}

// A long history loads only the photos that come into view.
function whenNear(node, then) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    then();
  }, { root: document.getElementById("scroller"), rootMargin: "400px" });
  observer.observe(node);
}

export function drawFile(file) {
  const own = uploads.has(keyOf(file));
  const recording = file.medium === "voice note";
  const button = element("button", { type: "button", className: "file", title: file.name, disabled: !file.id && !own });
  button.dataset.kind = recording ? "▶\uFE0E" : (file.name.match(/\.(\w{1,4})$/)?.[1].toUpperCase() ?? "↓");
  const size = element("small", { textContent: sizeOf(file.size) });
  button.append(element("b", { textContent: file.name, dir: "auto" }), size);
  button.addEventListener("click", () => {
    size.textContent = sizeOf(file.size);
    (recording ? play(file, button) : save(file)).catch(() => (size.textContent = document.body.dataset.noDownload));
  });
  if (file.medium === "photo" && !button.disabled) whenNear(button, () => showPhoto(file, button).catch(() => {}));
  return button;
}

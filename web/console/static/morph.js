// Changes an element to match another in place, so that focus, scroll, selection and what was typed all stay.

// What a person or a script has done to an element is not the server's to undo.
const ownAttributes = ["open", "aria-busy", "aria-invalid"];
const untouched = "[data-keep], dialog[open], textarea, select:focus";

// Buttons and forms that call different routes are different things, even in the same place.
const keyOf = (node) => `${node.nodeName} ${node.getAttribute?.("id") ?? ""} ${node.dataset?.api ?? ""}`;

export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches(untouched)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (ownAttributes.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
}

function morphChildren(old, fresh) {
  const spare = new Map();
  for (const child of old.childNodes) {
    const key = keyOf(child);
    if (!spare.has(key)) spare.set(key, []);
    spare.get(key).push(child);
  }
  const wanted = [...fresh.childNodes].map((child) => {
    const match = spare.get(keyOf(child))?.shift();
    if (match) morph(match, child);
    return match ?? child;
  });
  for (const child of [...spare.values()].flat()) {
    if (!child.matches?.(".field-problem")) child.remove();
  }
  // Elements are placed first, and text around them: moving an element would stop its recording, or close its dialog.
  let next = old.firstElementChild;
  for (const child of wanted.filter((node) => node.nodeType === Node.ELEMENT_NODE)) {
    while (next?.matches(".field-problem")) next = next.nextElementSibling;
    if (child === next) next = next.nextElementSibling;
    else old.insertBefore(child, next);
  }
  wanted.forEach((child, i) => {
    const previous = wanted[i - 1] ?? null;
    if (child.nodeType === Node.ELEMENT_NODE || (child.parentNode === old && child.previousSibling === previous)) return;
    old.insertBefore(child, previous ? previous.nextSibling : old.firstChild);
  });
}

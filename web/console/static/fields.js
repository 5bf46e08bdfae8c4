// Turns a form into JSON, and shows a refusal beside the field that it blames.
//
// A field's name is its path in the body, such as limits.max_hops. An empty one is left out, unless it has data-empty.
// A checkbox is a boolean, or with a value attribute an item of a list; a number is a number; a multiple select is a list;
// files are a list of {name, mime, data}. data-type="json" parses the text, and data-type="lines" splits it.
// A checkbox with data-type="switch" is an object, which is null while it is off, whatever the fields inside it hold.

const maxFileBytes = 20 << 20;

// A refusal, in the shape of the API's problem+json.
export class Problem extends Error {
  constructor(status, detail, errors) {
    super(detail);
    Object.assign(this, { status, errors: errors ?? [] });
  }
}

const blame = (field, message) => new Problem(422, message, [{ location: `body.${field.name}`, message }]);

function upload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, mime: file.type || undefined, data: reader.result.split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Problem(0, `${file.name} can’t be read.`));
    reader.readAsDataURL(file);
  });
}

function valueOf(field) {
  if (field.dataset.type === "switch") return {};
  if (field.type === "checkbox") return field.checked;
  if (field.type === "select-multiple") return [...field.selectedOptions].map((option) => option.value);
  if (field.value === "" && !("empty" in field.dataset)) return undefined;
  if (field.type === "number") return field.valueAsNumber;
  if (field.type === "file") {
    const files = [...field.files];
    if (files.reduce((sum, file) => sum + file.size, 0) > maxFileBytes) throw blame(field, "Files can be 20 MB in all, at most.");
    return Promise.all(files.map(upload));
  }
  if (field.dataset.type === "lines") return field.value.split("\n").map((line) => line.trim()).filter(Boolean);
  try {
    return field.dataset.type === "json" ? JSON.parse(field.value) : field.value;
  } catch (error) {
    throw blame(field, error.message);
  }
}

// Adds a form's fields to a body.
export async function read(form, body = {}) {
  for (const field of form.querySelectorAll("[name]:is(input, select, textarea):enabled")) {
    if (field.type === "radio" && !field.checked) continue;
    const value = await valueOf(field);
    if (value === undefined) continue;
    const path = field.name.split(".");
    const last = path.pop();
    const parent = path.reduce((object, name) => (object[name] ??= {}), body);
    if (field.type === "checkbox" && field.hasAttribute("value")) (parent[last] ??= []).push(...(value ? [field.value] : []));
    else parent[last] = value;
  }
  for (const off of form.querySelectorAll("[data-type=switch]:enabled:not(:checked)")) body[off.name] = null;
  return body;
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function clearProblems(form) {
  for (const problem of form.querySelectorAll(".field-problem")) problem.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
}

export function showProblem(form, problem) {
  const fields = [...form.querySelectorAll("[name]:not([type=hidden])")];
  for (const { location = "", message } of problem.errors?.length ? problem.errors : [problem]) {
    const path = location.replace(/^body\.?/, "");
    const field = fields.find(({ name }) => path === name) ?? fields.findLast(({ name }) => path.startsWith(`${name}.`) || path.startsWith(`${name}[`));
    const text = document.createElement("p");
    Object.assign(text, { className: "problem field-problem", role: "alert", textContent: field || !path ? sentence(message) : `${path}: ${message}` });
    field?.setAttribute("aria-invalid", "true");
    const actions = form.querySelector(":scope > .actions");
    if (field?.closest(".field")) field.closest(".field").append(text);
    else form.insertBefore(text, actions);
  }
  form.querySelector("[aria-invalid]")?.focus();
}

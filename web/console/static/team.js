// The pages of an agent or a team.

import { watch } from "./team-form.js";

const editor = document.querySelector("form.editor");
if (editor?.dataset.canvas) await import("./team-editor.js");
if (editor) await watch(editor, () => location.reload());
if (document.getElementById("trial")) await import("./team-chat.js");

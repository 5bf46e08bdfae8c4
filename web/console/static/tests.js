// Runs saved cases and shows how they fared, or edits one.

import { edit } from "./tests-editor.js";
import { follow } from "./tests-report.js";

const page = document.querySelector("[data-roster]");
if (page?.matches("form")) edit(page, JSON.parse(page.dataset.roster));
else if (page) follow(JSON.parse(page.dataset.roster));

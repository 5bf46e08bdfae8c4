// The form of a case: its lines, and the agents of the team that is chosen.

export function edit(form, roster) {
  const lines = form.querySelector("#lines");

  function offerAgents() {
    const agents = roster.find(({ id }) => id === form.elements.team.value)?.agents ?? [];
    for (const select of form.querySelectorAll("[data-agent]")) {
      const chosen = select.value || select.dataset.agent;
      select.dataset.agent = "";
      select.replaceChildren(select.options[0], ...agents.map(({ id, name }) => new Option(name, id)));
      // Dropping it silently would change what the case tests.
      if (chosen && !agents.some(({ id }) => id === chosen)) select.add(new Option(`${chosen} (not in this team)`, chosen));
      select.value = chosen;
    }
  }
  offerAgents();
  form.elements.team.addEventListener("change", offerAgents);

  form.querySelector("#add-line")?.addEventListener("click", () => {
    const line = form.querySelector("#blank-line").content.firstElementChild.cloneNode(true);
    if (lines.lastElementChild.querySelector("select").value === "customer") line.querySelector("select").value = "reply";
    lines.append(line);
    line.querySelector("textarea").focus();
  });
  lines.addEventListener("click", ({ target }) => target.matches(".remove-line") && target.closest(".line").remove());

  form.addEventListener("api:send", ({ target, detail: { body } }) => {
    if (target !== form) return;
    body.expect ??= {};
    body.conversation = [...lines.children].map((line) => ({ [line.querySelector("select").value]: line.querySelector("textarea").value }));
  });
}

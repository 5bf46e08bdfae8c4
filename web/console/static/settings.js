import "./copy.js";

const byId = (id) => document.getElementById(id);

byId("key")?.addEventListener("api:done", ({ detail }) => {
  byId("new-key").close();
  byId("secret").textContent = detail.token;
  byId("made").showModal();
});
byId("made")?.addEventListener("close", () => byId("secret").replaceChildren());

byId("reload")?.addEventListener("api:send", () => byId("outcome").replaceChildren());
byId("reload")?.addEventListener("api:done", ({ detail }) => {
  const rest = detail.need_restart.join(", ");
  byId("outcome").textContent = `The file was read again.${rest && ` These have changed too, and take a restart: ${rest}.`}`;
});

// Shows the report of a run: a verdict beside each case, the totals, and the confusion table.

import { sentence } from "./fields.js";

const verdicts = { passed: ["Passed", "tag"], failed: ["Failed", "tag danger"], error: ["Error", "tag warning"] };

const byID = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function showResult(result, nameOf) {
  const row = byID(`case-${result.id}`);
  if (!row) return; // it was added since this page was read
  const [word, className] = verdicts[result.verdict];
  row.querySelector(".verdict").replaceChildren(make("span", { className }, word));
  const findings = row.querySelector(".findings");
  const reasons = [...(result.reasons ?? [])];
  if (result.agent && result.expected && result.agent !== result.expected) reasons[0] = `${nameOf(result.agent)} answered, not ${nameOf(result.expected)}`;
  const prefix = result.verdict === "error" ? "No answer to judge: " : "";
  findings.replaceChildren(...reasons.map((reason) => make("p", { className: result.verdict }, prefix + reason.replace(/^the /, prefix ? "the " : sentence))));
  if (result.answer) findings.append(make("blockquote", { className: "verbatim" }, make("b", {}, nameOf(result.agent)), result.answer));
  findings.hidden = false;
  return findings;
}

function showConfusion({ agents, counts }, nameOf) {
  const heading = (text, properties) => make("th", properties, text);
  const cell = (count, right) => make("td", { className: count ? (right ? "right" : "wrong") : "" }, count);
  byID("confusion").hidden = !agents.length;
  byID("confusion").replaceChildren(
    make("thead", {},
      make("tr", {}, heading(""), heading("Who answered", { className: "axis", colSpan: agents.length })),
      make("tr", {}, heading("Who should", { className: "axis" }), ...agents.map((id) => heading(nameOf(id), { scope: "col" })))),
    make("tbody", {}, ...counts.map((row, i) => make("tr", {}, heading(nameOf(agents[i]), { scope: "row" }), ...row.map((count, j) => cell(count, i === j))))),
  );
}

function showTotals({ passed, failed, errors, results, usage }) {
  byID("outcome").textContent = passed && passed === results.length ? "All passed" : `${passed} of ${results.length} passed`;
  const tallies = [[passed, "passed", "passed"], [failed, "failed", "failed"], [errors, "error", errors === 1 ? "error" : "errors"]];
  byID("tallies").replaceChildren(...tallies.filter(([n]) => n).map(([n, verdict, word]) => make("span", { className: verdicts[verdict][1] }, `${n} ${word}`)));
  const cost = usage.cost ? `, which cost ${usage.cost.toFixed(4)}` : "";
  byID("spent").textContent = `${(usage.input + usage.output).toLocaleString("en")} tokens${cost}`;
}

export function follow(roster) {
  const nameOf = (id) => roster.find((team) => team.id === id)?.name ?? id;
  const all = byID("run");
  new MutationObserver(() => (byID("running").hidden = !all.ariaBusy)).observe(all, { attributeFilter: ["aria-busy"] });

  document.addEventListener("api:done", ({ target, detail: report }) => {
    byID("report").hidden = target !== all; // after one case's run, the totals may no longer be true
    for (const result of report.results) {
      const findings = showResult(result, nameOf);
      if (findings && target === all) findings.hidden = result.verdict === "passed";
    }
    if (target !== all) return;
    showTotals(report);
    showConfusion(report.confusion, nameOf);
    byID("report").focus({ preventScroll: true });
  });
}

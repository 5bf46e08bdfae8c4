package evals

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"switchboard/agents"
	"switchboard/configs"
	"switchboard/conversation"
)

// Verdict is what became of a case.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "passed"
	Failed  Verdict = "failed" // the answer was not as expected
	Errored Verdict = "error"  // there was no answer to judge
)

// Result is one case's run.
type Result struct {
	ID       string             `json:"id,omitempty" doc:"A saved case's"`
	Name     string             `json:"name"`
	Team     string             `json:"team"`
	Verdict  Verdict            `json:"verdict" enum:"passed,failed,error"`
	Reasons  []string           `json:"reasons,omitempty" doc:"What was not as expected, or why there was no answer"`
	Expected string             `json:"expected,omitempty" doc:"Who should have answered"`
	Agent    string             `json:"agent,omitempty" doc:"Who did"`
	Tools    []string           `json:"tools,omitempty" doc:"Those that were called, whether or not they ran"`
	Answer   string             `json:"answer,omitempty"`
	Usage    conversation.Usage `json:"usage"`
}

// Run gives each case to its team, a few at a time. Spend may be nil.
func Run(ctx context.Context, all []Saved, teams map[string]*agents.Team, spend Spend) Report {
	return reportOf(sideBySide(all, func(c Saved) Result {
		result := Result{ID: c.ID, Name: c.Name, Team: c.Team, Expected: c.Expect.Agent, Verdict: Passed}
		answer, err := c.rehearse(desk{ctx: ctx, team: teams[c.Team], spend: spend})
		if result.Usage = answer.Record.Usage; err != nil {
			result.Verdict, result.Reasons = Errored, []string{err.Error()}
			return result
		}
		result.Agent, result.Tools, result.Answer = answer.Record.Agent, toolsOf(answer.Record), answer.Text
		if result.Reasons = c.Expect.missedBy(result); len(result.Reasons) > 0 {
			result.Verdict = Failed
		}
		return result
	}))
}

// rehearse checks the case again, since its team may have changed.
func (c Case) rehearse(d desk) (agents.Answer, error) {
	if d.team == nil {
		return agents.Answer{}, fmt.Errorf("there is no team %q any more", c.Team)
	}
	if problems := c.Problems(d.team); len(problems) > 0 {
		return agents.Answer{}, errors.New(problems[0].String())
	}
	if err := c.Expect.checkTools(d.ctx, d.team); err != nil {
		return agents.Answer{}, err
	}
	return d.rehearse(c.turn())
}

// checkTools refuses a tool that nobody has: misspelt among those that must not be called, it would pass for ever.
func (e Expect) checkTools(ctx context.Context, team *agents.Team) (failed error) {
	if len(e.Tools)+len(e.NoTools) == 0 {
		return nil
	}
	known := configs.BuiltInTools()
	for id := range seats(team) {
		known = append(known, "delegate_to_"+id)
	}
	walk(team, func(agent *agents.Agent) {
		for _, box := range agent.Tools {
			actions, err := box.Actions(ctx)
			failed = errors.Join(failed, err)
			for _, action := range actions {
				known = append(known, action.Name)
			}
		}
	})
	for _, tool := range slices.Concat(e.Tools, e.NoTools) {
		switch {
		case slices.Contains(known, tool):
		case strings.HasPrefix(tool, agents.TransferPrefix):
			return errors.New("a handoff is not among the tools; expect the agent instead")
		case failed != nil:
			return fmt.Errorf("listing the team's tools: %w", failed)
		default:
			return errors.New(configs.Unknown("expect", "tool", tool, slices.Compact(slices.Sorted(slices.Values(known)))).String())
		}
	}
	return nil
}

func (e Expect) missedBy(r Result) (reasons []string) {
	if e.Agent != "" && e.Agent != r.Agent {
		reasons = append(reasons, fmt.Sprintf("%s answered, not %s", r.Agent, e.Agent))
	}
	answer := folded(r.Answer)
	called := func(tool string) bool { return slices.Contains(r.Tools, tool) }
	says := func(text string) bool { return strings.Contains(answer, folded(text)) }
	check := func(items []string, holds func(string) bool, wanted bool, otherwise string) {
		for _, item := range items {
			if holds(item) != wanted {
				reasons = append(reasons, fmt.Sprintf(otherwise, item))
			}
		}
	}
	check(e.Tools, called, true, "%s was not called")
	check(e.NoTools, called, false, "%s was called")
	check(e.Text, says, true, "the answer lacks %q")
	check(e.NoText, says, false, "the answer contains %q")
	return reasons
}

// folded leaves out what a reader would not call a difference: case, spacing, and how a letter or a quote is encoded.
func folded(text string) string {
	return strings.Join(strings.Fields(quotes.Replace(cases.Fold().String(norm.NFKC.String(text)))), " ")
}

var quotes = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)

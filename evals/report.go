package evals

import (
	"slices"

	"switchboard/agents"
	"switchboard/conversation"
)

// Report is a run of some cases.
type Report struct {
	Passed    int                `json:"passed"`
	Failed    int                `json:"failed"`
	Errors    int                `json:"errors"`
	Results   []Result           `json:"results" nullable:"false" doc:"In the order of the cases"`
	Confusion Confusion          `json:"confusion"`
	Usage     conversation.Usage `json:"usage"`
}

// Confusion counts who should have answered against who did, over the cases that expect an agent and got an answer.
type Confusion struct {
	Agents []string `json:"agents" nullable:"false" doc:"They head both the rows and the columns"`
	Counts [][]int  `json:"counts" nullable:"false" doc:"A row for who should have answered, with a column for who did"`
}

func reportOf(results []Result) Report {
	r := Report{Results: results, Confusion: confusionOf(results)}
	tallies := map[Verdict]*int{Passed: &r.Passed, Failed: &r.Failed, Errored: &r.Errors}
	for _, result := range results {
		*tallies[result.Verdict]++
		r.Usage = agents.Sum(r.Usage, result.Usage)
	}
	return r
}

func confusionOf(results []Result) Confusion {
	results = slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Expected == "" || r.Agent == "" })
	c := Confusion{Agents: []string{}, Counts: [][]int{}}
	for _, r := range results {
		c.Agents = append(c.Agents, r.Expected, r.Agent)
	}
	slices.Sort(c.Agents)
	c.Agents = slices.Compact(c.Agents)
	for range c.Agents {
		c.Counts = append(c.Counts, make([]int, len(c.Agents)))
	}
	for _, r := range results {
		c.Counts[slices.Index(c.Agents, r.Expected)][slices.Index(c.Agents, r.Agent)]++
	}
	return c
}

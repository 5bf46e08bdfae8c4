package router

import (
	"slices"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
)

// Tally is a team's work on one day of its own time zone. Its JSON is part of the stored format.
type Tally struct {
	Day     string `json:"day"`
	Team    string `json:"team"`
	Project string `json:"project,omitempty"` // the team's at that time, since an ID may come to be another project's

	Turns       int64              `json:"turns"`
	Failed      int64              `json:"failed,omitempty"`
	Limited     int64              `json:"limited,omitempty"`
	Undelivered int64              `json:"undelivered,omitempty"`
	Wait        time.Duration      `json:"wait_ns"` // of all turns together
	Usage       conversation.Usage `json:"usage"`

	Handoffs int64     `json:"handoffs,omitempty"`
	Edges    []Traffic `json:"edges,omitempty"`

	Guesses int64         `json:"guesses,omitempty"` // calls that were started ahead of a handoff
	Hits    int64         `json:"hits,omitempty"`    // those that were used
	Saved   time.Duration `json:"saved_ns,omitempty"`
}

// Traffic is how often one agent passed work to another.
type Traffic struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Count int64  `json:"count"`
}

func (t *Tally) count(r Report) {
	t.Turns++
	t.Wait += r.Wait
	switch r.Run.Status {
	case conversation.Failed:
		t.Failed++
	case conversation.Limited:
		t.Limited++
	default:
	}
	for _, step := range handoffs(r.Run) {
		t.Handoffs++
		t.pass(Traffic{step.Agent, step.Subject, 1})
	}
	for _, step := range r.Run.Steps {
		switch {
		case step.Kind == conversation.Guess && step.Outcome == conversation.Done:
			t.Guesses, t.Hits, t.Saved = t.Guesses+1, t.Hits+1, t.Saved+step.Took
		case step.Kind == conversation.Guess:
			t.Guesses++
		case step.Kind == conversation.Member:
			if caller, ok := delegator(r.Run, step); ok {
				t.pass(Traffic{caller, step.Agent, 1})
			}
		}
	}
}

// delegator is the agent whose tool call a member worked on, if it was one.
func delegator(run *conversation.Run, work conversation.Step) (agent string, ok bool) {
	i := slices.IndexFunc(run.Steps, func(s conversation.Step) bool {
		return s.Kind == conversation.ToolCall && s.Path+"/"+work.Agent == work.Path
	})
	if i < 0 {
		return "", false
	}
	return run.Steps[i].Agent, true
}

func (t *Tally) pass(more Traffic) {
	if i := slices.IndexFunc(t.Edges, func(e Traffic) bool { return e.From == more.From && e.To == more.To }); i >= 0 {
		t.Edges[i].Count += more.Count
	} else {
		t.Edges = append(t.Edges, more)
	}
}

// Add adds another tally's counts to this one's.
func (t *Tally) Add(other Tally) {
	t.Turns, t.Failed, t.Limited, t.Undelivered = t.Turns+other.Turns, t.Failed+other.Failed, t.Limited+other.Limited, t.Undelivered+other.Undelivered
	t.Wait, t.Usage, t.Handoffs = t.Wait+other.Wait, agents.Sum(t.Usage, other.Usage), t.Handoffs+other.Handoffs
	t.Guesses, t.Hits, t.Saved = t.Guesses+other.Guesses, t.Hits+other.Hits, t.Saved+other.Saved
	for _, edge := range other.Edges {
		t.pass(edge)
	}
}

package api

import (
	"slices"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
)

// Trace is a run as operators read it: its steps, and what they add up to.
type Trace struct {
	conversation.Run
	Agents []AgentWork `json:"agents" nullable:"false" doc:"Those that it passed through, in the order of their first steps"`
	Tasks  []Task      `json:"tasks" nullable:"false" doc:"The team's shared list"`
}

// AgentWork is one agent's share of a run.
type AgentWork struct {
	ID         string             `json:"id"`
	Name       string             `json:"name"`
	State      string             `json:"state" enum:"working,done,failed"`
	Task       string             `json:"task,omitempty" doc:"The latest that it was given, if it was given any"`
	ModelCalls int                `json:"model_calls"`
	ToolCalls  int                `json:"tool_calls"`
	Usage      conversation.Usage `json:"usage"`
	Took       time.Duration      `json:"took_ns" doc:"In its model and tool calls; a delegation includes the wait for the member"`
}

// Task is an item of a team's shared list.
type Task struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	State  string `json:"state" enum:"open,working,done,failed"`
	Owner  string `json:"owner,omitempty" doc:"The ID of the member that has it"`
	Result string `json:"result,omitempty"`
}

func (s *Service) traceOf(run conversation.Run) Trace {
	if run.Steps == nil {
		run.Steps = []conversation.Step{}
	}
	t := Trace{Run: run, Agents: workIn(run), Tasks: each(agents.TasksIn(run.Steps), func(t agents.Task) Task { return Task(t) })}
	if team := s.Catalog.Team(run.Team); team != nil {
		for i, agent := range t.Agents {
			t.Agents[i].Name = team.NameOf(agent.ID)
		}
	}
	return t
}

func workIn(run conversation.Run) []AgentWork {
	all, tasked := []AgentWork{}, map[string]bool{}
	// An agent with no task of its own leads the run, or has the customer, until it hands off.
	untasked := agents.Done
	if run.Status == conversation.Running {
		untasked = agents.Working
	}
	of := func(id string) *AgentWork {
		i := slices.IndexFunc(all, func(w AgentWork) bool { return w.ID == id })
		if i < 0 {
			i, all = len(all), append(all, AgentWork{ID: id, Name: id, State: untasked})
		}
		return &all[i]
	}
	for _, step := range run.Steps {
		if step.Agent == "" {
			continue
		}
		switch step.Kind {
		case conversation.ModelCall:
			w := of(step.Agent)
			w.ModelCalls, w.Usage, w.Took = w.ModelCalls+1, agents.Sum(w.Usage, step.Usage), w.Took+step.Took
			if !tasked[w.ID] {
				if w.State = untasked; step.Error != "" && run.Status == conversation.Failed {
					w.State = agents.Failed
				}
			}
		case conversation.ToolCall:
			w := of(step.Agent)
			w.ToolCalls, w.Took = w.ToolCalls+1, w.Took+step.Took
		case conversation.Handoff:
			of(step.Agent).State = agents.Done
			of(step.Subject).State = untasked
		case conversation.Member:
			// Of an agent's several tasks, one that is under way says the most.
			if w := of(step.Agent); !tasked[w.ID] || w.State != agents.Working {
				w.State, w.Task, tasked[w.ID] = memberState(step, run.Status), step.Input, true
			}
		}
	}
	return all
}

func memberState(step conversation.Step, status conversation.Status) string {
	switch {
	case step.Outcome == conversation.Done:
		return agents.Done
	case step.Outcome == "" && (status == conversation.Running || status == conversation.Waiting):
		return agents.Working
	}
	return agents.Failed
}

package strategies

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"switchboard/agents"
)

type pool struct {
	Tasks []string `json:"tasks"`
}

type choice struct {
	Tasks []int `json:"tasks"`
}

var (
	poolTool   = tool("post_tasks", "Puts tasks in the team's pool, or none if you can answer alone.", object(fields{"tasks": list(text(taskDescription))}, "tasks"))
	choiceTool = tool("choose_tasks", "Says which tasks you would take, the best fit first, or none.", object(fields{"tasks": list(schema{Type: "integer"})}, "tasks"))
)

// swarm has the lead fill a pool, from which the others take what suits them.
func swarm(Settings) agents.Strategy {
	return func(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
		team, tasks := s.Team(), s.Tasks()
		posted, err := agents.Decide(ctx, s, "post", team.Lead(), notes(roster(team), "Split the work on this into tasks."), poolTool, func(p pool) error {
			if p.Tasks == nil || slices.ContainsFunc(p.Tasks, func(task string) bool { return strings.TrimSpace(task) == "" }) {
				return errors.New("tasks must be a list of texts, none of them empty")
			}
			return checkCount(team, len(p.Tasks))
		})
		if err == nil {
			for i, task := range posted.Tasks {
				tasks.Add(key("task", i+1), task, "")
			}
			s.Toolkit = func(*agents.Agent) []agents.Action { return []agents.Action{tasks.ListTool(), tasks.AddTool()} }
			err = tasks.Share(followers(team), func(key string, member *agents.Agent, open []agents.Task) error {
				return takeTasks(ctx, s, key, member, open)
			})
			s.Toolkit = nil
		}
		if fatal(err) != nil {
			return agents.Reply{}, err
		}
		return answerFromTasks(ctx, s)
	}
}

// takeTasks has a member rank the open tasks, and do each of its choice that nobody has taken by then.
func takeTasks(ctx context.Context, s *agents.Stage, at string, member *agents.Agent, open []agents.Task) error {
	offer := []string{"These tasks are open in your team's pool. Choose those that suit you."}
	for i, task := range open {
		offer = append(offer, fmt.Sprintf("%d. %s", i+1, task.Text))
	}
	chosen, err := agents.Decide(ctx, s, at+"/choice", member, agents.Brief{Task: strings.Join(offer, "\n")}, choiceTool, func(c choice) error {
		if c.Tasks == nil || slices.ContainsFunc(c.Tasks, func(n int) bool { return n < 1 || n > len(open) }) {
			return fmt.Errorf("tasks must be a list of numbers from 1 to %d", len(open))
		}
		return nil
	})
	if err != nil {
		return fatal(err)
	}
	for i, n := range chosen.Tasks {
		if slices.Index(chosen.Tasks, n) == i && s.Tasks().Claim(at+"/"+key("claim", n), open[n-1], member) {
			if _, err := s.Tasks().Do(ctx, open[n-1], member, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

package strategies

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"switchboard/agents"
)

type plan struct {
	Tasks []subtask `json:"tasks"`
}

type subtask struct {
	Task  string `json:"task"`
	Owner string `json:"owner"`
	After []int  `json:"after,omitempty"` // the numbers of earlier tasks, from 1, so that there can be no cycle
}

const taskDescription = "What to do, with all that is needed for it. Its owner does not see the conversation."

func (p plan) check(team *agents.Team) error {
	if p.Tasks == nil {
		return errors.New("tasks is missing")
	}
	for i, task := range p.Tasks {
		if strings.TrimSpace(task.Task) == "" {
			return fmt.Errorf("task %d is empty", i+1)
		}
		if slices.ContainsFunc(task.After, func(n int) bool { return n < 1 || n > i }) {
			return fmt.Errorf("task %d can only come after tasks that are listed before it", i+1)
		}
		if err := checkMember(team, task.Owner); err != nil {
			return err
		}
	}
	return checkCount(team, len(p.Tasks))
}

func checkCount(team *agents.Team, tasks int) error {
	if tasks > team.Limits.MaxTasks {
		return fmt.Errorf("there may be %d tasks at most", team.Limits.MaxTasks)
	}
	return nil
}

// planner has the lead split the work. Each task starts as soon as those that it needs have ended.
func planner(Settings) agents.Strategy {
	return func(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
		team := s.Team()
		planTool := tool("plan", "Splits the work into tasks, or none if you can answer alone.", object(fields{"tasks": list(object(fields{
			"task": text(taskDescription), "owner": memberID(team, "Who does it."),
			"after": list(schema{Type: "integer", Description: "The position, from 1, of an earlier task whose result it needs."}),
		}, "task", "owner"))}, "tasks"))
		p, err := agents.Decide(ctx, s, "plan", team.Lead(), notes(roster(team), "Plan the work on this."), planTool, func(p plan) error { return p.check(team) })
		if err == nil {
			err = p.carryOut(ctx, s)
		}
		if fatal(err) != nil {
			return agents.Reply{}, err
		}
		return answerFromTasks(ctx, s)
	}
}

func (p plan) carryOut(ctx context.Context, s *agents.Stage) error {
	type job struct {
		agents.Task
		refused bool
		ended   chan struct{}
		output  *agents.Output // nil if it did not run to its end
	}
	jobs := make([]job, len(p.Tasks))
	for i, planned := range p.Tasks {
		task, refusal := s.Tasks().Add(key("task", i+1), planned.Task, planned.Owner)
		jobs[i] = job{Task: task, refused: refusal != "", ended: make(chan struct{})}
	}
	return s.SideBySide(len(jobs), func(i int) error {
		defer close(jobs[i].ended)
		var inputs []agents.Output
		for _, n := range p.Tasks[i].After {
			if <-jobs[n-1].ended; jobs[n-1].output == nil {
				return nil
			}
			inputs = append(inputs, *jobs[n-1].output)
		}
		if jobs[i].refused {
			return nil
		}
		output, err := s.Tasks().Do(ctx, jobs[i].Task, s.Team().Member(jobs[i].Owner), minutes(inputs))
		if err == nil {
			jobs[i].output = &output
		}
		return err
	})
}

func answerFromTasks(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
	work := s.Tasks().String()
	if work == "" {
		s.Remark("alone", answeredAlone)
		return s.Answer(ctx, "answer", s.Team().Lead(), agents.Brief{})
	}
	return s.Answer(ctx, "answer", s.Team().Lead(), notes("Your team's tasks:\n"+work, answerFromWork))
}

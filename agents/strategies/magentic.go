package strategies

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"switchboard/agents"
)

type ledger struct {
	Facts string `json:"facts"`
	Plan  string `json:"plan"`
}

var ledgerTool = tool("write_plan", "Records the facts and the plan.", object(fields{
	"facts": text("What is known, and what must be found out."), "plan": text("The steps, in a few lines, in the customer's language."),
}, "facts", "plan"))

func (l ledger) check() error {
	if strings.TrimSpace(l.Plan) == "" {
		return errors.New("the plan is empty")
	}
	return nil
}

type judgement struct {
	Done        bool   `json:"done"`
	Looping     bool   `json:"looping"`
	Progress    bool   `json:"progress"`
	Next        string `json:"next,omitempty"`
	Instruction string `json:"instruction,omitempty"`
}

// inquiry is what a magentic lead keeps track of.
type inquiry struct {
	*agents.Stage
	ledger
	plans int
	work  []agents.Output
}

// magentic has the lead plan, instruct one member a round, and plan again when the work stalls.
func magentic(settings Settings) agents.Strategy {
	return func(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
		q := &inquiry{Stage: s}
		if err := q.pursue(ctx, cmp.Or(settings.Rounds, 10), cmp.Or(settings.MaxStalls, 3)); fatal(err) != nil {
			return agents.Reply{}, err
		}
		return s.Answer(ctx, "answer", s.Team().Lead(), notes(q.state(), "Write the answer to the customer, from what the team has found."))
	}
}

func (q *inquiry) pursue(ctx context.Context, rounds, maxStalls int) error {
	if err := q.plan(ctx, "Plan the work on this."); err != nil {
		return err
	}
	for round, stalls := 1, 0; round <= rounds; round++ {
		j, err := q.judge(ctx, round)
		if err != nil || j.Done {
			return err
		}
		if j.Looping || !j.Progress {
			stalls++
		} else {
			stalls = max(0, stalls-1)
		}
		if stalls > maxStalls {
			stalls, err = 0, q.plan(ctx, "The work has stalled. Update the facts, and make a plan that avoids what went wrong.")
		} else {
			err = q.instruct(ctx, round, j)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *inquiry) instruct(ctx context.Context, round int, j judgement) error {
	output, err := q.Ask(ctx, key("round", round), q.Team().Member(j.Next), agents.Brief{Task: j.Instruction, Notes: q.state()})
	if err == nil {
		q.work = append(q.work, output)
	}
	return err
}

// plan has the lead write plans until one is approved.
func (q *inquiry) plan(ctx context.Context, reason string) error {
	lead := q.Team().Lead()
	for {
		q.plans++
		proposed, err := agents.Decide(ctx, q.Stage, key("plan", q.plans), lead, notes(roster(q.Team()), q.state(), reason), ledgerTool, ledger.check)
		if err != nil {
			return err
		}
		q.ledger = proposed
		changes, err := q.Approve(key("approval", q.plans), lead, proposed.Plan)
		if err != nil || changes == "" {
			return err
		}
		reason = "Change the plan, as the customer asks: " + changes
	}
}

func (q *inquiry) judge(ctx context.Context, round int) (judgement, error) {
	team := q.Team()
	judgeTool := tool("judge_progress", "Says how the work stands, and who does what next.", object(fields{
		"done": flag("The customer can be answered."), "looping": flag("The team repeats itself."), "progress": flag("The work is moving on, or only starting."),
		"next": memberID(team, "Who works next, unless it is done."), "instruction": text(taskDescription),
	}, "done", "looping", "progress"))
	return agents.Decide(ctx, q.Stage, key("judgement", round), team.Lead(), notes(roster(team), q.state(), "Judge the progress."), judgeTool, func(j judgement) error {
		switch {
		case j.Done:
			return nil
		case strings.TrimSpace(j.Instruction) == "":
			return errors.New("the instruction is missing")
		}
		return checkMember(team, j.Next)
	})
}

func (q *inquiry) state() string {
	if q.Plan == "" {
		return ""
	}
	return notes("Facts:\n"+q.Facts, "Plan:\n"+q.Plan, minutes(q.work)).Notes
}

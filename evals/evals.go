// Package evals tries a team on conversations whose outcome is known: test cases (case.go), which come from a file
// or from the store (shelf.go), and real messages that are replayed against an edit (replay.go).
//
// Each is a rehearsal: no tool with a side effect runs, approvals are refused, and nothing is sent or stored.
package evals

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"switchboard/agents"
	"switchboard/conversation"
)

// parallel is how many turns of one run or replay are under way at once.
const parallel = 8

// Spend counts usage against a team's day, as router.Router.Spend does. Nil counts nothing.
type Spend func(context.Context, *agents.Team, conversation.Usage) error

// desk is the agents.Desk of a turn that belongs to no session.
type desk struct {
	ctx   context.Context
	team  *agents.Team
	spend Spend
	load  func(ctx context.Context, id string) ([]byte, error) // nil if the turn has no files
}

func (desk) Checkpoint(conversation.Journal, []agents.Attachment) error { return nil }

func (d desk) Outlast() context.Context { return d.ctx }

func (d desk) Load(ctx context.Context, id string) ([]byte, error) {
	if d.load == nil {
		return nil, errors.New("a test has no files")
	}
	return d.load(ctx, id)
}

func (d desk) Spend(usage conversation.Usage) error {
	if d.spend == nil {
		return nil
	}
	return d.spend(d.ctx, d.team, usage)
}

// rehearse has the team answer a turn whose Handling is any agent's ID. The error says why there is no answer to judge.
func (d desk) rehearse(turn agents.Turn) (answer agents.Answer, err error) {
	defer func() {
		if failure := recover(); failure != nil { // no worker contains it here
			err = fmt.Errorf("panic: %v", failure)
		}
	}()
	if d.team.Service.Switch == agents.Stopped {
		return answer, errors.New("the team is stopped; set its switch to closed to test it while customers are kept away")
	}
	if err := errors.Join(d.ctx.Err(), d.Spend(conversation.Usage{})); err != nil {
		return answer, err
	}
	turn.Handling = d.team.Handling(seats(d.team)[turn.Handling], time.Now())
	turn.Desk, turn.Rehearsal, turn.Unattended = d, true, true
	if d.team.Service.Escalation != nil {
		turn.PersonPromise = "Someone from our staff will write to you here."
	}
	switch answer = d.team.Begin().Draft(d.ctx, turn); {
	case answer.Record.Status == conversation.Completed:
		return answer, nil
	case answer.Record.Problem != "":
		return answer, errors.New(answer.Record.Problem)
	}
	return answer, errors.New("the turn was stopped before it had an answer")
}

// seats maps the ID of each member, at any depth, to the value of Handling that gives it the conversation.
func seats(team *agents.Team) map[string]string {
	all := map[string]string{}
	for _, member := range team.Members {
		if member.Team != nil {
			for id, within := range seats(member.Team) {
				all[id] = member.ID + "/" + within
			}
		}
	}
	for _, member := range team.Members {
		all[member.ID] = member.ID
	}
	return all
}

// sideBySide works on a few items at a time, and keeps their order.
func sideBySide[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, item := range items {
		group.Go(func() error {
			results[i] = work(item)
			return nil
		})
	}
	_ = group.Wait() // none fails
	return results
}

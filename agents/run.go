package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"switchboard/conversation"
)

// maxRestarts is how often a turn starts over for a customer who keeps writing.
const maxRestarts = 3

// Run is one turn: one budget and one journal, for one or more drafts of its answer.
type Run struct {
	team    *Team
	budget  budget
	drafts  int
	journal []conversation.Step
}

// Begin starts a turn's clock.
func (t *Team) Begin() *Run {
	return &Run{team: t, budget: budget{limits: t.Limits, began: time.Now()}}
}

// Turn is what a team is asked.
type Turn struct {
	Handler *Agent              // the member that has the session
	Lines   []conversation.Line // the window, ending with the customer's lines that are to be answered
	Preview func(draft string)  // optional; receives the text so far, and "" when that is withdrawn
}

// Draft answers a turn. The text is empty unless the record says that it completed.
// A further call drops this draft and starts over, on what is left of the budget.
func (r *Run) Draft(ctx context.Context, turn Turn) (text string, record conversation.Run) {
	d := &draft{Run: r, number: r.drafts + 1, dialogue: dialogue(turn.Lines), preview: turn.Preview}
	if r.drafts++; d.number > 1 {
		r.journal = append(r.journal, conversation.Step{Path: strconv.Itoa(d.number), Kind: conversation.Restart})
	}
	limited, cancel := context.WithDeadlineCause(ctx, r.budget.deadline(), errTimeout)
	defer cancel()
	text, agent, err := d.handOff(limited, r.team.seats[turn.Handler.ID])

	record = conversation.Run{Status: conversation.Completed, Agent: agent.ID, Took: time.Since(r.budget.began), Usage: r.Usage(), Steps: r.journal}
	if err == nil {
		return text, record
	}
	record.Status, record.Problem = conversation.Failed, err.Error()
	if _, limit := errors.AsType[limitError](err); limit {
		record.Status = conversation.Limited
	} else if ctx.Err() != nil {
		record.Status = conversation.Cancelled
	}
	return "", record
}

var errTimeout = errors.New("timeout")

// CanRestart reports whether the current draft may be dropped for a newer message. It is safe to call during Draft.
func (r *Run) CanRestart(restarts int) bool { return restarts < maxRestarts && r.budget.halfLeft() }

// Usage is what the turn has spent so far.
func (r *Run) Usage() conversation.Usage { return r.budget.spent() }

// draft is one attempt at a turn's answer.
type draft struct {
	*Run
	number   int
	dialogue []Message
	preview  func(string)
}

// handOff passes the message from agent to agent until one answers, and returns the one that had it last.
func (d *draft) handOff(ctx context.Context, from *seat) (text string, _ *seat, err error) {
	had := []*seat{from}
	for {
		v := d.visit(ctx, had[len(had)-1])
		if hops := len(had) - 1; hops >= d.team.Limits.MaxHops && v.mayTransfer {
			v.forbidTransfers("transfers", fmt.Sprintf("the turn reached max_hops, %d", hops))
		}
		text, asked, err := v.work(ctx)
		if asked != nil && slices.Contains(had, asked.to) {
			v.forbidTransfers("a transfer to "+asked.to.ID, "it already had this message")
			text, asked, err = v.work(ctx)
		}
		if asked == nil {
			return text, v.seat, err
		}
		v.record(conversation.Step{Kind: conversation.Handoff, Subject: asked.to.ID, Detail: asked.reason})
		had = append(had, asked.to)
	}
}

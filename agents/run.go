package agents

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"switchboard/conversation"
)

// maxRestarts is how often a turn starts over for a customer who keeps writing.
const maxRestarts = 3

// Run is one turn: one budget and one journal, for one or more drafts of its answer.
type Run struct {
	team    *Team
	budget  budget
	journal journal
	storing chan struct{} // held while the journal is written
	resumed *conversation.Journal
	crew    crew

	// The current draft. Its number and root change under the journal's lock.
	drafts     int
	root       string // the start of its steps' paths
	turn       Turn
	overflowed atomic.Bool
}

// Begin starts a turn's clock.
func (t *Team) Begin() *Run {
	return &Run{team: t, budget: budget{limits: t.Limits, began: time.Now()}, storing: make(chan struct{}, 1)}
}

// Turn is what a team is asked.
type Turn struct {
	Handling string              // as Team.Handling gives it
	Summary  string              // of the lines before these
	Lines    []conversation.Line // the window, ending with the customer's lines that are to be answered
	Customer Customer
	Language string                  // the customer's, for the gateway's own texts
	Preview  func(draft string)      // optional; receives the text so far, and "" when that is withdrawn
	Observe  func(conversation.Step) // optional; receives each step as it is taken, and must not block
	Desk     Desk

	LeadOnly   bool // a coordinator works without members or helpers
	Unattended bool // nobody is there to answer a question or approve a call
	Rehearsal  bool // no tool with a side effect runs, approvals are refused, and no handoff is guessed or learnt
	// PersonPromise is what a customer who asks for staff is told. If it is set, agents have a tool to ask for them.
	PersonPromise string

	Approvals []conversation.Approval // those that are open
	Unsure    []string                // the tools that need approval because of an earlier call
	Decision  *Decision               // if set, the turn is about this and not about a message
	Response  *Response               // to the question at which a resumed run paused
}

// Desk is the session, as a run needs it. It is called concurrently.
type Desk interface {
	// Checkpoint stores the journal and its new files durably. It fails only if the session is no longer ours.
	Checkpoint(journal conversation.Journal, files []Attachment) error
	// Load reads a file of the session.
	Load(ctx context.Context, id string) ([]byte, error)
	// Outlast is the context for a side effect, which is seen through even if its draft is dropped.
	Outlast() context.Context
	// Spend counts usage against the team's day, and returns a LimitError once that is used up.
	Spend(usage conversation.Usage) error
}

// Answer is what a draft came to.
type Answer struct {
	Record conversation.Run
	// Dropped says that the draft's context ended, so that nothing is to be stored.
	Dropped bool

	Text     string                // the answer if the run completed, or the question if it waits
	Handling string                // who keeps the session after an answer
	Journal  *conversation.Journal // to resume from, if it waits
	Files    []conversation.File   // from tools, for the customer
	Unstored []Attachment          // the bytes of files that no checkpoint has stored

	Approvals  []conversation.Approval // newly asked for
	Unsure     []string                // tools that may have taken effect without the customer being told
	Escalation *conversation.Step      // the request for a person, if there was one
	Overflowed bool                    // the history was too long for a model
}

var errMisfit = errors.New("the team changed while this turn was under way, so it could not be resumed")

// Draft answers a turn. A further call drops this draft and starts over, on what is left of the budget.
func (r *Run) Draft(ctx context.Context, turn Turn) Answer {
	r.next(turn)
	limited, leave := r.crew.enter(ctx, "")
	defer leave()
	defer time.AfterFunc(time.Until(r.budget.deadline()), func() { r.crew.end("", errTimeout) }).Stop()
	if !time.Now().Before(r.budget.deadline()) { // as it may be for a run that is resumed
		r.crew.end("", errTimeout)
	}

	stage := r.team.stage(r, r.root, dialogue(turn.Summary, turn.Lines), r.turn.Handling)
	stage.final, stage.preview = true, turn.Preview
	var reply Reply
	var err error
	switch {
	case r.resumed != nil && r.resumed.Revision != r.team.Revision:
		err = errMisfit
	case turn.Decision != nil:
		reply, err = stage.carryOut(limited, *turn.Decision)
	default:
		reply, err = stage.play(limited)
	}
	return r.conclude(ctx, reply, err)
}

func (r *Run) next(turn Turn) {
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	if r.turn = turn; r.resumed != nil {
		r.turn.Handling = r.team.Handling(r.resumed.Handler, time.Now())
		return
	}
	r.drafts++
	if r.root = strconv.Itoa(r.drafts) + "/"; r.drafts > 1 {
		r.journal.add(entry{Step: conversation.Step{Path: r.root + "restart", Kind: conversation.Restart, At: time.Since(r.budget.began)}})
	}
}

func (r *Run) conclude(ctx context.Context, reply Reply, err error) Answer {
	a := Answer{Record: r.Record(), Overflowed: r.overflowed.Load()}
	a.Record.Agent = reply.Agent
	pause, paused := errors.AsType[*pause](err)
	switch {
	case err == nil:
		a.Record.Status, a.Text, a.Handling = conversation.Completed, reply.Text, reply.Handling
	case ctx.Err() != nil:
		a.Record.Status, a.Dropped = conversation.Cancelled, true
	case paused:
		_, _ = r.pin(context.Background()) // which has not ended
		stored, _ := r.stored()
		stored.Question, stored.Committed = pause.path, len(stored.Steps)
		a.Record.Status, a.Record.Agent, a.Text, a.Journal = conversation.Waiting, pause.agent, pause.question, &stored
	case errors.Is(err, errStopped):
		a.Record.Status = conversation.Cancelled
	case isLimit(err):
		a.Record.Status, a.Record.Problem = conversation.Limited, err.Error()
	default:
		a.Record.Status, a.Record.Problem = conversation.Failed, err.Error()
	}
	r.consequences(&a)
	return a
}

// Abandon ends a resumed run that is not to go on, such as one whose session a person has taken.
func (r *Run) Abandon() Answer { return r.conclude(context.Background(), Reply{}, errStopped) }

// consequences adds what the draft's tool calls leave behind.
func (r *Run) consequences(a *Answer) {
	ongoing := a.Record.Status == conversation.Waiting
	answered := a.Record.Status == conversation.Completed
	for _, call := range r.current(conversation.ToolCall) {
		for _, file := range call.Files {
			if answered && !slices.Contains(a.Files, file) {
				a.Files = append(a.Files, file)
			}
		}
		// With no answer, the customer will ask again for what may have been done.
		unsure := call.Outcome == conversation.Unknown || call.Effect && call.Outcome == conversation.Done && !answered && !ongoing
		if unsure && !slices.Contains(a.Unsure, call.Subject) {
			a.Unsure = append(a.Unsure, call.Subject)
		}
	}
	a.Approvals, a.Escalation = r.requested(), r.escalation()
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	a.Unstored = r.journal.files
}

// Record is the run so far. It is safe to call during Draft.
func (r *Run) Record() conversation.Run {
	return conversation.Run{Status: conversation.Running, Team: r.team.ID, Began: r.budget.began, Took: time.Since(r.budget.began), Usage: r.budget.spent(), Steps: r.trace()}
}

// IfRestartable calls drop, and reports so, if the current draft may be dropped for a newer message.
// No side effect can begin meanwhile. It is safe to call during Draft.
func (r *Run) IfRestartable(drop func()) bool {
	spare := r.budget.halfLeft()
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	if !spare || r.drafts > maxRestarts || r.journal.key != "" {
		return false
	}
	drop()
	return true
}

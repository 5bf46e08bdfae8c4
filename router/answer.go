package router

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/texts"
)

var errWroteAgain = errors.New("the customer wrote again")

// answer runs one turn on the front of the inbox, and commits it.
func (w *worker) answer() error {
	if w.inbox[0].Kind == channels.Reset {
		t := w.newTurn(w.inbox[:1], nil)
		t.tell(texts.Reset)
		forget(&t.State)
		_, err := t.commit()
		return err
	}
	window, err := persist(w.ctx, func() ([]conversation.Line, error) { return w.windows.read(w.ctx, w.lease.Session, w.state) })
	if err != nil {
		return nil // the worker was stopped, which the next step deals with
	}
	run := w.route.Team.Begin()
	defer func() { w.meter.add(w.route.Team, agents.Tokens(run.Usage())) }()

	for restarts := 0; !w.released && w.ctx.Err() == nil; restarts++ {
		batch := w.batch()
		whole := len(batch) == w.backlog // else a new message would not join this turn anyway
		mayRestart := func() bool { return whole && run.CanRestart(restarts) }

		t := w.newTurn(batch, window)
		if w.compose(t, run, mayRestart) {
			t.OnlyIfQuiet = t.has(channels.Text) && mayRestart()
			if applied, err := t.commit(); applied || err != nil {
				return err
			}
		} else if w.ctx.Err() == nil {
			if err := w.refresh(); err != nil {
				return err
			}
		}
	}
	return nil
}

// batch is the messages that one turn answers: those before a reset that fit the window, and always the first.
func (w *worker) batch() []channels.Message {
	room := w.route.Team.Limits.WindowChars
	for i, m := range w.inbox {
		if room -= agents.Size(m.Text); i > 0 && (room < 0 || m.Kind == channels.Reset) {
			return w.inbox[:i]
		}
	}
	return w.inbox
}

// compose writes the turn's replies: the gateway's own texts, and the team's answer if there are words to answer.
// It returns false if the draft was dropped.
func (w *worker) compose(t *turn, run *agents.Run, mayRestart func() bool) bool {
	team, asked := w.route.Team, slices.Concat(t.window, t.Lines)
	if t.has(channels.Start) {
		t.tell(texts.Intro)
	}
	if t.has(channels.Unreadable) {
		t.tell(texts.Unreadable)
	}
	if !t.has(channels.Text) {
		return true
	}
	if w.meter.exhausted(team) {
		t.unanswered(fmt.Sprintf("the team reached daily_tokens, %d", team.Limits.DailyTokens))
		if today := team.Day(time.Now()); t.State.ToldLimit != today {
			t.State.ToldLimit = today
			t.tell(texts.Guardrail)
		}
		return true
	}

	text, record := w.draft(run, asked, mayRestart)
	switch record.Status {
	case conversation.Completed:
		t.State.Handling = record.Agent
		t.say(conversation.Line{Role: conversation.Agent, Agent: record.Agent, Text: text})
	case conversation.Cancelled:
		return false
	case conversation.Limited:
		t.unanswered(record.Problem)
		t.tell(texts.Guardrail)
	default:
		t.unanswered(record.Problem)
		t.tell(texts.Fallback)
	}
	t.Lines[len(t.Lines)-1].Run = &record
	return true
}

// draft asks the team, and gives up as soon as the customer writes again, if the turn may still start over.
func (w *worker) draft(run *agents.Run, lines []conversation.Line, mayRestart func() bool) (string, conversation.Run) {
	ctx, cancel := context.WithCancelCause(w.ctx)
	defer cancel(nil)
	defer w.watchInbox(func() {
		if mayRestart() {
			cancel(errWroteAgain)
		}
	})()
	defer w.showTyping(ctx)()

	turn := agents.Turn{Handler: w.route.Team.Handler(w.state.Handling, w.state.LastTurn), Lines: lines}
	if previewer, ok := w.route.Channel.(channels.Previewer); ok {
		turn.Preview = previewer.Preview(ctx, w.contact.Address)
	}
	return run.Draft(ctx, turn)
}

// watchInbox calls onArrival whenever this process accepts a message that the worker has not read, until stop.
// A message that another gateway accepts is noticed by the commit.
func (w *worker) watchInbox(onArrival func()) (stop func()) {
	known := w.inboxEnd
	w.mu.Lock()
	defer w.mu.Unlock()
	w.onArrival = func() {
		if w.arrived > known {
			onArrival()
		}
	}
	w.onArrival()
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.onArrival = nil
	}
}

func (w *worker) notify(inboxEnd int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.arrived = max(w.arrived, inboxEnd); w.onArrival != nil {
		w.onArrival()
	}
}

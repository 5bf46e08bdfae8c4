package router

import (
	"slices"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/texts"
)

// answering is one turn of the agents, over all its drafts.
type answering struct {
	*turn
	run    *agents.Run       // nil until the team is asked
	record *conversation.Run // nil if there was nothing for the team
	whole  bool              // the batch is the whole inbox, so a new message would join it
}

// answer runs one turn on the front of the inbox, and commits it.
func (w *worker) answer() error {
	defer w.showTyping()()
	for a := (answering{}); !w.released && w.ctx.Err() == nil && !w.overruled(&w.state, 0); {
		n, err := w.readBatch()
		if err == nil {
			a.turn, err = w.newTurn()
		}
		if err != nil {
			return err
		}
		a.record, a.whole = nil, n > 0 && n == w.backlog() && !w.inbox[0].alone()
		var done bool
		if a.compose(n) {
			done, err = a.conclude()
		} else if w.ctx.Err() == nil {
			if w.state.Begun != nil {
				a.run = nil // it is resumed: a fresh draft would repeat its side effects
			}
			err = w.reread()
		}
		if done || err != nil {
			return err
		}
	}
	return nil
}

// conclude commits the turn, unless the customer has written again and it may still start over.
func (a *answering) conclude() (done bool, err error) {
	w := a.w
	a.State.Begun, a.State.Refilled = nil, w.refilledAfterTurn()
	a.OnlyIfQuiet = a.whole && a.run != nil && a.run.IfRestartable(func() {})
	var asked item
	if a.Consume > 0 {
		asked = w.inbox[0]
	}
	if a.record != nil {
		a.publish(asked.Request)
	}
	if done, err = a.commit(); !done && err == nil && w.batch() == a.Consume {
		a.OnlyIfQuiet = false // what arrived does not join this turn
		done, err = a.commit()
	}
	if done {
		a.account(asked)
	}
	return done, err
}

// compose writes the turn's replies to n items: the gateway's own texts, and the team's answer. It returns false if the draft was dropped.
func (a *answering) compose(n int) bool {
	w := a.w
	if n > 0 && w.inbox[0].Decision != nil {
		return a.carryOut(w.inbox[0].Decision)
	}
	h := a.hear(n)
	question := agents.Turn{Lines: a.visible()}
	if h.start {
		a.tell(texts.Intro)
	}
	if h.unreadable {
		a.tell(texts.Unreadable)
	}
	if h.cut {
		a.tell(texts.Guardrail)
	}
	if h.person {
		a.wantPerson(a.lately())
		a.say(conversation.Line{Role: conversation.Gateway, Text: a.promise()})
	}
	if h.reset {
		a.tell(texts.Reset)
		a.forget()
	}
	if n > 0 && !h.words && !a.State.Owed || a.declines() {
		return true
	}
	if n > 0 && w.inbox[0].Request != nil {
		question.Unattended = w.inbox[0].Request.Unattended
	}
	paused := a.State.Paused
	if paused != nil {
		question.Response = &agents.Response{Text: a.said(), TimedOut: n == 0}
		question.Lines = slices.DeleteFunc(slices.Clone(question.Lines), func(l conversation.Line) bool { return l.Seq >= paused.Lines })
	}
	if question.Lines = upToCustomer(question.Lines); len(question.Lines) == 0 {
		a.State.Owed, a.State.Paused = false, nil
		return true
	}
	answer := a.draft(question, paused)
	if !answer.Dropped {
		if paused != nil {
			answer.Record.Resumes = paused.Item
		}
		a.State.Paused, a.State.Owed = nil, false
		a.settle(answer, question.Lines[len(question.Lines)-1].Seq+1)
	}
	return !answer.Dropped
}

// upToCustomer drops what follows the customer's last line, since a prompt ends with that.
func upToCustomer(lines []conversation.Line) []conversation.Line {
	for i, line := range slices.Backward(lines) {
		if line.Role == conversation.Customer && !line.Hidden {
			return lines[:i+1]
		}
	}
	return nil
}

// declines deals with a turn that the team is not to be given, and reports whether this is one.
func (a *answering) declines() bool {
	w, s := a.w, &a.State
	ongoing := s.Begun != nil || s.Paused != nil
	record := conversation.Run{Status: conversation.Failed, Team: w.team.ID, Began: time.Now()}
	told, text := "", texts.Closed
	switch position, kill := w.first+1, w.team.Service.Switch; {
	case a.Consume > 0 && slices.Contains(s.Cancelled, position):
		record.Status, text = conversation.Cancelled, texts.Stopped
		s.Cancelled = slices.DeleteFunc(slices.Clone(s.Cancelled), func(p int64) bool { return p <= position })
	case kill == agents.Stopped || kill == agents.Closed && !ongoing:
		record.Problem, told = "the team is switched off", "closed"
	case s.Begun == nil && w.flooded(0):
		record.Status, record.Problem, told, text = conversation.Limited, tooMany, "flood", texts.Guardrail
	case ongoing:
		return false
	default:
		if record.Problem = w.exhausted(w.team); record.Problem == "" {
			return false
		}
		record.Status, told, text = conversation.Limited, w.team.Day(time.Now()), texts.Guardrail
	}
	a.abandon()
	a.unanswered(record.Problem)
	if record.Problem == tooMany {
		a.hide(func(conversation.Line) bool { return true }) // or the model would be paid to summarise them
	}
	if s.Told != told || told == "" || w.route.Name == API {
		a.tell(text)
	}
	s.Told, s.Owed = told, false
	a.attach(record)
	return true
}

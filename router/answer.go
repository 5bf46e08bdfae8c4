package router

import (
	"slices"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/sessions"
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
	defer w.showTyping(w.ctx)()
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
			_, err = w.write(sessions.Change{State: w.state}) // to read the inbox again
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
		return a.carryOut(&w.inbox[0])
	}
	h := a.hear(n)
	question := agents.Turn{Lines: a.visible()}
	if h.start {
		a.tell(texts.Intro)
	}
	if h.unreadable {
		a.tell(texts.Unreadable)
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
		question.Lines = slices.DeleteFunc(question.Lines, func(l conversation.Line) bool { return l.Seq >= paused.Lines })
	}
	if question.Lines = upToCustomer(question.Lines); len(question.Lines) == 0 {
		a.State.Owed, a.State.Paused = false, nil
		return true
	}
	answer := a.draft(question, paused)
	if !answer.Dropped {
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
	if s.Told != told || told == "" || w.route.Name == API {
		a.tell(text)
	}
	s.Told, s.Owed = told, false
	a.attach(record)
	return true
}

// settle writes what a run came to. End is the line after the last that it saw.
func (a *answering) settle(answer agents.Answer, end int64) {
	w, record := a.w, answer.Record
	a.consequences(answer)
	a.State.Told = ""
	if !slices.ContainsFunc(a.Lines, func(l conversation.Line) bool { return l.Hidden && l.Problem != "" }) {
		a.State.Problem = "" // unless this very turn has held a message back
	}
	reply := conversation.Line{Role: conversation.Agent, Agent: record.Agent, Text: answer.Text, Files: answer.Files}
	switch record.Status {
	case conversation.Completed:
		if a.State.Handling = answer.Handling; answer.Text != "" {
			a.say(reply)
		}
	case conversation.Waiting:
		item := a.say(reply).Item
		a.State.Paused = &sessions.Paused{Journal: *answer.Journal, Lines: end, Item: item, Until: time.Now().Add(w.team.Interaction.InputTimeout)}
	case conversation.Cancelled:
		a.tell(texts.Stopped)
	case conversation.Limited:
		a.unanswered(record.Problem)
		a.tell(texts.Guardrail)
	default:
		a.unanswered(record.Problem)
		a.hidePhotos()
		a.tell(texts.Fallback)
	}
	if answer.Overflowed {
		a.room /= 2
	}
	a.attach(record)
}

// attach keeps a run's record beside the turn's last line.
func (a *answering) attach(record conversation.Run) {
	if len(a.Lines) == 0 || a.Lines[len(a.Lines)-1].Run != nil {
		a.note("The team was asked.")
	}
	a.record = &record
	a.Lines[len(a.Lines)-1].Run = a.record
}

// hidePhotos keeps a picture that a provider may have choked on out of every later prompt.
func (t *turn) hidePhotos() {
	for i := range t.Lines {
		if line := &t.Lines[i]; line.Role == conversation.Customer && slices.ContainsFunc(line.Files, agents.IsPhoto) && t.w.team.Sees() {
			line.Hidden = true
		}
	}
}

// consequences keeps what a run's tool calls leave behind, however it ended.
func (t *turn) consequences(answer agents.Answer) {
	for _, file := range answer.Unstored {
		keep(&t.Blobs, file)
	}
	for _, tool := range answer.Unsure {
		if !slices.Contains(t.State.Unsure, tool) {
			t.State.Unsure = append(slices.Clip(t.State.Unsure), tool)
		}
	}
	for _, approval := range answer.Approvals {
		t.State.Approvals = append(slices.Clip(t.State.Approvals), approval)
		t.alert(Event{Type: ApprovalPending, Agent: approval.Agent, Text: t.w.team.NameOf(approval.Agent) + " asks for approval to call " + approval.Tool + "."})
	}
	if asked := answer.Escalation; asked != nil {
		t.wantPerson(asked.Detail)
	}
}

// abandon ends the runs that are begun or paused, and keeps what they did for operators.
func (t *turn) abandon() {
	end := func(journal conversation.Journal) {
		answer := t.w.team.Resume(journal).Abandon()
		t.consequences(answer)
		t.note("A run was ended before it had answered.").Run = &answer.Record
	}
	begun, paused := t.State.Begun, t.State.Paused
	if begun != nil {
		end(begun.Journal)
	}
	if paused != nil && (begun == nil || begun.Journal.Key != paused.Journal.Key) {
		end(paused.Journal)
	}
	t.State.Begun, t.State.Paused = nil, nil
}

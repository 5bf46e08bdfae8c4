package router

import (
	"slices"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/sessions"
	"switchboard/texts"
)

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
		// A picture may be what the provider choked on.
		a.hide(func(l conversation.Line) bool { return w.team.Sees() && slices.ContainsFunc(l.Files, agents.IsPhoto) })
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

// hide keeps some of the customer's lines of this turn out of every later prompt.
func (t *turn) hide(which func(conversation.Line) bool) {
	for i := range t.Lines {
		if line := &t.Lines[i]; line.Role == conversation.Customer && which(*line) {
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
		t.doubt(tool)
	}
	for _, approval := range answer.Approvals {
		t.State.Approvals = append(slices.Clip(t.State.Approvals), approval)
		t.alert(Event{Type: ApprovalPending, Agent: approval.Agent, Text: t.w.team.NameOf(approval.Agent) + " asks for approval to call " + approval.Tool + "."})
	}
	if asked := answer.Escalation; asked != nil {
		t.wantPerson(asked.Detail)
	}
}

// doubt has the next call of a tool wait for approval, since it may have taken effect without the agents knowing.
func (t *turn) doubt(tool string) {
	if !slices.Contains(t.State.Unsure, tool) {
		t.State.Unsure = append(slices.Clip(t.State.Unsure), tool)
	}
}

// abandon ends the runs that are begun or paused, and keeps what they did for operators.
func (t *turn) abandon() {
	begun, paused := t.State.Begun, t.State.Paused
	end := func(journal conversation.Journal) {
		answer := t.w.team.Resume(journal).Abandon()
		if paused != nil && paused.Journal.Key == journal.Key {
			answer.Record.Resumes = paused.Item
		}
		t.consequences(answer)
		t.note("A run was ended before it had answered.").Run = &answer.Record
	}
	if begun != nil {
		t.closeDecision(begun)
		end(begun.Journal)
	}
	if paused != nil && (begun == nil || begun.Journal.Key != paused.Journal.Key) {
		end(paused.Journal)
	}
	t.State.Begun, t.State.Paused = nil, nil
}

package router

import (
	"cmp"
	"context"
	"slices"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// Entry is a line of a transcript, with its run.
type Entry struct {
	conversation.Line
	AgentName string
	RunID     string            // set if it has a run
	Delivery  channels.Delivery // empty unless it is a reply
}

// Transcript is a page of one session.
type Transcript struct {
	Summary
	Entries    []Entry
	Remembered int64               // the Seq of the first line that agents still see
	Memory     string              // what they know of the lines before it
	Inbox      []conversation.Line // the first of the waiting messages, which have no Seq yet
	Open       []Approval
	Members    []*agents.Agent // of its team
	Twin       sessions.ID     // another session of the same person, if there was one
}

// Transcript reads up to limit lines of a session before a Seq, or its latest ones if that is 0.
func (r *Router) Transcript(ctx context.Context, id sessions.ID, before int64, limit int) (Transcript, error) {
	s, err := r.store.Get(ctx, id)
	if err != nil {
		return Transcript{}, err
	}
	team := r.routeOf(s.Contact.Channel).teamOf(s.Contact.Address, &s.State)
	t := Transcript{Summary: r.summary(s), Remembered: s.State.Window, Memory: s.State.Memory.Summary, Open: r.undecided(s)}
	t.Members = slices.DeleteFunc(slices.Clone(team.Members), func(a *agents.Agent) bool { return a.ID == "" || a.Briefed })
	if t.Twin, err = r.aliases.twin(ctx, id); err != nil {
		return Transcript{}, err
	}
	end := min(cmp.Or(before, s.State.Lines), s.State.Lines)
	lines, err := r.store.Lines(ctx, id, sessions.Span{From: max(0, end-int64(limit)), To: end, Details: true})
	for _, line := range lines {
		entry := Entry{Line: line, AgentName: team.NameOf(line.Agent), Delivery: deliveryOf(line, s.State)}
		if line.Run != nil {
			entry.RunID = runID(id, line.Item)
		}
		t.Entries = append(t.Entries, entry)
	}
	for _, it := range itemsIn(s.Inbox) {
		if it.Decision == nil && it.Undelivered == nil {
			t.Inbox = append(t.Inbox, it.line())
		}
	}
	return t, err
}

// File reads the bytes of a file in a session's transcript.
func (r *Router) File(ctx context.Context, id sessions.ID, file string) ([]byte, error) {
	return r.store.Blob(ctx, id, file)
}

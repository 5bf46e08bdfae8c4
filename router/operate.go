package router

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"switchboard/conversation"
	"switchboard/sessions"
)

// Summary is a session as operators see it.
type Summary struct {
	ID           sessions.ID
	Contact      conversation.Contact
	Team         string // empty if its channel is no longer configured
	Handling     string // the ID of the agent that answers its next message
	HandlingName string
	LastMessage  time.Time
	Waiting      int    // messages that are not yet answered
	Problem      string // what is wrong with its latest turn or reply
}

func (r *Router) summary(s sessions.Session) Summary {
	summary := Summary{
		ID: s.ID, Contact: s.Contact, Handling: s.State.Handling, HandlingName: s.State.Handling,
		LastMessage: s.LastMessage, Waiting: s.Inbox.Len(), Problem: s.State.Problem,
	}
	if s.State.Retry.Reason != "" {
		summary.Problem = "a reply is waiting to be sent again: " + s.State.Retry.Reason
	}
	if route := r.routes[s.Contact.Channel]; route != nil {
		agent := route.Team.Handler(s.State.Handling, s.State.LastTurn)
		summary.Team, summary.Handling, summary.HandlingName = route.Team.ID, agent.ID, agent.Name
	} else if s.Inbox.Len()+len(s.State.Outbox) > 0 {
		summary.Problem = cmp.Or(summary.Problem, "its channel is not configured on this gateway")
	}
	return summary
}

// Sessions lists up to limit sessions, latest message first. Next is zero after the last page.
func (r *Router) Sessions(ctx context.Context, after sessions.Cursor, limit int) (page []Summary, next sessions.Cursor, _ error) {
	list, err := r.store.List(ctx, after, limit+1)
	if len(list) > limit {
		list = list[:limit]
		next = sessions.Cursor{LastMessage: list[limit-1].LastMessage, ID: list[limit-1].ID}
	}
	for _, s := range list {
		page = append(page, r.summary(s))
	}
	return page, next, err
}

// Delivery is how far a reply has got.
type Delivery string

// The states of a reply.
const (
	Pending Delivery = "pending"
	Sent    Delivery = "sent"
	Failed  Delivery = "failed"
)

// Entry is a line of a transcript, with its run.
type Entry struct {
	conversation.Line
	AgentName string
	Delivery  Delivery // empty for a customer's line
}

// Transcript is a page of one session.
type Transcript struct {
	Summary
	Entries    []Entry
	Remembered int64               // the Seq of the first line that agents still see
	Inbox      []conversation.Line // the first of the waiting messages, which have no Seq yet
}

// Transcript reads up to limit lines of a session before a Seq, or its latest ones if that is 0.
func (r *Router) Transcript(ctx context.Context, id sessions.ID, before int64, limit int) (Transcript, error) {
	s, err := r.store.Get(ctx, id)
	if err != nil {
		return Transcript{}, err
	}
	end := min(cmp.Or(before, s.State.Lines), s.State.Lines)
	lines, err := r.store.Lines(ctx, id, sessions.Span{From: max(0, end-int64(limit)), To: end, Runs: true})
	if err != nil {
		return Transcript{}, err
	}
	t := Transcript{Summary: r.summary(s), Remembered: s.State.Window}
	for _, line := range lines {
		entry := Entry{Line: line, AgentName: line.Agent, Delivery: deliveryOf(line, s.State)}
		if route := r.routes[s.Contact.Channel]; route != nil {
			entry.AgentName = route.Team.NameOf(line.Agent)
		}
		t.Entries = append(t.Entries, entry)
	}
	for _, m := range messagesIn(s.Inbox) {
		t.Inbox = append(t.Inbox, lineOf(m))
	}
	return t, nil
}

func deliveryOf(line conversation.Line, state sessions.State) Delivery {
	switch {
	case line.Role == conversation.Customer:
		return ""
	case line.Problem != "":
		return Failed
	case slices.ContainsFunc(state.Outbox, func(p conversation.Part) bool { return p.Line == line.Seq }):
		return Pending
	}
	return Sent
}

// Forget has the agents start afresh, at the default agent. The transcript stays, and so do waiting messages and replies.
func (r *Router) Forget(ctx context.Context, id sessions.ID) error {
	return r.edit(ctx, id, forget)
}

// Erase removes everything about a session.
func (r *Router) Erase(ctx context.Context, id sessions.ID) error {
	if err := r.dismiss(ctx, id); err != nil {
		return err
	}
	defer r.windows.drop(id)
	return r.store.Erase(ctx, id)
}

// edit takes a session from whoever works on it, changes its state, and hands it back to the workers.
func (r *Router) edit(ctx context.Context, id sessions.ID, change func(*sessions.State)) error {
	if err := r.dismiss(ctx, id); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // a session that is seized must be released
	work, err := r.store.Seize(ctx, id)
	if err != nil {
		return err
	}
	change(&work.State)
	defer r.wake()
	for number, saved := int64(1), (sessions.Saved{Inbox: work.Inbox}); err == nil && !saved.Released; number++ {
		saved, err = r.store.Save(ctx, sessions.Change{
			Lease: work.Lease(), Number: number, State: work.State, InboxEnd: saved.Inbox.End, Release: true, Due: time.Now(),
		})
	}
	return err
}

// dismiss stops this process's worker on a session. It waits for a send under way to be marked, so that it is not repeated.
func (r *Router) dismiss(ctx context.Context, id sessions.ID) error {
	w := r.crew.worker(id)
	if w == nil {
		return nil
	}
	w.stop(sessions.ErrLeaseLost)
	select {
	case <-w.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Ready reports whether messages are being stored and answered.
func (r *Router) Ready(ctx context.Context) error {
	if !r.crew.accepting.Load() {
		return errors.New("the gateway is starting or stopping")
	}
	return r.store.Ping(ctx)
}

package router

import (
	"context"
	"errors"
	"slices"
	"strings"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// Approval is a tool call that waits for an operator. Its ID starts with its session's.
type Approval struct {
	conversation.Approval
	AgentName string
	Session   Summary
}

// decision is an operator's word on an approval, as an inbox keeps it.
type decision struct {
	Approval string `json:"approval"`
	Approved bool   `json:"approved"`
	Note     string `json:"note,omitempty"`
	By       string `json:"by"`
}

// SessionOf is the session that the ID of an approval or a run belongs to.
func SessionOf(id string) sessions.ID {
	session, _, _ := strings.Cut(id, "-")
	return sessions.ID(session)
}

// Approvals lists the open approvals of up to limit sessions that match a filter.
func (r *Router) Approvals(ctx context.Context, filter Filter, after sessions.Cursor, limit int) (open []Approval, next sessions.Cursor, _ error) {
	page, next, err := r.scan(ctx, approvalList, r.matcher(filter), after, limit)
	if err != nil {
		return nil, next, err
	}
	for _, s := range page {
		if s.Inbox.Len() > 0 { // it may hold a decision
			if s, err = r.store.Get(ctx, s.ID); errors.Is(err, sessions.ErrNotFound) {
				continue
			} else if err != nil {
				return nil, next, err
			}
		}
		open = append(open, r.undecided(s)...)
	}
	return open, next, nil
}

func (r *Router) undecided(s sessions.Session) (open []Approval) {
	if len(s.State.Approvals) == 0 {
		return nil
	}
	items, team := itemsIn(s.Inbox), r.routeOf(s.Contact.Channel).teamOf(s.Contact.Address, &s.State)
	for _, a := range s.State.Approvals {
		if !slices.ContainsFunc(items, func(it item) bool { return it.Decision != nil && it.Decision.Approval == a.ID }) {
			a.ID = string(s.ID) + "-" + a.ID
			open = append(open, Approval{Approval: a, AgentName: team.NameOf(a.Agent), Session: r.summary(s)})
		}
	}
	return open
}

// Decide approves or refuses a call. The first decision stands. The note is for the agent.
func (r *Router) Decide(ctx context.Context, id string, approved bool, note, by string) error {
	if err := checkText("note", note); err != nil {
		return err
	}
	_, own, _ := strings.Cut(id, "-")
	session, err := r.store.Get(ctx, SessionOf(id))
	switch {
	case err != nil && !errors.Is(err, sessions.ErrNotFound):
		return err
	case !slices.ContainsFunc(session.State.Approvals, func(a conversation.Approval) bool { return a.ID == own }):
		return NotFound("open approval")
	case approved && r.routeOf(session.Contact.Channel).teamOf(session.Contact.Address, &session.State).Service.Switch == agents.Stopped:
		return Conflict("the team is stopped, so it can make no call")
	}
	it := item{Message: channels.Message{ID: "decision:" + own}, Decision: &decision{Approval: own, Approved: approved, Note: note, By: by}}
	end, err := r.enqueue(ctx, session.ID, session.Contact, it, nil)
	if err == nil && end == 0 {
		return Conflict("it has been decided already")
	}
	return err
}

// carryOut is compose for a decision: an approved call is made, and its agent tells the customer.
func (a *answering) carryOut(d *decision) bool {
	s := &a.State
	approval, open := a.takeDecision()
	if !open {
		return true
	}
	if a.w.team.Service.Switch == agents.Stopped {
		a.abandon()
		s.Problem = "the team was stopped before it acted on a decision"
		return true
	}
	silent := !s.HumanUntil.IsZero()
	answer := a.draft(agents.Turn{Lines: a.visible(), Decision: &agents.Decision{Approval: approval, Approved: d.Approved, Note: d.Note, Silent: silent}}, nil)
	switch {
	case answer.Dropped:
		return false
	case silent:
		a.consequences(answer)
		a.attach(answer.Record)
		a.Lines[len(a.Lines)-1].Files = answer.Files // for the person who has the session
	default:
		a.settle(answer, s.Lines)
	}
	return true
}

// closeDecision keeps a decision whose run is abandoned from being carried out a second time.
func (t *turn) closeDecision(begun *sessions.Begun) {
	if begun.Messages > 0 && t.Consume == 0 && t.w.inbox[0].Decision != nil {
		t.takeDecision()
		t.State.Problem = "an approved call was begun, and the customer was not told what came of it"
	}
}

// takeDecision consumes the decision at the front of the inbox, and closes its approval if that is still open.
func (t *turn) takeDecision() (_ conversation.Approval, open bool) {
	d, s := t.w.inbox[0].Decision, &t.State
	t.Consume = 1
	i := slices.IndexFunc(s.Approvals, func(open conversation.Approval) bool { return open.ID == d.Approval })
	if i < 0 {
		t.note("A decision came for an approval that had been cancelled.")
		return conversation.Approval{}, false
	}
	approval, verdict := s.Approvals[i], " refused"
	s.Approvals = slices.Delete(slices.Clone(s.Approvals), i, i+1)
	if d.Approved {
		verdict, s.Unsure = " approved", slices.DeleteFunc(slices.Clone(s.Unsure), func(tool string) bool { return tool == approval.Tool })
	}
	t.note(d.By + verdict + " the call of " + approval.Tool + ".")
	return approval, true
}

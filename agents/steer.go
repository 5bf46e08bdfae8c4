package agents

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"

	"switchboard/conversation"
)

// ErrStopped ends a turn that the customer or an operator has stopped.
var ErrStopped = errors.New("the team was stopped")

// crew is who is at work in a run, so that an operator can stop them.
type crew struct {
	mu      sync.Mutex
	working map[*context.CancelCauseFunc]string // to an agent's ID, or "" for the whole team
}

func (c *crew) enter(ctx context.Context, agent string) (_ context.Context, leave func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.working == nil {
		c.working = map[*context.CancelCauseFunc]string{}
	}
	c.working[&cancel] = agent
	return ctx, func() {
		cancel(nil)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.working, &cancel)
	}
}

// Stop ends a member's task, which its lead is then told, or with "" the whole turn. It reports whether they were at work.
func (r *Run) Stop(member string) (found bool) {
	cause := ErrStopped
	if member != "" {
		cause = setback{errors.New("an operator stopped it")}
	}
	r.crew.mu.Lock()
	defer r.crew.mu.Unlock()
	for cancel, agent := range r.crew.working {
		if agent == member {
			(*cancel)(cause)
			found = true
		}
	}
	return found
}

// Tell gives a member an operator's words before its next model call, or with "" the lead. It reports whether there is such a member.
func (r *Run) Tell(member, text string) bool {
	if member == "" {
		member = r.team.Default
	}
	_, s := r.team.find(member)
	for s != nil && s.Team != nil {
		s = s.Team.seats[s.Team.Default]
	}
	if s != nil {
		// Outside any draft's paths, so that it outlives a restart.
		r.put(entry{Step: conversation.Step{Path: "mail/" + rand.Text(), Kind: conversation.Mail, Subject: s.ID, Detail: text}})
	}
	return s != nil
}

// unread is the mail that this visit has not been shown.
func (v *visit) unread() (notes []string) {
	j := &v.run.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range j.entries[v.mailRead:] {
		current := strings.HasPrefix(e.Path, v.run.root) || strings.HasPrefix(e.Path, "mail/")
		if e.Kind != conversation.Mail || !current || e.Subject != v.ID && e.Subject != "" {
			continue
		}
		from := "An operator"
		if e.Agent != "" {
			from = v.run.team.NameOf(e.Agent)
		} else if e.Subject == "" {
			from = "The customer"
		}
		if e.Subject != "" || !v.blind {
			notes = append(notes, from+" writes: "+e.Detail)
		}
	}
	v.mailRead = len(j.entries)
	return notes
}

package agents

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"switchboard/conversation"
)

// errStopped ends a turn that the customer or an operator has stopped.
var errStopped = errors.New("the team was stopped")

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
	cause := errStopped
	if member != "" {
		cause = setback{errors.New("an operator stopped it")}
	}
	return r.crew.end(member, cause)
}

func (c *crew) end(member string, cause error) (found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for cancel, agent := range c.working {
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
	if s != nil {
		// Outside any draft's paths, so that it outlives a restart.
		r.put(entry{Step: conversation.Step{Path: "mail/" + rand.Text(), Kind: conversation.Mail, Subject: s.agent().ID, Detail: text}})
	}
	return s != nil
}

// readMail adds the mail that has come to the prompt of the next call. The place of a step in the journal says how much
// had come, so that a resumed run reads the same mail before the same call.
func (v *visit) readMail(replaying bool) {
	j := &v.run.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(v.unread(len(j.entries))) == 0 {
		return
	}
	path := v.mailPath(v.calls)
	if _, read := j.places[path]; !read {
		if replaying {
			return
		}
		j.add(entry{Step: conversation.Step{Path: path, At: time.Since(v.run.budget.began), Kind: conversation.Remark, Agent: v.ID, Detail: "read its mail"}})
	}
	v.messages = withNote(v.messages, strings.Join(v.unread(j.places[path]), "\n"))
	v.mailRead = j.places[path]
}

func (v *visit) mailPath(call int) string { return v.path + "/" + strconv.Itoa(call) + "/mail" }

// lateMail reports whether words came too late for the latest call, and another can be made for them.
func (v *visit) lateMail() bool {
	j := &v.run.journal
	j.mu.Lock()
	waiting := len(v.unread(len(j.entries))) > 0
	j.mu.Unlock()
	if !waiting {
		return false
	}
	_, read := j.find(v.mailPath(v.calls + 1))
	return read || v.run.budget.allows(v.Agent, v.final)
}

// unread is the mail before a place in the journal that this visit has not been shown. The journal is locked.
func (v *visit) unread(before int) (notes []string) {
	for i := v.mailRead; i < before; i++ {
		e := &v.run.journal.entries[i]
		if e.Kind != conversation.Mail || !strings.HasPrefix(e.Path, v.run.root) && !strings.HasPrefix(e.Path, "mail/") {
			continue
		}
		switch {
		case e.Subject == "" && !v.Briefed:
			notes = append(notes, "The customer writes: "+e.Detail)
		case e.Subject == v.ID && e.Agent == "":
			notes = append(notes, "An operator writes: "+e.Detail)
		case e.Subject == v.ID:
			notes = append(notes, v.run.team.NameOf(e.Agent)+" writes: "+e.Detail)
		}
	}
	return notes
}

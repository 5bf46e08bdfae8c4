package router

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"switchboard/conversation"
	"switchboard/sessions"
)

// edit takes a session from whoever works on it, commits a change, and hands it back to the workers.
// Any draft is dropped. The session is released even if the change is refused.
func (r *Router) edit(ctx context.Context, id sessions.ID, change func(*turn) error) error {
	const tries = 3 // another operator may seize it from us
	for try := 1; ; try++ {
		if err := r.editOnce(ctx, id, change); !errors.Is(err, sessions.ErrLeaseLost) || try == tries {
			return err
		}
	}
}

func (r *Router) editOnce(ctx context.Context, id sessions.ID, change func(*turn) error) error {
	if err := r.dismiss(ctx, id); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sessions.LeaseTime) // a session that is seized must be released
	defer cancel()
	work, err := r.store.Seize(ctx, id)
	if err != nil {
		return err
	}
	r.tell(ctx, notice{Kind: seized, Session: id, Fence: work.Fence})
	w := r.newWorker(ctx, ctx, work)
	defer w.stop(nil)
	w.editing = true
	refused := w.change(change)
	for err == nil && !w.released {
		err = w.update(w.state)
	}
	if refused != nil {
		return refused
	}
	return err
}

// dismiss stops this process's worker on a session. It waits for a send or a side effect under way to be marked.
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

// Forget has the agents start afresh, at the default agent, and cancels open approvals.
// The transcript stays, and so do waiting messages and replies.
func (r *Router) Forget(ctx context.Context, id sessions.ID) error {
	return r.edit(ctx, id, func(t *turn) error {
		t.forget()
		return nil
	})
}

// Reassign has another member of the team answer the next message.
func (r *Router) Reassign(ctx context.Context, id sessions.ID, agent, by string) error {
	return r.edit(ctx, id, func(t *turn) error {
		if err := checkMember(t.w.team, agent); err != nil {
			return err
		}
		t.State.Handling = agent
		t.note(by + " gave the conversation to " + t.w.team.NameOf(agent) + ".")
		return nil
	})
}

// MaxAttributes is how many attributes a session may have.
const MaxAttributes = 50

// SetAttributes changes facts that tools are told of the customer. An empty value removes one.
func (r *Router) SetAttributes(ctx context.Context, id sessions.ID, attributes map[string]string) error {
	return r.edit(ctx, id, func(t *turn) error { return t.setAttributes(attributes) })
}

func (t *turn) setAttributes(attributes map[string]string) error {
	all := map[string]string{}
	maps.Copy(all, t.State.Attributes)
	maps.Copy(all, attributes)
	if maps.DeleteFunc(all, func(_, value string) bool { return value == "" }); len(all) > MaxAttributes {
		return Invalid{"attributes", "a session has at most 50"}
	}
	t.State.Attributes = all
	return nil
}

// Retry has a line that shows a problem tried again: a reply is sent once more, and a customer's message is answered.
func (r *Router) Retry(ctx context.Context, id sessions.ID, seq int64) error {
	const farthest = 200 // lines from the end
	return r.edit(ctx, id, func(t *turn) error {
		lines, err := t.w.lines(sessions.Span{From: seq, To: min(t.State.Lines, seq+farthest)})
		switch {
		case err != nil:
			return err
		case len(lines) == 0:
			return NotFound("line")
		case lines[0].Problem == "":
			return Conflict("nothing is wrong with this line")
		case t.w.route.Channel == nil:
			return Conflict("its channel is not configured on this gateway")
		case lines[0].Role == conversation.Customer:
			return t.answerAgain(lines)
		}
		line := lines[0]
		line.Problem, line.Hidden, t.State.Problem = "", false, ""
		t.Lines = append(t.Lines, line)
		t.send(&line, nil)
		return nil
	})
}

// answerAgain gives the agents the transcript's last lines once more, as if the gateway had not apologised for them.
func (t *turn) answerAgain(lines []conversation.Line) error {
	answered := slices.ContainsFunc(lines, func(l conversation.Line) bool { return l.Role == conversation.Agent || l.Role == conversation.Operator })
	switch {
	case answered || lines[len(lines)-1].Seq+1 < t.State.Lines:
		return Conflict("the conversation has moved on since this message")
	case !t.State.HumanUntil.IsZero():
		return Conflict("a person has this session: release it first")
	}
	t.abandon()
	for _, line := range lines {
		line.Hidden = line.Role != conversation.Customer
		if line.Role == conversation.Customer {
			line.Problem = ""
		}
		t.Lines = append(t.Lines, line)
	}
	t.State.Window, t.State.Owed, t.State.Problem, t.State.Told = min(t.State.Window, lines[0].Seq), true, "", ""
	return nil
}

// Erase removes everything about a session, and about an earlier one of the same person.
func (r *Router) Erase(ctx context.Context, id sessions.ID) error {
	twin, err := r.aliases.twin(ctx, id)
	if err == nil && twin != "" {
		err = r.erase(ctx, twin)
	}
	if err != nil && !errors.Is(err, sessions.ErrNotFound) {
		return err
	}
	return r.erase(ctx, id)
}

func (r *Router) erase(ctx context.Context, id sessions.ID) error {
	err := r.dismiss(ctx, id)
	if err == nil && r.options.Erasing != nil {
		err = r.options.Erasing(ctx, id)
	}
	if err != nil {
		return err
	}
	err = r.store.Erase(ctx, id)
	r.windows.drop(id)
	r.announce(ctx, notice{Kind: erased, Session: id})
	return err
}

// sweep erases sessions that have been silent for the retention period, and old tallies, on one gateway at a time.
func (r *Router) sweep(ctx context.Context) {
	for every := min(time.Hour, max(r.options.Retention/10, time.Minute)); sleep(ctx, every); {
		ours, err := r.store.Hold(ctx, "sweep", r.id, every)
		if ours {
			err = errors.Join(r.meter.prune(ctx), r.eraseExpired(ctx))
		}
		if err != nil && ctx.Err() == nil {
			r.log.Warn("old data could not be erased", "error", err)
		}
	}
}

func (r *Router) eraseExpired(ctx context.Context) error {
	for r.options.Retention > 0 {
		expired, err := r.store.List(ctx, "", sessions.Cursor{Place: time.Now().Add(-r.options.Retention)}, claimBatch)
		if err != nil || len(expired) == 0 {
			return err
		}
		for _, s := range expired {
			if err := r.erase(ctx, s.ID); err != nil && !errors.Is(err, sessions.ErrNotFound) {
				return err
			}
		}
	}
	return nil
}

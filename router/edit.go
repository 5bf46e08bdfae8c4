package router

import (
	"context"
	"errors"
	"maps"

	"switchboard/sessions"
)

// edit takes a session from whoever works on it, commits a change, and hands it back to the workers.
// Any draft is dropped. The session is released even if the change is refused.
func (r *Router) edit(ctx context.Context, id sessions.ID, change func(*turn) error) error {
	const tries = 3 // another operator may seize it from us
	for range tries {
		if err := r.editOnce(ctx, id, change); !errors.Is(err, sessions.ErrLeaseLost) {
			return err
		}
	}
	return Conflict("others are changing this session right now: try again")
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
	if w.editing = true; w.inherits && len(w.state.Outbox) > 0 {
		w.state.Retry.Unknown = max(w.state.Retry.Unknown, 1) // its last holder may have been sending
	}
	refused := w.change(change)
	for err == nil && !w.released {
		err = w.refresh()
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
		t.abandon() // or the run would keep the session for its own agent
		t.State.Handling = agent
		t.note(by + " gave the conversation to " + t.w.team.NameOf(agent) + ".")
		return nil
	})
}

// SetAttributes changes facts that tools are told of the customer. An empty value removes one.
func (r *Router) SetAttributes(ctx context.Context, id sessions.ID, attributes map[string]string) error {
	return r.edit(ctx, id, func(t *turn) error { return t.setAttributes(attributes) })
}

func (t *turn) setAttributes(attributes map[string]string) error {
	all := map[string]string{}
	maps.Copy(all, t.State.Attributes)
	maps.Copy(all, attributes)
	maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
	if err := checkAttributes(all); err != nil {
		return err
	}
	t.State.Attributes = all
	return nil
}

package router

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"switchboard/conversation"
	"switchboard/sessions"
)

// save stores a change, and in the same write releases the session if that leaves nothing to do now.
func (w *worker) save(change sessions.Change) (applied bool, _ error) {
	next, due := w.next(&change.State, change.Consume)
	if change.Release = !w.mayDo(next, due); change.Release {
		change.Due = due
	}
	return w.write(change)
}

// write stores a change. It outlasts an outage of the store, since what it holds may be a reply that was paid for or sent.
func (w *worker) write(change sessions.Change) (applied bool, _ error) {
	w.changes++
	change.Lease, change.Number, change.InboxEnd = w.lease, w.changes, w.inboxEnd
	w.file(&change)
	var asked time.Time
	saved, err := persist(w.writing, func() (sessions.Saved, error) {
		asked, change.FreshLease = time.Now(), w.leaseLeft() > sessions.LeaseTime-tick
		return w.store.Save(w.writing, change)
	})
	if err != nil {
		return false, err
	}
	if saved.Applied {
		w.state = change.State
	}
	if w.released = saved.Released; !w.released {
		if !change.FreshLease {
			w.renewed(asked)
		}
		w.setInbox(saved.Inbox)
	} else if wait := time.Until(change.Due); !change.Due.IsZero() && wait < time.Minute { // the keeper's tick will do for later ones
		time.AfterFunc(wait, w.wake)
	}
	return saved.Applied, nil
}

// update saves a new state, and nothing else.
func (w *worker) update(state sessions.State) error {
	_, err := w.save(sessions.Change{State: state})
	return err
}

// refresh changes nothing: it renews the lease or releases the session.
// Like reread it is not inlined, since a Change in its callers' frames would double the stack of every turn that waits for a model.
//
//go:noinline
func (w *worker) refresh() error { return w.update(w.state) }

// reread reads the inbox again.
//
//go:noinline
func (w *worker) reread() error {
	_, err := w.write(sessions.Change{State: w.state})
	return err
}

// lines reads part of the transcript, for as long as the worker is not stopped.
func (w *worker) lines(span sessions.Span) ([]conversation.Line, error) {
	return patiently(w.ctx, func() ([]conversation.Line, error) { return w.store.Lines(w.ctx, w.lease.Session, span) })
}

func (w *worker) blob(ctx context.Context, name string) ([]byte, error) {
	return patiently(ctx, func() ([]byte, error) { return w.store.Blob(ctx, w.lease.Session, name) })
}

// patiently is persist for a read, which a stopped worker does without.
func patiently[T any](ctx context.Context, call func() (T, error)) (T, error) {
	result, err := persist(ctx, call)
	if err != nil && ctx.Err() != nil {
		err = errors.Join(errInterrupted, err)
	}
	return result, err
}

// persist repeats a call to the store until it has an answer or ctx ends.
func persist[T any](ctx context.Context, call func() (T, error)) (T, error) {
	waits := backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: tick}
	for {
		result, err := call()
		if err == nil || errors.Is(err, sessions.ErrLeaseLost) || errors.Is(err, sessions.ErrNotFound) || !sleep(ctx, waits.NextBackOff()) {
			return result, err
		}
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

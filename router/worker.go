package router

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// worker holds one session's lease, and does its work in order until there is none that is due.
type worker struct {
	*Router
	route *route
	lease sessions.Lease
	ctx   context.Context // ends when its draft is no longer wanted
	stop  context.CancelCauseFunc
	done  chan struct{}

	// The session as it was last saved. Only the worker's own goroutine touches these.
	contact  conversation.Contact
	state    sessions.State
	inbox    []channels.Message // the first page
	inboxEnd int64
	backlog  int // the inbox's whole length
	changes  int64
	released bool

	mu        sync.Mutex
	leaseEnd  time.Time
	arrived   int64  // the inbox's end, as far as this process has heard
	onArrival func() // drops the draft
}

// start gives a session to a new worker, in a place that the caller has reserved.
// The lease is counted from asked, since the store may have granted it at any time after that.
func (r *Router) start(work sessions.Work, asked time.Time) {
	w := &worker{Router: r, route: r.routes[work.Contact.Channel], lease: work.Lease(), done: make(chan struct{}), contact: work.Contact, state: work.State}
	w.ctx, w.stop = context.WithCancelCause(r.crew.drafting)
	w.renewed(asked)
	w.setInbox(work.Inbox)
	superseded := r.crew.join(w)
	if superseded != nil {
		superseded.stop(sessions.ErrLeaseLost)
	}
	go func() {
		defer w.end()
		if superseded != nil && superseded != w {
			<-superseded.done // it may be in the middle of a send
		}
		if err := w.work(work.Abandoned); err != nil && !errors.Is(err, sessions.ErrLeaseLost) {
			w.report(slog.LevelError, "a session was left to be claimed again", slog.Any("error", err))
		}
	}()
}

// end treats a panic like a crash of the process: the lease runs out, and the next worker counts it.
func (w *worker) end() {
	if failure := recover(); failure != nil {
		w.report(slog.LevelError, "a worker panicked", slog.Any("panic", failure), slog.String("stack", string(debug.Stack())))
	}
	w.stop(nil)
	w.crew.leave(w)
	close(w.done)
	w.vacate(1)
}

func (w *worker) work(abandoned bool) (err error) {
	if abandoned {
		err = w.recoverFromCrash()
	}
	for err == nil && !w.released {
		err = w.step()
	}
	return err
}

// step does the next piece of work, and saves it. Replies go out before new messages are read.
func (w *worker) step() error {
	switch {
	case errors.Is(context.Cause(w.ctx), sessions.ErrLeaseLost):
		return sessions.ErrLeaseLost
	case !w.ready(w.state, 0):
		return w.refresh()
	case len(w.state.Outbox) > 0:
		return w.deliver()
	default:
		return w.answer()
	}
}

// due is when the session next has work, once some more of its inbox is consumed. It is zero if it has none.
func (w *worker) due(state sessions.State, consumed int) time.Time {
	switch {
	case len(state.Outbox) > 0:
		return later(time.Now(), state.Retry.At)
	case w.backlog > consumed:
		return later(time.Now(), later(w.nextTurn(state), w.quietAt(consumed)))
	}
	return time.Time{}
}

// ready reports whether this worker should go on, rather than release the session.
func (w *worker) ready(state sessions.State, consumed int) bool {
	due := w.due(state, consumed)
	mayWork := w.crew.drafting.Err() == nil && (len(state.Outbox) > 0 || w.crew.accepting.Load())
	return mayWork && !due.IsZero() && !due.After(time.Now())
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// save stores a change, and in the same write releases the session if that leaves nothing to do now.
// It outlasts an outage of the store, since what it holds may be a reply that was paid for or sent.
func (w *worker) save(change sessions.Change) (applied bool, _ error) {
	w.changes++
	change.Lease, change.Number, change.InboxEnd = w.lease, w.changes, w.inboxEnd
	if change.Release = !w.ready(change.State, change.Consume); change.Release {
		change.Due = w.due(change.State, change.Consume)
	}
	var asked time.Time
	saved, err := persist(w.crew.writing, func() (sessions.Saved, error) {
		asked = time.Now()
		return w.store.Save(w.crew.writing, change)
	})
	if err != nil {
		return false, err
	}
	if saved.Applied {
		w.state = change.State
	}
	if w.released = saved.Released; !w.released {
		w.renewed(asked)
		w.setInbox(saved.Inbox)
	} else if !change.Due.IsZero() {
		time.AfterFunc(time.Until(change.Due), w.wake)
	}
	return saved.Applied, nil
}

// refresh changes nothing: it renews the lease and reads the inbox again, or releases the session.
func (w *worker) refresh() error {
	_, err := w.save(sessions.Change{State: w.state})
	return err
}

// persist repeats a call to the store until it works, the lease is lost or ctx ends.
func persist[T any](ctx context.Context, call func() (T, error)) (T, error) {
	waits := backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: tick}
	for {
		result, err := call()
		if err == nil || errors.Is(err, sessions.ErrLeaseLost) || !sleep(ctx, waits.NextBackOff()) {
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

func (w *worker) setInbox(inbox sessions.Inbox) {
	w.inbox, w.inboxEnd, w.backlog = messagesIn(inbox), inbox.End, inbox.Len()
}

func (w *worker) renewed(asked time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.leaseEnd = later(w.leaseEnd, asked.Add(sessions.LeaseTime))
}

func (w *worker) leaseLeft() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Until(w.leaseEnd)
}

// report logs an event of this session. Neither the customer's words nor their address belong in it.
func (w *worker) report(level slog.Level, event string, attrs ...slog.Attr) {
	session := []slog.Attr{slog.String("session", string(w.lease.Session)), slog.String("channel", w.lease.Channel)}
	w.log.LogAttrs(context.Background(), level, event, append(session, attrs...)...)
}

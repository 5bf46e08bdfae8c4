package router

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

const (
	// maxSenders is how many sends a channel makes at once. The others wait here, where a takeover can still stop them.
	maxSenders   = 200
	maxRetryWait = time.Minute
	// A reply is given up, and shown to operators, after failing this long or possibly arriving this often.
	maxRetryTime = 24 * time.Hour
	maxUnknown   = 15
)

// deliver makes one attempt at the first part of the outbox, and saves the outcome.
func (w *worker) deliver() error {
	if w.route.senders.Acquire(w.ctx, 1) != nil {
		return errInterrupted
	}
	done := sync.OnceFunc(func() { w.route.senders.Release(1) })
	defer done()
	state := w.state
	state.Crashes = 0
	part := channels.Outgoing{Part: state.Outbox[0]}
	arrived, err := w.confirmed(part.Part)
	if err == nil && !arrived && part.File != nil {
		part.Data, err = w.blob(w.ctx, part.File.ID)
	}
	switch {
	case errors.Is(err, sessions.ErrNotFound):
		return w.giveUp("its file is gone")
	case err != nil:
		return err
	case !arrived && time.Now().Before(state.Retry.At):
		state.Retry.Look = nextLook(state.Retry)
		return w.update(state)
	case w.leaseLeft() < tick:
		return w.refresh() // no send starts without a live lease
	case !arrived:
		err = w.route.Channel.Send(w.writing, w.recipient(), part)
	}
	done()
	if w.inherits = false; err == nil {
		state.Outbox, state.Retry = state.Outbox[1:], sessions.Retry{}
	} else if again := retry(&state.Retry, err); !again {
		return w.giveUp(err.Error())
	} else {
		state.Retry.Look = nextLook(state.Retry)
		w.report(slog.LevelWarn, "a send failed", slog.Any("error", err), slog.Time("retry_at", state.Retry.At))
	}
	return w.update(state)
}

// recipient counts messages that are still in the inbox, since they too open a platform's window for replies.
func (w *worker) recipient() channels.Recipient {
	to := channels.Recipient{Contact: w.contact, LastHeard: w.state.Heard, LastRef: w.state.Ref}
	for i := range w.inbox {
		if it := &w.inbox[i]; it.fromCustomer() {
			to.LastHeard = later(to.LastHeard, it.sent())
		}
	}
	return to
}

// retry notes a failed send, and sets the time of the next attempt if there is to be one.
func retry(r *sessions.Retry, err error) (again bool) {
	failure, ok := errors.AsType[*channels.SendError](err)
	if !ok {
		failure = &channels.SendError{Failure: channels.Unknown}
	}
	now := time.Now()
	if r.Failures == 0 {
		r.Since = now
	}
	if failure.Failure == channels.Unknown {
		r.Unknown++
	}
	wait := min(time.Second<<min(r.Failures, 10), maxRetryWait)
	wait -= rand.N(wait / 4) // sessions that failed together do not all return together
	if failure.RetryAfter > 0 {
		wait = failure.RetryAfter
	}
	r.At, r.Reason, r.Failures = now.Add(wait), err.Error(), r.Failures+1
	return failure.Failure != channels.Permanent && r.Unknown < maxUnknown && now.Sub(r.Since) < maxRetryTime
}

// nextLook keeps a session from waiting out a retry that a receipt has made needless. The looks grow further apart.
func nextLook(r sessions.Retry) time.Time {
	if look := time.Now().Add(max(tick, time.Since(r.Since))); r.Unknown > 0 && look.Before(r.At) {
		return look
	}
	return time.Time{}
}

// giveUp drops what is left of the first reply in the outbox.
func (w *worker) giveUp(why string) error {
	seq := w.state.Outbox[0].Line
	return w.change(func(t *turn) error {
		t.State.Outbox = slices.DeleteFunc(slices.Clone(t.State.Outbox), func(p conversation.Part) bool { return p.Line == seq })
		t.State.Retry = sessions.Retry{}
		return t.amend(seq, func(line *conversation.Line) { t.undelivered(line, why) })
	})
}

// undelivered shows operators that a reply will not arrive.
func (t *turn) undelivered(line *conversation.Line, why string) {
	if line.Problem != "" {
		return // another of its parts has failed before
	}
	line.Problem, t.State.Problem = why, "a reply was not delivered: "+why
	t.alert(Event{Type: ReplyUndelivered, Text: "A reply was not delivered: " + why})
	t.w.meter.add(t.w.team, func(t *Tally) { t.Undelivered++ })
	t.w.report(slog.LevelError, "a reply was not delivered", slog.String("problem", why))
}

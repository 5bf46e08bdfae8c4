package router

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

const (
	maxRetryWait = time.Minute
	// A reply is given up, and shown to operators, after failing this long or possibly arriving this often.
	maxRetryTime = 24 * time.Hour
	maxUnknown   = 15
)

// deliver makes one attempt at the first part of the outbox, and saves the outcome.
func (w *worker) deliver() error {
	if w.leaseLeft() < tick {
		return w.refresh() // no send starts without a live lease
	}
	state := w.state
	state.Crashes = 0
	err := w.route.Channel.Send(w.crew.writing, channels.Recipient{Contact: w.contact}, channels.Outgoing{Part: state.Outbox[0]})
	if err == nil {
		state.Outbox, state.Retry = state.Outbox[1:], sessions.Retry{}
	} else if again := retry(&state.Retry, err); !again {
		return w.giveUp(state, err.Error())
	} else {
		w.report(slog.LevelWarn, "a send failed", slog.Any("error", err), slog.Time("retry_at", state.Retry.At))
	}
	_, err = w.save(sessions.Change{State: state})
	return err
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

// giveUp drops what is left of the first reply in the outbox, and marks its line for operators.
func (w *worker) giveUp(state sessions.State, why string) error {
	seq := state.Outbox[0].Line
	lines, err := persist(w.crew.writing, func() ([]conversation.Line, error) {
		return w.store.Lines(w.crew.writing, w.lease.Session, sessions.Span{From: seq, To: seq + 1})
	})
	if err != nil {
		return err
	}
	for i := range lines {
		lines[i].Problem = why
	}
	state.Outbox = slices.DeleteFunc(slices.Clone(state.Outbox), func(p conversation.Part) bool { return p.Line == seq })
	state.Retry, state.Problem = sessions.Retry{}, "a reply was not delivered: "+why
	w.report(slog.LevelError, "a reply was not delivered", slog.String("problem", why))
	_, err = w.save(sessions.Change{State: state, Lines: lines})
	return err
}

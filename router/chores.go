package router

import (
	"cmp"
	"context"
	"errors"
	"time"

	"switchboard/sessions"
)

// chore is a kind of work in a session. Of those that are due, the first is done.
type chore int

const (
	yielding    chore = iota // to a person who wrote from the business's phone
	delivering               // replies go out before new messages are read
	turning                  // the inbox, or a wait that has timed out
	posting                  // webhooks and alerts
	remembering              // the summary
	idle
)

// step does the next piece of work, and saves it.
func (w *worker) step() error {
	if errors.Is(context.Cause(w.ctx), sessions.ErrLeaseLost) {
		return sessions.ErrLeaseLost
	}
	w.team = w.findTeam()
	if err := w.tendMemory(); err != nil {
		return err
	}
	next, due := w.next(&w.state, 0)
	if !w.mayDo(next, due) {
		return w.refresh() // which releases the session
	}
	switch next {
	case yielding:
		return w.change(func(t *turn) error { return t.takeOver("Staff wrote from the business's own phone, and took over.") })
	case delivering:
		return w.deliver()
	case turning:
		return w.takeTurn()
	case posting:
		return w.post()
	default:
		return w.remember()
	}
}

// next is the chore that comes next once some more of the inbox is consumed, and when. The time is zero if there is none.
func (w *worker) next(state *sessions.State, consumed int) (next chore, due time.Time) {
	now, next := time.Now(), idle
	consider := func(c chore, at time.Time) {
		if at = later(now, at); next == idle || at.Before(due) {
			next, due = c, at
		}
	}
	if w.overruled(state, consumed) {
		consider(yielding, now)
	}
	if len(state.Outbox) > 0 {
		consider(delivering, cmp.Or(state.Retry.Look, state.Retry.At))
	} else if at, ok := w.turnDue(state, consumed); ok {
		consider(turning, at)
	}
	if len(state.Posts) > 0 {
		consider(posting, state.Posts[nextPost(state.Posts)].Retry.At)
	}
	if state.Memory.Due {
		consider(remembering, now)
	}
	return next, due
}

// mayDo reports whether this worker should go on with a chore, rather than release the session.
func (w *worker) mayDo(next chore, due time.Time) bool {
	return next != idle && !due.After(time.Now()) && !w.editing && w.route.usable() &&
		w.crew.drafting.Err() == nil && (next <= delivering || w.crew.accepting.Load())
}

// overruled reports whether the inbox holds words of a person who has not yet been given the session.
func (w *worker) overruled(state *sessions.State, consumed int) bool {
	for i := consumed; i < len(w.inbox); i++ {
		if w.inbox[i].overrules() && !w.forPerson(state, i) {
			return true
		}
	}
	return false
}

// forPerson reports whether an item of the inbox came, or comes, while a person has the session.
func (w *worker) forPerson(state *sessions.State, i int) bool {
	return !state.HumanUntil.IsZero() || w.first+int64(i) < state.Muted
}

// turnDue is when the session next has a turn, if it has one. The zero time is at once.
func (w *worker) turnDue(state *sessions.State, consumed int) (_ time.Time, ok bool) {
	switch waiting := w.backlog() > consumed; {
	case state.Begun != nil, w.flooded(consumed), waiting && (w.forPerson(state, consumed) || consumed < len(w.inbox) && w.inbox[consumed].aside()):
		return time.Time{}, true
	case waiting:
		return later(w.nextTurn(state), w.quietAt(consumed)), true
	case !state.HumanUntil.IsZero():
		return state.HumanUntil, true
	case state.Owed:
		return time.Time{}, true
	case state.Paused != nil:
		return state.Paused.Until, true
	}
	return time.Time{}, false
}

// takeTurn deals with the front of the inbox, or with a wait that has timed out.
func (w *worker) takeTurn() error {
	if w.state.Begun != nil || len(w.inbox) == 0 && w.state.HumanUntil.IsZero() {
		return w.answer()
	}
	if len(w.inbox) == 0 {
		return w.change((*turn).pickUp)
	}
	switch front := &w.inbox[0]; {
	case front.Outbound != nil:
		return w.change((*turn).speak)
	case front.Undelivered != nil:
		return w.change((*turn).markUndelivered)
	case front.Decision == nil && w.forPerson(&w.state, 0):
		return w.listen()
	}
	return w.answer()
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

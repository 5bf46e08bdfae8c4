package router

import (
	"time"

	"switchboard/sessions"
)

// A session's turns come from a bucket that holds turns_per_minute and refills in a minute.
// The one stored value is the time at which it is full again.

func (w *worker) turnInterval() time.Duration {
	return time.Minute / time.Duration(w.team.Limits.TurnsPerMinute)
}

// nextTurn is when the bucket next holds a turn.
func (w *worker) nextTurn(state *sessions.State) time.Time {
	return state.Refilled.Add(w.turnInterval() - time.Minute)
}

// refilledAfterTurn is when the bucket is full again, if a turn is taken now.
func (w *worker) refilledAfterTurn() time.Time {
	now := time.Now()
	// A turn that did not wait for the bucket leaves it no more than empty.
	return now.Add(min(max(w.state.Refilled.Sub(now), 0)+w.turnInterval(), time.Minute))
}

// quietAt is when the debounce, or an album's wait for its other photos, ends for the messages after the consumed ones.
// A customer who never pauses is answered after four periods all the same.
func (w *worker) quietAt(consumed int) time.Time {
	if consumed >= len(w.inbox) {
		return time.Time{}
	}
	last := &w.inbox[len(w.inbox)-1]
	period := max(w.route.Debounce, last.Linger)
	if period == 0 {
		return time.Time{} // whatever the clock of the gateway that accepted it said
	}
	quiet := last.At.Add(period)
	if latest := w.inbox[consumed].At.Add(4 * period); quiet.After(latest) {
		return latest
	}
	return quiet
}

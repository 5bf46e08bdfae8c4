package router

import (
	"time"

	"switchboard/sessions"
)

// A session's turns come from a bucket that holds turns_per_minute and refills in a minute.
// The one stored value is the time at which it is full again.

func (w *worker) turnInterval() time.Duration {
	return time.Minute / time.Duration(w.route.Team.Limits.TurnsPerMinute)
}

// nextTurn is when the bucket next holds a turn.
func (w *worker) nextTurn(state sessions.State) time.Time {
	return state.Refilled.Add(w.turnInterval() - time.Minute)
}

// takeTurn is when the bucket is full again, if a turn is taken now.
func (w *worker) takeTurn(state sessions.State) time.Time {
	return later(time.Now(), state.Refilled).Add(w.turnInterval())
}

// quietAt is when the debounce ends for the messages after the consumed ones.
// A customer who never pauses is answered after four periods all the same.
func (w *worker) quietAt(consumed int) time.Time {
	if w.route.Debounce == 0 || consumed >= len(w.inbox) {
		return time.Time{}
	}
	quiet := w.inbox[len(w.inbox)-1].At.Add(w.route.Debounce)
	if latest := w.inbox[consumed].At.Add(4 * w.route.Debounce); quiet.After(latest) {
		return latest
	}
	return quiet
}

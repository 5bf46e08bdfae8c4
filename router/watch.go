package router

import (
	"context"
	"time"
)

// watchInbox calls onArrival whenever we hear of an item that the worker has not read, until stop.
// One that we do not hear of is noticed by the commit.
func (w *worker) watchInbox(onArrival func(urgency)) (stop func()) {
	known := w.inboxEnd
	w.mu.Lock()
	defer w.mu.Unlock()
	w.onArrival = func() {
		for u, end := range w.arrived {
			if end > known {
				onArrival(urgency(u))
			}
		}
	}
	w.onArrival()
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.onArrival = nil
	}
}

// await waits for work that goes on beside the chores, but for no longer than it takes a chore before c to become due.
// If it has not ended, the caller saves, which reads the inbox again.
func (w *worker) await(c chore, done <-chan struct{}) (ended bool) {
	urgent, wait := w.state, tick // a notice of an arrival may be lost
	if urgent.Memory.Due = false; c == posting {
		urgent.Posts = nil
	}
	if next, due := w.next(&urgent, 0); next != idle {
		wait = min(wait, time.Until(due))
	}
	ctx, cancel := context.WithTimeout(w.ctx, wait)
	defer cancel()
	defer w.watchInbox(func(urgency) { cancel() })()
	select {
	case <-done:
		return w.ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func (w *worker) notify(inboxEnd int64, u urgency) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.arrived[u] = max(w.arrived[u], inboxEnd); w.onArrival != nil {
		w.onArrival()
	}
}

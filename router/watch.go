package router

import (
	"context"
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

// inSpareTime is a context for work that must not keep a customer waiting.
func (w *worker) inSpareTime() (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(w.ctx)
	unwatch := w.watchInbox(func(urgency) { cancel() })
	return ctx, func() {
		unwatch()
		cancel()
	}
}

func (w *worker) notify(inboxEnd int64, u urgency) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.arrived[u] = max(w.arrived[u], inboxEnd); w.onArrival != nil {
		w.onArrival()
	}
}

package router

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"switchboard/channels"
)

const (
	// typingAfter spares a quick reply the extra call.
	typingAfter = time.Second
	typingEvery = 4 * time.Second
	// maxTypists is how many such calls a channel makes at once. More are left out, so that they hold up no reply.
	maxTypists = 32
)

// showTyping shows the channel's indicator once a reply is slow. When stop returns, no more of it is on its way.
// Between calls it holds only a timer, since thousands of turns may be waiting for a model.
func (w *worker) showTyping() (stop func()) {
	typist, ok := w.route.Channel.(channels.Typist)
	if !ok || !w.state.HumanUntil.IsZero() {
		return func() {}
	}
	t := &typing{w: w, typist: typist, to: w.recipient()}
	for i := range w.inbox {
		t.to.LastRef = cmp.Or(w.inbox[i].Ref, t.to.LastRef)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer = time.AfterFunc(typingAfter, t.show)
	return t.stop
}

type typing struct {
	w      *worker
	typist channels.Typist
	to     channels.Recipient

	mu      sync.Mutex
	timer   *time.Timer
	stopped bool
	abort   func() // ends the latest call, and waits for that
}

func (t *typing) show() {
	ctx, cancel := context.WithCancel(t.w.ctx)
	defer cancel()
	done := make(chan struct{})
	defer close(done)
	t.mu.Lock()
	stopped := t.stopped
	t.abort = func() {
		cancel()
		<-done
	}
	t.mu.Unlock()

	if room := t.w.route.typists; !stopped && room.TryAcquire(1) {
		if err := t.typist.Typing(ctx, t.to); err != nil && ctx.Err() == nil {
			t.w.report(slog.LevelDebug, "the typing indicator failed", slog.Any("error", err))
		}
		room.Release(1)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.stopped && ctx.Err() == nil {
		t.timer.Reset(typingEvery)
	}
}

func (t *typing) stop() {
	t.mu.Lock()
	t.stopped = true
	t.timer.Stop()
	abort := t.abort
	t.mu.Unlock()
	if abort != nil {
		abort()
	}
}

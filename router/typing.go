package router

import (
	"cmp"
	"context"
	"log/slog"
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
// Between calls it holds no goroutine, since thousands of turns may be waiting for a model.
func (w *worker) showTyping() (stop func()) {
	typist, ok := w.route.Channel.(channels.Typist)
	if !ok || !w.state.HumanUntil.IsZero() {
		return func() {}
	}
	to := w.recipient()
	for i := range w.inbox {
		to.LastRef = cmp.Or(w.inbox[i].Ref, to.LastRef)
	}
	ctx, cancel := context.WithCancel(w.ctx)
	timers := make(chan *time.Timer, 1) // whoever has taken the timer out may use it
	timers <- time.AfterFunc(typingAfter, func() {
		timer := <-timers
		defer func() { timers <- timer }()
		if ctx.Err() != nil {
			return
		}
		if w.route.typists.TryAcquire(1) {
			if err := typist.Typing(ctx, to); err != nil && ctx.Err() == nil {
				w.report(slog.LevelDebug, "the typing indicator failed", slog.Any("error", err))
			}
			w.route.typists.Release(1)
		}
		timer.Reset(typingEvery)
	})
	return func() {
		cancel()
		timer := <-timers
		timer.Stop()
		timers <- timer
	}
}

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
)

// showTyping shows the channel's indicator once a reply is slow. When stop returns, no more of it is on its way.
func (w *worker) showTyping() (stop func()) {
	typist, ok := w.route.Channel.(channels.Typist)
	if !ok || !w.state.HumanUntil.IsZero() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(w.ctx)
	to, done := w.recipient(), make(chan struct{})
	for i := range w.inbox {
		to.LastRef = cmp.Or(w.inbox[i].Ref, to.LastRef)
	}
	timer := time.AfterFunc(typingAfter, func() {
		defer close(done)
		for again := true; again; again = sleep(ctx, typingEvery) {
			if err := typist.Typing(ctx, to); err != nil && ctx.Err() == nil {
				w.report(slog.LevelDebug, "the typing indicator failed", slog.Any("error", err))
			}
		}
	})
	return func() {
		cancel()
		if !timer.Stop() {
			<-done
		}
	}
}

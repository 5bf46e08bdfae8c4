package telegram

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"switchboard/channels"
)

// maxPause is the longest wait after a failure, give or take a half.
const maxPause = 20 * time.Second

// Receive polls for messages, or keeps the webhook registered, until ctx ends.
func (b *Bot) Receive(ctx context.Context, gateway channels.Gateway) {
	step := (&poller{Bot: b, gateway: gateway, limit: maxBatch}).step
	if b.options.Webhook {
		step = (&registration{Bot: b}).step
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = maxPause
	for up := false; ; {
		err := step(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			gateway.Report(err)
			if !sleep(ctx, max(pauses.NextBackOff(), failureOf(err).retryAfter())) {
				return
			}
		case !up:
			gateway.Report(nil)
			pauses.Reset()
		}
		up = err == nil
	}
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// store hands the gateway what customers sent in a batch. The batch may be confirmed once it has returned nil.
func (b *Bot) store(ctx context.Context, gateway channels.Gateway, batch []update) error {
	messages := make([]channels.Message, 0, len(batch))
	var presses []string
	for i := range batch {
		m := b.decode(&batch[i])
		if m == nil {
			continue
		}
		if m.press != "" {
			presses = append(presses, m.press)
		}
		var err error
		if messages, err = b.appendMessages(ctx, messages, m); err != nil {
			return fmt.Errorf("reading messages, which Telegram keeps meanwhile: %w", err)
		}
	}
	if len(messages) > 0 {
		if err := gateway.Accept(ctx, messages...); err != nil {
			return fmt.Errorf("storing messages, which Telegram keeps meanwhile: %w", err)
		}
	}
	if len(presses) > 0 {
		b.answerPresses(ctx, presses)
	}
	return nil
}

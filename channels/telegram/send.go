package telegram

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	"github.com/segmentio/encoding/json"

	"switchboard/channels"
	"switchboard/channels/markup"
)

// Send delivers one part. If Telegram refuses its form, the same words go out as plain text, and a photo as a document.
func (b *Bot) Send(ctx context.Context, recipient channels.Recipient, part channels.Outgoing) error {
	to, err := b.destination(recipient)
	if err != nil {
		return err
	}
	b.drafts.settle(ctx, to)
	if part.File != nil {
		return b.sendFile(ctx, &to, part)
	}
	var p payload
	if err := json.Unmarshal(part.Payload, &p); err != nil {
		return permanent("reading a stored Telegram message: %w", err)
	}

	err = b.sendMessage(ctx, &to, p)
	if err == nil {
		return nil
	}
	switch failure := failureOf(err); {
	case failure.says(http.StatusBadRequest, "too long"), failure.says(http.StatusBadRequest, "too_long"):
		return b.sendPlain(ctx, &to, p, maxUnits/2, err)
	case failure.verdict.Code == http.StatusBadRequest && p.Entities != nil: // a bad entity is described in many ways
		return b.sendPlain(ctx, &to, p, maxUnits, err)
	}
	return classify(err)
}

// sendPlain sends a refused part without its entities, in messages of at most so many units.
func (b *Bot) sendPlain(ctx context.Context, to *destination, p payload, units int, refusal error) error {
	for i, piece := range (markup.Text{Plain: cmp.Or(p.Plain, p.Text)}).Split(units, maxEntities) {
		if err := b.sendMessage(ctx, to, payload{Text: piece.Plain}); err != nil {
			failure := classify(err)
			if i > 0 && failure.Failure != channels.Permanent { // another attempt would repeat the pieces that arrived
				failure.Failure = channels.Unknown
			}
			return failure
		}
	}
	b.log.Warn("sent a refused message as plain text", "refusal", refusal)
	return nil
}

func (b *Bot) sendMessage(ctx context.Context, to *destination, p payload) error {
	return to.follow(func(params tgbotapi.Params) error {
		params["text"] = p.Text
		params["link_preview_options"] = `{"is_disabled":true}` // a preview would fetch whatever URL a model wrote
		params.AddNonEmpty("entities", string(p.Entities))
		return b.api.call(ctx, "sendMessage", params, nil)
	})
}

// Typing shows "typing" in the chat for five seconds, or until the next message.
func (b *Bot) Typing(ctx context.Context, recipient channels.Recipient) error {
	to, err := b.destination(recipient)
	if err != nil {
		return err
	}
	params := to.params()
	params["action"] = tgbotapi.ChatTyping
	return b.api.call(ctx, "sendChatAction", params, nil)
}

func permanent(format string, details ...any) error {
	return &channels.SendError{Failure: channels.Permanent, Err: fmt.Errorf(format, details...)}
}

func classify(err error) *channels.SendError {
	failure, sorted := failureOf(err), &channels.SendError{Failure: channels.Unknown, Err: err}
	switch {
	case failure.unsent, failure.badToken():
		sorted.Failure = channels.Temporary
	case failure.verdict.Code == http.StatusTooManyRequests:
		sorted.Failure, sorted.RetryAfter = channels.RateLimited, max(failure.retryAfter(), time.Second)
	case failure.refused():
		sorted.Failure = channels.Permanent
	}
	return sorted
}

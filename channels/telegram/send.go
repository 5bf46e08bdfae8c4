package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"switchboard/channels"
	"switchboard/channels/markup"
	"switchboard/conversation"
)

// Send delivers one part. If Telegram refuses its form, the same words go out as plain text.
func (b *Bot) Send(ctx context.Context, recipient channels.Recipient, part channels.Outgoing) error {
	to := recipient.Address
	if err := b.owns(to); err != nil {
		return err
	}
	var p payload
	if err := json.Unmarshal(part.Payload, &p); err != nil {
		return &channels.SendError{Failure: channels.Permanent, Err: fmt.Errorf("reading a stored Telegram message: %w", err)}
	}

	err := b.sendMessage(ctx, to, p)
	if moved := failureOf(err).verdict.MigrateToChatID; moved != 0 {
		to.Chat = strconv.FormatInt(moved, 10)
		err = b.sendMessage(ctx, to, p)
	}
	if err == nil {
		return nil
	}
	switch failure := failureOf(err); {
	case failure.says(http.StatusBadRequest, "too long"), failure.says(http.StatusBadRequest, "too_long"):
		return b.sendPlain(ctx, to, p, maxUnits/2, err)
	case failure.verdict.Code == http.StatusBadRequest && p.Entities != nil: // a bad entity is described in many ways
		return b.sendPlain(ctx, to, p, maxUnits, err)
	}
	return classify(err)
}

// sendPlain sends a refused part without its entities, in messages of at most so many units.
func (b *Bot) sendPlain(ctx context.Context, to conversation.Address, p payload, units int, refusal error) error {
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

func (b *Bot) sendMessage(ctx context.Context, to conversation.Address, p payload) error {
	params := addressed(to)
	params["text"] = p.Text
	params["link_preview_options"] = `{"is_disabled":true}` // a preview would fetch whatever URL a model wrote
	params.AddNonEmpty("entities", string(p.Entities))
	return b.api.call(ctx, "sendMessage", params, nil)
}

// Typing shows "typing" in the chat for five seconds, or until the next message.
func (b *Bot) Typing(ctx context.Context, recipient channels.Recipient) error {
	to := recipient.Address
	if err := b.owns(to); err != nil {
		return err
	}
	params := addressed(to)
	params["action"] = tgbotapi.ChatTyping
	return b.api.call(ctx, "sendChatAction", params, nil)
}

// owns guards against a token that now belongs to another bot. Chat IDs are the same for all bots,
// so this one might well reach the customer, out of the blue.
func (b *Bot) owns(to conversation.Address) error {
	if to.Account == b.account || b.account == "" { // Telegram will refuse a malformed token, and the reply can wait
		return nil
	}
	return &channels.SendError{
		Failure: channels.Permanent,
		Err:     fmt.Errorf("the customer wrote to Telegram bot %s, but channel %q now has the token of bot %s", to.Account, b.name, b.account),
	}
}

func addressed(to conversation.Address) tgbotapi.Params {
	params := tgbotapi.Params{"chat_id": to.Chat}
	params.AddNonEmpty("message_thread_id", to.Topic)
	return params
}

func classify(err error) *channels.SendError {
	failure, sorted := failureOf(err), &channels.SendError{Failure: channels.Unknown, Err: err}
	switch code := failure.verdict.Code; {
	case failure.unsent, failure.badToken():
		sorted.Failure = channels.Temporary
	case code == http.StatusTooManyRequests:
		sorted.Failure, sorted.RetryAfter = channels.RateLimited, max(failure.retryAfter(), time.Second)
	case code >= http.StatusBadRequest && code < http.StatusInternalServerError:
		sorted.Failure = channels.Permanent
	}
	return sorted
}

package telegram

import (
	"context"
	"slices"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"switchboard/channels"
)

// connectionAge is how long a connection is believed. News of a change may have gone to another gateway.
const connectionAge = time.Minute

// connection lets the bot into the chats of a Telegram Business account. Its ID changes when the owner connects the bot again,
// so sessions belong to the owner, and the ID travels as each message's Ref.
type connection struct {
	ID      string `json:"id"`
	Owner   party  `json:"user"`
	Enabled bool   `json:"is_enabled"`
	Rights  struct {
		Reply bool `json:"can_reply"`
	} `json:"rights"`

	learnt time.Time
}

func (b *Bot) appendBusiness(ctx context.Context, messages []channels.Message, m *message) ([]channels.Message, error) {
	if m.BusinessBot != nil || m.AutoReply || m.From.IsBot {
		return messages, nil
	}
	c, err := b.connection(ctx, m.Connection)
	switch {
	case failureOf(err).refused():
		b.log.Warn("dropped a business message, since Telegram no longer says whose it is", "error", err)
		return messages, nil
	case err != nil, !b.serves(&c.Owner):
		return messages, err
	}

	envelope := channels.Message{From: b.contact(m), Ref: m.Connection}
	switch {
	case m.From.ID == c.Owner.ID:
		envelope.Kind, envelope.From = channels.Staff, b.person(&m.Chat)
	case !c.Enabled || !c.Rights.Reply:
		envelope.Hold = "the business account does not let the bot reply"
	}
	envelope.From.Account += ownerMark + c.Owner.id()
	return b.appendContent(messages, m, envelope), nil
}

func (b *Bot) connection(ctx context.Context, id string) (connection, error) {
	if c, known := b.connections.Get(id); known && time.Since(c.learnt) < connectionAge {
		return c, nil
	}
	var c connection
	if err := b.api.call(ctx, "getBusinessConnection", tgbotapi.Params{"business_connection_id": id}, &c); err != nil {
		return c, err
	}
	b.remember(c)
	return c, nil
}

func (b *Bot) remember(c connection) {
	if !b.connections.Contains(c.ID) && !b.serves(&c.Owner) {
		b.log.Warn("ignoring a business account that is not in business_accounts", "user_id", c.Owner.ID)
	}
	c.learnt = time.Now()
	b.connections.Add(c.ID, c)
}

func (b *Bot) serves(owner *party) bool {
	return slices.ContainsFunc(b.options.BusinessAccounts, func(listed string) bool {
		return listed == owner.id() || strings.EqualFold(listed, "@"+owner.Username)
	})
}

package telegram

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"switchboard/channels"
	"switchboard/conversation"
)

// ownerMark comes between the bot's ID and the owner's in the Account of a business chat, which is not the bot's own chat with that customer.
const ownerMark = "/"

func (b *Bot) address(chat, topic string) conversation.Address {
	return conversation.Address{Channel: b.options.Name, Account: b.account, Chat: chat, Topic: topic}
}

// person is the contact of a private chat, as far as the chat itself tells.
func (b *Bot) person(chat *party) conversation.Contact {
	return conversation.Contact{Address: b.address(chat.id(), ""), Name: chat.name(), Username: chat.Username}
}

// Resolve takes the ID of a chat that the bot is in.
func (b *Bot) Resolve(ctx context.Context, to string) (conversation.Contact, error) {
	id, err := strconv.ParseInt(strings.TrimSpace(to), 10, 64)
	switch {
	case err != nil, id == 0, strings.Contains(to, "+"):
		return conversation.Contact{}, fmt.Errorf("%w: a Telegram bot needs a chat ID, and cannot write to a phone number or a username", channels.ErrBadRequest)
	case id < 0 && !b.options.Groups.on():
		return conversation.Contact{}, fmt.Errorf("%w: that is a group's ID, and this channel's groups are off", channels.ErrBadRequest)
	}
	// Any other failure costs only the name: the message can wait until Telegram is back.
	chat := party{ID: id}
	if err := b.api.call(ctx, "getChat", tgbotapi.Params{"chat_id": chat.id()}, &chat); failureOf(err).refused() {
		return conversation.Contact{}, fmt.Errorf("%w: a Telegram bot can write only to someone who has started it, or a group that it is in: %w", channels.ErrBadRequest, err)
	}
	if id < 0 {
		return b.group(&chat, ""), nil
	}
	return b.person(&chat), nil
}

// destination is where a call is aimed.
type destination struct{ chat, topic, connection string }

// destination guards against a token that now belongs to another bot. Chat IDs are the same for all bots,
// so this one might well reach the customer, out of the blue.
func (b *Bot) destination(recipient channels.Recipient) (destination, error) {
	to := destination{chat: recipient.Chat, topic: recipient.Topic}
	bot, _, business := strings.Cut(recipient.Account, ownerMark)
	switch {
	case bot != b.account && b.account != "": // Telegram will refuse a malformed token, and the reply can wait
		return to, permanent("the customer wrote to Telegram bot %s, but channel %q now has the token of bot %s", bot, b.options.Name, b.account)
	case business && recipient.LastRef == "":
		return to, permanent("a bot can write in a business chat only once the customer has")
	case business:
		to.connection = recipient.LastRef
	}
	return to, nil
}

func (to *destination) params() tgbotapi.Params {
	params := tgbotapi.Params{"chat_id": to.chat}
	params.AddNonEmpty("message_thread_id", to.topic)
	params.AddNonEmpty("business_connection_id", to.connection)
	return params
}

// follow makes a call, and makes it again at the new ID of a group that has become a supergroup.
func (to *destination) follow(call func(tgbotapi.Params) error) error {
	err := call(to.params())
	if err == nil {
		return nil
	}
	if moved := failureOf(err).verdict.MigrateToChatID; moved != 0 {
		to.chat = strconv.FormatInt(moved, 10)
		return call(to.params())
	}
	return err
}

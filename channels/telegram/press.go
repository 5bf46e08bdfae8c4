package telegram

import (
	"cmp"
	"context"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
)

// pressTimeout bounds the answers to a batch's presses, which the next batch waits for.
const pressTimeout = 2 * time.Second

// press is a tap on a button under one of the bot's messages.
type press struct {
	ID    string `json:"id"`
	From  party  `json:"from"`
	Data  string `json:"data"`
	Under struct {
		message
		Markup tgbotapi.InlineKeyboardMarkup `json:"reply_markup"`
	} `json:"message"` // only its chat if it is old, and nothing if it was sent inline
}

// message is a press as if the customer had typed the button's label in reply.
func (p *press) message() *message {
	under := &p.Under.message
	m := &message{
		press: p.ID, From: p.From, ReplyTo: under,
		Chat: under.Chat, Thread: under.Thread, InTopic: under.InTopic, Connection: under.Connection,
	}
	if m.Chat.ID == 0 {
		m.Chat = party{ID: p.From.ID, Type: "private"}
	}
	m.Text = cmp.Or(p.label(), p.Data)
	return m
}

// label is "" if no button has the data, which a client is free to make up.
func (p *press) label() string {
	for _, row := range p.Under.Markup.InlineKeyboard {
		for _, button := range row {
			if button.CallbackData != nil && *button.CallbackData == p.Data {
				return button.Text
			}
		}
	}
	return ""
}

// answerPresses stops the buttons' spinners. A press counts even if that fails.
func (b *Bot) answerPresses(ctx context.Context, ids []string) {
	ctx, cancel := context.WithTimeout(ctx, pressTimeout)
	defer cancel()
	for _, id := range ids {
		if err := b.api.call(ctx, "answerCallbackQuery", tgbotapi.Params{"callback_query_id": id}, nil); err != nil {
			b.log.Debug("a button press was not answered", "error", err)
		}
	}
}

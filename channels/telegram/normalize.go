package telegram

import (
	"cmp"
	"context"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
)

const (
	// retention is how long Telegram keeps a message that is not confirmed.
	retention = 24 * time.Hour
	// albumLinger is how long the next item of an album may take. Nothing marks the last one.
	albumLinger = 1500 * time.Millisecond
)

// appendMessages adds what the gateway should hear of a message, if anything.
// It fails only if Telegram had to be asked something, and may yet answer.
func (b *Bot) appendMessages(ctx context.Context, messages []channels.Message, m *message) ([]channels.Message, error) {
	switch {
	case m.Chat.ID == 0, m.edited && m.Location != nil: // a live location is edited at every step
	case m.Connection != "":
		return b.appendBusiness(ctx, messages, m)
	case m.Chat.Type == "private":
		return b.appendContent(messages, m, channels.Message{From: b.contact(m)}), nil
	case m.Chat.Type == "group", m.Chat.Type == "supergroup":
		return b.appendGroup(ctx, messages, m)
	}
	return messages, nil
}

// appendContent adds what a message shows, as copies of an envelope that says whom it is from.
func (b *Bot) appendContent(messages []channels.Message, m *message, envelope channels.Message) []channels.Message {
	envelope.RetriedFor, envelope.Edited, envelope.Quote = retention, m.edited, m.quote()
	if date := cmp.Or(m.EditDate, m.Date); date != 0 {
		envelope.SentAt = time.Unix(date, 0)
	}
	if m.Album != "" {
		envelope.Linger = albumLinger
	}
	if m.edited && m.Date != 0 && time.Since(time.Unix(m.Date, 0)) > retention {
		envelope.Hold = "it edits a message that is over a day old" // so whether anything changed is not known
	}
	add := func(kind channels.Kind, text string, attachment *channels.Attachment, file string) {
		envelope.Kind, envelope.Text, envelope.Attachment = kind, text, attachment
		envelope.ID = b.identify(m, &envelope, file)
		messages = append(messages, envelope)
	}

	staff := envelope.Kind == channels.Staff
	attachment, file := m.attachment()
	switch words := m.words(); {
	case attachment == nil && words == m.Caption: // at most a caption can be read
		name, sent := nameContent(m.raw)
		switch {
		case !sent:
		case staff:
			add(channels.Staff, labelled(name, m.Caption), nil, "")
		default:
			add(channels.Unreadable, name, nil, "")
			if m.Caption != "" {
				add(channels.Text, m.Caption, nil, "")
			}
		}
	case staff:
		add(channels.Staff, m.summary(), nil, file)
	default:
		add(channels.KindOf(m.Text), words, attachment, file)
	}
	return messages
}

// contact is the customer of a private chat.
func (b *Bot) contact(m *message) conversation.Contact {
	contact := m.sender()
	contact.Address = b.address(m.Chat.id(), m.topic())
	return contact
}

// sender is who wrote a message, without an address.
func (m *message) sender() conversation.Contact {
	from := cmp.Or(m.SenderChat, &m.From)
	sender := conversation.Contact{Name: from.name(), Username: from.Username, Language: from.Language}
	if card := m.Contact; card != nil && card.User != 0 && card.User == from.ID {
		sender.Phone, _ = channels.Phone(card.Phone)
	}
	return sender
}

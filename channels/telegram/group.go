package telegram

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"switchboard/channels"
	"switchboard/conversation"
)

// Groups says which messages of a group the bot answers.
type Groups string

// The bot answers none under any other value.
const (
	Mention Groups = "mention" // those that name it or reply to it
	All     Groups = "all"
)

func (g Groups) on() bool { return g == Mention || g == All }

// entity marks a piece of a text, in UTF-16 units.
type entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
	User   party  `json:"user"` // of a text_mention
}

// commandFor finds the username in "/reset@shop_bot".
var commandFor = regexp.MustCompile(`^/\w+(@\w+)`)

func (b *Bot) appendGroup(ctx context.Context, messages []channels.Message, m *message) ([]channels.Message, error) {
	switch {
	case !b.options.Groups.on():
		return messages, nil
	case m.MigrateTo != 0, m.MigrateFrom != 0:
		return append(messages, b.migration(m)), nil
	case m.FromChannel, m.From.IsBot && m.SenderChat == nil: // two bots could answer each other for ever
		return messages, nil
	}
	wanted, err := b.wants(ctx, m)
	if err != nil || !wanted && m.Album == "" {
		return messages, err
	}

	envelope := channels.Message{From: b.group(&m.Chat, m.topic()), Author: m.sender()}
	envelope.From.Language = m.From.Language
	envelope.Author.Address = b.address(cmp.Or(m.SenderChat, &m.From).id(), "")
	items := b.appendContent(nil, m, envelope)
	if m.Album != "" {
		items = b.gather(inChat{envelope.From.Address, m.Album}, items, wanted)
	}
	return append(messages, items...), nil
}

// group is a group's contact. Only its main thread can have had another ID, since topics need a supergroup.
func (b *Bot) group(chat *party, topic string) conversation.Contact {
	return conversation.Contact{Address: b.address(chat.id(), topic), Name: chat.Title, Group: true, Aliased: topic == ""}
}

// migration ties a supergroup to the session of the group that it was. Telegram tells both chats, and one message comes of it.
func (b *Bot) migration(m *message) channels.Message {
	from := b.group(&party{ID: cmp.Or(m.MigrateTo, m.Chat.ID), Title: m.Chat.Title}, "")
	from.Alias = strconv.FormatInt(cmp.Or(m.MigrateFrom, m.Chat.ID), 10)
	return channels.Message{
		ID: "migration", RetriedFor: retention, From: from,
		Text: "[the group became supergroup " + from.Chat + "]", Hold: "it is a notice from Telegram",
	}
}

// wants says whether a group's message is for the bot.
func (b *Bot) wants(ctx context.Context, m *message) (bool, error) {
	if m.press != "" {
		return true, nil
	}
	username := b.username.Load()
	if username == nil {
		checked, err := b.Check(ctx)
		if err != nil {
			return false, err
		}
		username = &checked
		b.username.Store(username)
	}
	if command := commandFor.FindStringSubmatch(m.Text); command != nil {
		return strings.EqualFold(command[1], *username), nil
	}
	original := m.repliedTo()
	return b.options.Groups == All || original != nil && original.From.id() == b.account ||
		b.mentioned(*username, m.Text, m.Entities) || b.mentioned(*username, m.Caption, m.CaptionEntities), nil
}

func (b *Bot) mentioned(username, text string, entities []entity) bool {
	units := utf16.Encode([]rune(text))
	return slices.ContainsFunc(entities, func(e entity) bool {
		if e.Type != "mention" || e.Offset < 0 || e.Offset > len(units) {
			return e.Type == "text_mention" && e.User.id() == b.account
		}
		length := min(e.Length, len(units)-e.Offset)
		return length == len(username) && strings.EqualFold(string(utf16.Decode(units[e.Offset:][:length])), username)
	})
}

// album is what is known of one in a group, where only the item with the caption can name the bot.
type album struct {
	wanted  bool
	earlier []channels.Message // the items before that one
}

const maxAlbum = 10

// gather returns an album's items once any of them is wanted. The earlier ones come each time, in case storing them failed.
func (b *Bot) gather(key inChat, items []channels.Message, wanted bool) []channels.Message {
	a, _ := b.albums.Get(key)
	items = slices.Concat(a.earlier, items)
	if a.wanted = a.wanted || wanted; !a.wanted {
		a.earlier, items = items[:min(len(items), maxAlbum)], nil
	}
	b.albums.Add(key, a)
	return items
}

package telegram

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"switchboard/channels"
	"switchboard/conversation"
)

// retention is how long Telegram keeps a message that is not confirmed.
const retention = 24 * time.Hour

// update leaves its members undecoded, so that an odd one cannot fail its whole batch.
type update struct {
	ID      json.RawMessage `json:"update_id"`
	Message json.RawMessage `json:"message"`
}

// message is the little that the gateway reads of one.
type message struct {
	ID   int64 `json:"message_id"`
	Chat struct {
		ID   int64  `json:"id"`
		Type string `json:"type"`
	} `json:"chat"`
	From struct {
		FirstName string `json:"first_name"`
		LastName  string `json:"last_name"`
		Username  string `json:"username"`
		Language  string `json:"language_code"`
	} `json:"from"`
	Thread  int64  `json:"message_thread_id"`
	InTopic bool   `json:"is_topic_message"` // a mere reply has a thread too
	Text    string `json:"text"`
	Caption string `json:"caption"`
}

// appendMessages adds what a customer sent in an update, if anything.
func (b *Bot) appendMessages(messages []channels.Message, u update) []channels.Message {
	if u.Message == nil {
		return messages
	}
	var m message
	if err := json.Unmarshal(u.Message, &m); err != nil { // the members that do decode are still filled in
		b.log.Warn("part of an update does not decode", "update", string(u.ID), "error", err)
	}
	if m.Chat.Type != "private" || m.Chat.ID == 0 {
		return messages
	}

	// Update IDs can start afresh, and a message's ID can be 0. Together they name one message for good.
	id, from := string(u.ID)+"/"+strconv.FormatInt(m.ID, 10), b.contact(&m)
	add := func(id string, kind channels.Kind, text string) {
		messages = append(messages, channels.Message{ID: id, RetriedFor: retention, From: from, Kind: kind, Text: text})
	}
	if m.Text != "" {
		add(id, kindOf(m.Text), m.Text)
	} else if name, sent := nameContent(u.Message); sent {
		add(id, channels.Unreadable, name)
		if m.Caption != "" {
			add(id+"/caption", channels.Text, m.Caption)
		}
	}
	return messages
}

func (b *Bot) contact(m *message) conversation.Contact {
	contact := conversation.Contact{
		Address:  conversation.Address{Channel: b.name, Account: b.account, Chat: strconv.FormatInt(m.Chat.ID, 10)},
		Name:     strings.TrimSpace(m.From.FirstName + " " + m.From.LastName),
		Username: m.From.Username,
		Language: m.From.Language,
	}
	if m.InTopic && m.Thread != 0 {
		contact.Topic = strconv.FormatInt(m.Thread, 10)
	}
	return contact
}

func kindOf(text string) channels.Kind {
	command := text
	if end := strings.IndexFunc(text, func(r rune) bool { return r == '@' || unicode.IsSpace(r) }); end >= 0 {
		command = text[:end]
	}
	switch {
	case strings.EqualFold(command, "/start"):
		return channels.Start
	case strings.EqualFold(command, "/reset"):
		return channels.Reset
	}
	return channels.Text
}

// contents are the members that hold what a customer sent. Where Telegram sets two, the more exact is first.
var contents = []string{
	"animation", "live_photo", "venue", "audio", "checklist", "contact", "dice", "document", "game", "giveaway", "invoice",
	"location", "paid_media", "photo", "poll", "rich_message", "sticker", "story", "video", "video_note", "voice",
}

// services are how the members of a private chat's service messages begin. Those tell of an event, and await no answer.
var services = []string{
	"boost_added", "chat_", "checklist_tasks_", "connected_website", "delete_chat_", "direct_message_price_", "forum_topic_",
	"general_forum_topic_", "gift", "giveaway_", "left_chat_", "managed_bot_", "message_auto_delete_", "new_chat_",
	"paid_message_price_", "passport_data", "pinned_message", "poll_option_", "proximity_alert_", "refunded_payment",
	"successful_payment", "suggested_post_", "unique_gift", "user_shared", "users_shared", "video_chat_", "web_app_data",
	"write_access_allowed",
}

// nameContent says what a message without text holds, and whether a customer sent it.
// What it has never heard of counts as sent: a needless answer is better than silence.
func nameContent(message json.RawMessage) (name string, sent bool) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(message, &members) // it is an object, since it named a chat
	for _, content := range contents {
		if members[content] != nil {
			return strings.ReplaceAll(content, "_", " "), true
		}
	}
	for member := range members {
		if slices.ContainsFunc(services, func(service string) bool { return strings.HasPrefix(member, service) }) {
			return "", false
		}
	}
	return "unknown content", true
}

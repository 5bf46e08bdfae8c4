package telegram

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
)

// allowedUpdates replaces whatever another program once asked for, which Telegram would keep.
const allowedUpdates = `["message","edited_message","callback_query","business_connection","business_message","edited_business_message"]`

// update leaves its members undecoded, so that an odd one cannot fail its whole batch.
type update struct {
	ID             json.RawMessage `json:"update_id"`
	Message        json.RawMessage `json:"message"`
	Edited         json.RawMessage `json:"edited_message"`
	Press          json.RawMessage `json:"callback_query"`
	Connection     json.RawMessage `json:"business_connection"`
	Business       json.RawMessage `json:"business_message"`
	EditedBusiness json.RawMessage `json:"edited_business_message"`
}

func (u *update) number() (id int64, ok bool) {
	id, err := strconv.ParseInt(string(u.ID), 10, 64)
	return id, err == nil
}

// message is what the gateway reads of one.
type message struct {
	content
	ID       int64 `json:"message_id"`
	Date     int64 `json:"date"`
	EditDate int64 `json:"edit_date"`
	Chat     party `json:"chat"`
	From     party `json:"from"`

	Thread  int64    `json:"message_thread_id"`
	InTopic bool     `json:"is_topic_message"` // a mere reply has a thread too
	Album   string   `json:"media_group_id"`
	ReplyTo *message `json:"reply_to_message"`
	Quote   *content `json:"quote"` // the part of ReplyTo that the sender picked

	Entities        []entity `json:"entities"`
	CaptionEntities []entity `json:"caption_entities"`
	SenderChat      *party   `json:"sender_chat"`          // an anonymous admin's group, or a channel; From is then a stand-in
	FromChannel     bool     `json:"is_automatic_forward"` // a post, copied to its discussion group
	MigrateTo       int64    `json:"migrate_to_chat_id"`
	MigrateFrom     int64    `json:"migrate_from_chat_id"`

	Connection  string `json:"business_connection_id"`
	BusinessBot *party `json:"sender_business_bot"`
	AutoReply   bool   `json:"is_from_offline"`

	raw    json.RawMessage
	update json.RawMessage // the ID of the one that brought it
	edited bool
	press  string // the ID of the button press that it stands for
}

// party is a user or a chat.
type party struct {
	ID        int64  `json:"id"`
	Type      string `json:"type"`
	Title     string `json:"title"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Username  string `json:"username"`
	Language  string `json:"language_code"`
	IsBot     bool   `json:"is_bot"`
}

func (p *party) id() string { return strconv.FormatInt(p.ID, 10) }

func (p *party) name() string { return cmp.Or(p.Title, strings.TrimSpace(p.FirstName+" "+p.LastName)) }

// decode returns the message in an update, or nil if it has none.
func (b *Bot) decode(u *update) *message {
	m := &message{update: u.ID}
	switch {
	case u.Message != nil:
		m.raw = u.Message
	case u.Business != nil:
		m.raw = u.Business
	case u.Edited != nil:
		m.raw, m.edited = u.Edited, true
	case u.EditedBusiness != nil:
		m.raw, m.edited = u.EditedBusiness, true
	case u.Press != nil:
		var p press
		b.decodeMember(u, u.Press, &p)
		return p.message()
	case u.Connection != nil:
		var c connection
		b.decodeMember(u, u.Connection, &c)
		b.remember(c)
		return nil
	default:
		return nil
	}
	b.decodeMember(u, m.raw, m)
	return m
}

// decodeMember fills in as much as does decode.
func (b *Bot) decodeMember(u *update, member json.RawMessage, target any) {
	decode := unmarshal
	if len(member) > 8<<10 { // on a fault, the fast decoder reads it again at each level of nesting
		decode = json.Unmarshal
	}
	if err := decode(member, target); err != nil {
		b.log.Warn("part of an update does not decode", "update", string(u.ID), "error", err)
	}
}

// repliedTo is the message that the sender chose to reply to, or nil.
// In a topic, Telegram passes off every other message as a reply to the one that opened it.
func (m *message) repliedTo() *message {
	if m.ReplyTo != nil && m.InTopic && m.ReplyTo.ID == m.Thread {
		return nil
	}
	return m.ReplyTo
}

func (m *message) quote() string {
	if m.Quote != nil {
		return m.Quote.Text
	}
	if original := m.repliedTo(); original != nil {
		return original.summary()
	}
	return ""
}

func (m *message) topic() string {
	if !m.InTopic || m.Thread == 0 {
		return ""
	}
	return strconv.FormatInt(m.Thread, 10)
}

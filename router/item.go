package router

import (
	"cmp"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// item is an entry of an inbox: a channel's message, or one of the kinds below. Its JSON is part of the stored format.
type item struct {
	channels.Message
	Files []conversation.File `json:"files,omitempty"` // their bytes were stored with it
	Cut   bool                `json:"cut,omitempty"`   // its text was longer than MaxText

	Request     *request     `json:"request,omitempty"` // beside words that came through the API
	Outbound    *outbound    `json:"outbound,omitempty"`
	Decision    *decision    `json:"decision,omitempty"`
	Undelivered *undelivered `json:"undelivered,omitempty"`
}

// itemsIn decodes an inbox. An item that cannot be decoded must not block those behind it.
func itemsIn(inbox sessions.Inbox) []item {
	items := make([]item, len(inbox.Items))
	for i, body := range inbox.Items {
		if json.Unmarshal(body, &items[i]) != nil {
			items[i] = item{Message: channels.Message{Kind: channels.Unreadable, Text: "damaged message"}}
		}
	}
	return items
}

// aside reports whether it comes from the business's side, and not through the channel.
func (it *item) aside() bool {
	return it.Outbound != nil || it.Decision != nil || it.Undelivered != nil
}

func (it *item) fromCustomer() bool { return !it.aside() && it.Kind != channels.Staff }

// overrules reports whether it takes the session from the bot. One that is held, such as for its age, does not.
func (it *item) overrules() bool { return it.Kind == channels.Staff && it.Hold == "" }

// alone reports whether it takes a turn to itself.
func (it *item) alone() bool { return it.aside() || it.Request != nil || it.Kind == channels.Reset }

func (it *item) empty() bool { return it.Attachment == nil && strings.TrimSpace(it.Text) == "" }

// line is a message as the transcript has it, before any attachment is read.
func (it *item) line() conversation.Line {
	line := conversation.Line{
		Role: conversation.Customer, At: it.At, Text: it.Text, Files: it.Files, Speaker: it.Author.Name, Quote: it.Quote, Edited: it.Edited,
	}
	if it.Request != nil {
		line.Key = it.Request.Key
	}
	if !it.fromCustomer() {
		line.Role = conversation.Operator
	}
	if it.Kind == channels.Unreadable {
		line.Text = "[unreadable: " + it.Text + "]"
	} else if it.Attachment != nil {
		line.Extract = "[" + string(it.Attachment.Medium) + "]"
	}
	return line
}

// sent is when it was written, by the platform's clock where that is known.
func (it *item) sent() time.Time { return cmp.Or(it.SentAt, it.At) }

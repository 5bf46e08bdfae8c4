package webchat

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"switchboard/channels"
	"switchboard/conversation"
)

const (
	maxText = 4000     // characters; words.go names this figure, and maxID
	maxBody = 64 << 10 // holds maxText even if every character is escaped
	maxID   = 64

	// retriedFor is how long a page that is left open may repeat a message whose acknowledgement was lost.
	retriedFor = 24 * time.Hour
)

// post takes a visitor's words.
func (c *Chat) post(w http.ResponseWriter, r *http.Request, v *visit) *refusal {
	var sent struct{ ID, Text string }
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, oversized := errors.AsType[*http.MaxBytesError](err); oversized {
		return textTooLong
	} else if err != nil || json.Unmarshal(body, &sent) != nil {
		return badRequest
	}
	message, refused := newMessage(sent.ID, sent.Text, nil)
	if refused == nil {
		refused = c.limits.spend(&v.bill, messages, 1)
	}
	if refused != nil {
		return refused
	}
	return c.accept(w, r, v, message)
}

func newMessage(id, text string, attachment *channels.Attachment) (channels.Message, *refusal) {
	message := channels.Message{ID: id, RetriedFor: retriedFor, Text: strings.TrimSpace(text), Attachment: attachment}
	switch {
	case utf8.RuneCountInString(message.Text) > maxText:
		return message, textTooLong
	case id == "" || len(id) > maxID || !utf8.ValidString(text) || message.Text == "" && attachment == nil:
		return message, badRequest
	case attachment == nil:
		message.Kind = channels.KindOf(text)
	}
	return message, nil
}

// accept acknowledges a message once it is stored. One that starts a session also counts as that.
func (c *Chat) accept(w http.ResponseWriter, r *http.Request, v *visit, message channels.Message) *refusal {
	started, err := c.hasSession(r.Context(), v.Address)
	if err != nil {
		return notNow
	}
	if !started {
		if refused := c.limits.spend(&v.bill, sessions, 1); refused != nil {
			return refused
		}
	}
	message.From = conversation.Contact{Address: v.Address, Language: languageOf(r)}
	if c.gateway.Accept(r.Context(), message) != nil {
		return notNow
	}
	c.announce(v.note(posted))
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// hasSession asks the store only about a visitor of whom no stream, post or other gateway has told.
func (c *Chat) hasSession(ctx context.Context, visitor conversation.Address) (bool, error) {
	if started, known := c.started.Get(visitor.Chat); known {
		return started, nil
	}
	lines, waiting, err := c.gateway.Transcript(ctx, visitor, 0, 1)
	return len(lines)+len(waiting) > 0, err
}

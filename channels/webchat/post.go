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
	retriedFor   = 24 * time.Hour
	resetCommand = "/reset"
)

// post takes a visitor's message, and acknowledges it once it is stored.
func (c *Chat) post(w http.ResponseWriter, r *http.Request, visitor conversation.Address) *refusal {
	message, refused := readMessage(w, r)
	if refused != nil {
		return refused
	}
	message.From = conversation.Contact{Address: visitor, Language: languageOf(r)}
	left := c.limits.of(networkOf(r))
	if refused := spend(left.messages, tooManyMessages, func() *refusal { return c.accept(r.Context(), message, left) }); refused != nil {
		return refused
	}
	c.audience.each(visitor.Chat, (*watcher).wake)
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func readMessage(w http.ResponseWriter, r *http.Request) (channels.Message, *refusal) {
	var posted struct{ ID, Text string }
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	_, oversized := errors.AsType[*http.MaxBytesError](err)
	if err == nil {
		err = json.Unmarshal(body, &posted)
	}
	message := channels.Message{ID: posted.ID, RetriedFor: retriedFor, Text: strings.TrimSpace(posted.Text)}
	switch {
	case oversized || utf8.RuneCountInString(message.Text) > maxText:
		return message, &refusal{status: http.StatusRequestEntityTooLarge, why: tooLong}
	case err != nil || message.Text == "" || message.ID == "" || len(message.ID) > maxID:
		return message, &refusal{status: http.StatusBadRequest, why: malformed}
	case message.Text == resetCommand:
		message.Kind = channels.Reset
	}
	return message, nil
}

// accept stores a message. One that starts a session also counts as that.
func (c *Chat) accept(ctx context.Context, message channels.Message, left allowance) *refusal {
	store := func() *refusal {
		if c.gateway.Accept(ctx, message) != nil {
			return storeDown
		}
		return nil
	}
	lines, waiting, err := c.gateway.Transcript(ctx, message.From.Address, 0, 1)
	switch {
	case err != nil:
		return storeDown
	case len(lines)+len(waiting) == 0:
		return spend(left.sessions, tooManySessions, store)
	}
	return store()
}

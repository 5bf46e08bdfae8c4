// Package terminal is a channel with one customer, who types in the same process.
package terminal

import (
	"context"
	"strconv"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
)

// Address is the one conversation.
var Address = conversation.Address{Channel: "terminal", Chat: "you"}

// Terminal is a channels.Channel that takes a message and waits for its reply.
type Terminal struct {
	ready   chan struct{}
	gateway channels.Gateway
	replies chan conversation.Part
	asked   int
}

// New returns a terminal.
func New() *Terminal {
	return &Terminal{ready: make(chan struct{}), replies: make(chan conversation.Part, 1)}
}

// Ask sends a line that the customer typed, and returns the Seq of the reply once that is delivered.
// It is not for concurrent use.
func (t *Terminal) Ask(ctx context.Context, text string) (reply int64, _ error) {
	select {
	case <-t.ready:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	t.asked++
	m := channels.Message{ID: strconv.Itoa(t.asked), RetriedFor: time.Minute, From: conversation.Contact{Address: Address}, Kind: channels.KindOf(text), Text: text}
	if err := t.gateway.Accept(ctx, m); err != nil {
		return 0, err
	}
	select {
	case part := <-t.replies:
		return part.Line, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// Receive implements channels.Channel.
func (t *Terminal) Receive(ctx context.Context, gateway channels.Gateway) {
	t.gateway = gateway
	close(t.ready)
	<-ctx.Done()
}

// Format implements channels.Channel. The reply is read from the transcript, so its one part is empty.
func (*Terminal) Format(string) [][]byte { return [][]byte{nil} }

// Send implements channels.Channel.
func (t *Terminal) Send(ctx context.Context, _ channels.Recipient, part channels.Outgoing) error {
	select {
	case t.replies <- part.Part:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

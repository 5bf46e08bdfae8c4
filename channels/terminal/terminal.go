// Package terminal is a channel with one customer, who types in the same process.
package terminal

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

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
	sent    atomic.Int64 // the Seq of the latest reply, whose other parts are no news
}

// New returns a terminal.
func New() *Terminal {
	t := &Terminal{ready: make(chan struct{}), replies: make(chan conversation.Part, 1)}
	t.sent.Store(-1)
	return t
}

// Text is a reply's words, and a line for each of its files, which a terminal cannot show.
func Text(reply conversation.Line) string {
	lines := []string{reply.Text}
	for _, file := range reply.Files {
		lines = append(lines, fmt.Sprintf("[file: %s, %s]", file.Name, humanize.IBytes(uint64(file.Size))))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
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
	if part.Line == t.sent.Load() {
		return nil
	}
	select {
	case t.replies <- part.Part:
		t.sent.Store(part.Line)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

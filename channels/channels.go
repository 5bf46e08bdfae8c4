// Package channels is the contract between the router and the platforms that customers write from.
package channels

import (
	"context"
	"time"

	"switchboard/conversation"
)

// Channel is one bot, number or chat page. Its methods are called concurrently.
type Channel interface {
	// Receive hands messages to the gateway until ctx ends. It rides out failures by itself, and reports them.
	// For an Exclusive channel it is called whenever this gateway becomes the owner.
	Receive(ctx context.Context, gateway Gateway)
	// Format turns a reply's Markdown into the platform messages that carry it, in order.
	// They are stored before they are sent, so their encoding is part of the stored format.
	Format(markdown string) [][]byte
	// Send makes one attempt to deliver one part. An error that is no *SendError counts as Unknown.
	Send(ctx context.Context, to Recipient, part Outgoing) error
}

// Gateway is what a channel sees of the router.
type Gateway interface {
	// Accept stores messages in order, and drops those that it has seen before.
	// Acknowledge them to the platform only once it has returned nil.
	Accept(ctx context.Context, messages ...Message) error
	// Confirm stores what the platform says of parts that were sent. Receipts may repeat, come in any order,
	// or have keys that are not ours. Acknowledge them to the platform only once it has returned nil.
	Confirm(ctx context.Context, receipts ...Receipt) error
	// Transcript reads a conversation's lines from a position on, for a channel that shows its own history,
	// and the messages that are accepted but not yet in it. It reads at most the latest limit lines.
	Transcript(ctx context.Context, of conversation.Address, from int64, limit int) ([]conversation.Line, []Message, error)
	// File reads the bytes of a file in the recent lines that Transcript gives. The error is fs.ErrNotExist if there is none.
	File(ctx context.Context, of conversation.Address, id string) ([]byte, error)
	// Relay passes a few bytes to this channel on the other gateways, if there are any. They may be lost.
	Relay(ctx context.Context, note []byte)
	// Report tells operators that the channel is down, and why. Nil says that it works.
	Report(problem error)
}

// Recipient is a contact, and their latest message.
type Recipient struct {
	conversation.Contact
	LastHeard time.Time // when they sent it; zero if they have never written
	LastRef   string    // its Ref
}

// Outgoing is a part on its way to the platform.
type Outgoing struct {
	conversation.Part
	Data []byte // the bytes of its File, if it is one
}

// Delivery is how far a reply has got.
type Delivery string

// The states of a reply, each of which overrides those before it.
const (
	Pending   Delivery = "pending"
	Sent      Delivery = "sent"
	Delivered Delivery = "delivered"
	Read      Delivery = "read"
	Failed    Delivery = "failed"
)

// Receipt is a platform's word on a part. Any receipt shows that the part is not to be sent again.
type Receipt struct {
	Key      string // the part's
	Delivery Delivery
	Reason   string // why it Failed
}

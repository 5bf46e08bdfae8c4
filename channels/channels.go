// Package channels is the contract between the router and the platforms that customers write from.
package channels

import (
	"context"
	"net/http"
	"time"

	"switchboard/conversation"
)

// Channel is one bot, number or chat page. Its methods are called concurrently.
type Channel interface {
	// Receive hands messages to the gateway until ctx ends. It rides out failures by itself, and reports them.
	Receive(ctx context.Context, gateway Gateway)
	// Format turns a reply's Markdown into the platform messages that carry it, in order.
	// They are stored before they are sent, so their encoding is part of the stored format.
	Format(markdown string) [][]byte
	// Send makes one attempt to deliver one part. An error that is no *SendError counts as Unknown.
	Send(ctx context.Context, to conversation.Address, part conversation.Part) error
}

// Gateway is what a channel sees of the router.
type Gateway interface {
	// Accept stores messages in order, and drops those that it has seen before.
	// Acknowledge them to the platform only once it has returned nil.
	Accept(ctx context.Context, messages ...Message) error
	// Transcript reads a conversation's lines from a position on, for a channel that shows its own history,
	// and the messages that are accepted but not yet in it. It reads at most the latest limit lines.
	Transcript(ctx context.Context, of conversation.Address, from int64, limit int) ([]conversation.Line, []Message, error)
	// Report tells operators that the channel is down, and why. Nil says that it works.
	Report(problem error)
}

// Kind says what a message asks for.
type Kind string

// The kinds of message.
const (
	Text       Kind = ""           // words for the agents
	Start      Kind = "start"      // asks for the intro
	Reset      Kind = "reset"      // asks the agents to start afresh
	Unreadable Kind = "unreadable" // Text names what it was, such as "sticker"
)

// Message is what a customer sent, normalized. It waits in the session's inbox as JSON.
type Message struct {
	// ID tells a platform's retry from a new message. It need only be unique within the conversation.
	ID string `json:"-"`
	// RetriedFor is how long the platform may send it again.
	RetriedFor time.Duration        `json:"-"`
	From       conversation.Contact `json:"-"`

	Kind Kind      `json:"kind,omitempty"`
	Text string    `json:"text"`
	At   time.Time `json:"at"` // set by the router
}

// Typist is a channel that can show that a reply is being written.
type Typist interface {
	// Typing shows the indicator for at least five seconds.
	Typing(ctx context.Context, to conversation.Address) error
}

// Previewer is a channel that can show a reply while it is being written.
type Previewer interface {
	// Preview returns nil if nobody is watching. Otherwise show receives the whole draft each time that it
	// changes, and "" when it is withdrawn. Show must not block, and is not called once ctx has ended.
	Preview(ctx context.Context, to conversation.Address) (show func(draft string))
}

// Checker is a channel whose credentials can be tried without side effects.
type Checker interface {
	// Check says who the platform takes us for, such as "@shop_bot".
	Check(ctx context.Context) (identity string, err error)
}

// Server is a channel that needs a place on the gateway's HTTP server.
type Server interface {
	// Mount adds the channel's routes. It is called once, before Receive and before the server starts.
	Mount(mux *http.ServeMux, gateway Gateway)
}

package channels

import (
	"context"
	"errors"
	"io"
	"net/http"

	"switchboard/conversation"
)

// Typist is a channel that can show that a reply is being written.
type Typist interface {
	// Typing shows the indicator for at least five seconds.
	Typing(ctx context.Context, to Recipient) error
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

// Relayer is a channel that hears what its twins on other gateways pass to Gateway.Relay.
type Relayer interface {
	// Relayed must not block.
	Relayed(note []byte)
}

// Exclusive is a channel that may need one owner among the gateways that share a store.
type Exclusive interface {
	// OwnerOnly says whether only the owner may receive, and whether only it can send, type and fetch too.
	OwnerOnly() (receives, sends bool)
}

// Fetcher is a channel whose attachments are fetched after they are accepted.
type Fetcher interface {
	// Fetch makes one attempt to open an attachment. The router stops reading at conversation.MaxFileSize.
	// It tries again unless the error is a Permanent *SendError.
	Fetch(ctx context.Context, attachment Attachment) (io.ReadCloser, error)
}

// Greeter is a channel that shows the intro by itself. On the others it opens the first reply.
type Greeter interface {
	ShowsIntro()
}

// ErrBadRequest is wrapped by an error that is the fault of whoever called the API.
var ErrBadRequest = errors.New("bad request")

// Addresser is a channel on which the business can write first.
type Addresser interface {
	// Resolve turns a phone number or chat ID, as a person would write it, into the contact that their own
	// messages come from. The error wraps ErrBadRequest if there can be no such contact.
	Resolve(ctx context.Context, to string) (conversation.Contact, error)
}

// Template is a message that a platform has approved in advance.
type Template struct {
	Name       string   `json:"name"`
	Language   string   `json:"language"`
	Parameters []string `json:"parameters,omitempty"`
}

// Templater is a channel that sends templates.
type Templater interface {
	// FormatTemplate is Format for a template. The error wraps ErrBadRequest.
	FormatTemplate(template Template) ([]byte, error)
}

// PairCode is what a person needs to link their phone. One field is set.
type PairCode struct {
	QR   string `json:"qr,omitempty"`   // to show as a QR code; it replaces the one before
	Code string `json:"code,omitempty"` // to type on the phone
}

// Pairer is a channel that is linked to a phone.
type Pairer interface {
	// Pair shows codes until a phone has linked, and returns its number. With a number given it shows a code to type,
	// and otherwise QR codes. It is called while Receive runs.
	Pair(ctx context.Context, phone string, show func(PairCode)) (linked string, err error)
}

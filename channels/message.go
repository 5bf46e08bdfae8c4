package channels

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"switchboard/conversation"
)

// Kind says what a message asks for.
type Kind string

// The kinds of message.
const (
	Text       Kind = ""           // words or an attachment for the agents
	Start      Kind = "start"      // asks for the intro
	Reset      Kind = "reset"      // asks the agents to start afresh
	Person     Kind = "person"     // asks for a member of staff
	Unreadable Kind = "unreadable" // Text names what it was, such as "sticker"
	// Staff is what a person sent to the customer from the business's own phone. It pauses the bot in that chat.
	// From is still the customer.
	Staff Kind = "staff"
)

// KindOf tells a command from words. A command may have a bot's name or a payload after it.
func KindOf(text string) Kind {
	command := strings.TrimSpace(text)
	if end := strings.IndexFunc(command, func(r rune) bool { return r == '@' || unicode.IsSpace(r) }); end >= 0 {
		command = command[:end]
	}
	switch {
	case strings.EqualFold(command, "/start"):
		return Start
	case strings.EqualFold(command, "/reset"):
		return Reset
	case strings.EqualFold(command, "/human"):
		return Person
	}
	return Text
}

// Message is what a customer sent, normalized. It waits in the session's inbox as JSON.
type Message struct {
	// ID tells a platform's retry from a new message. It need only be unique within the conversation.
	ID string `json:"-"`
	// RetriedFor is how long the platform may send it again.
	RetriedFor time.Duration        `json:"-"`
	From       conversation.Contact `json:"-"`
	// Author is who wrote it in a group, for the allow and block lists. Its Name is what agents are told.
	Author conversation.Contact `json:"author,omitzero"`

	Kind       Kind        `json:"kind,omitempty"`
	Text       string      `json:"text"` // beside an attachment, its caption
	Attachment *Attachment `json:"attachment,omitempty"`
	Quote      string      `json:"quote,omitempty"`  // the words that it replies to
	Edited     bool        `json:"edited,omitempty"` // it replaces an earlier message

	Ref    string        `json:"ref,omitempty"`    // the channel's own handle on it, which comes back as Recipient.LastRef
	SentAt time.Time     `json:"sent_at,omitzero"` // by the platform's clock, where it says
	Linger time.Duration `json:"linger,omitempty"` // how long to wait for more of the same, as in an album
	// Hold is why it goes to operators and not to the agents, such as its age.
	Hold string `json:"hold,omitempty"`

	At time.Time `json:"at"` // set by the router
}

// Medium says how an attachment is read.
type Medium string

// The media that agents can read.
const (
	Voice    Medium = "voice note" // any recording
	Photo    Medium = "photo"
	Document Medium = "document"
)

// Attachment is a file that came with a message. Either Ref or Data is set.
type Attachment struct {
	Medium Medium `json:"medium"`
	Name   string `json:"name,omitempty"`
	MIME   string `json:"mime,omitempty"`
	Size   int64  `json:"size,omitempty"` // as the sender claims
	Ref    []byte `json:"ref,omitempty"`  // all that the channel's Fetch needs
	Data   []byte `json:"-"`              // for a channel that has the bytes already
}

// Location is the Text of a shared place. Its name and address may be empty.
func Location(latitude, longitude float64, name, address string) string {
	return described("location", name, address, fmt.Sprintf("%.6f, %.6f", latitude, longitude))
}

// ContactCard is the Text of a shared contact. Its numbers are anybody's, so they never go into a conversation.Contact.
func ContactCard(name string, phones ...string) string {
	return described("contact", append([]string{name}, phones...)...)
}

func described(what string, details ...string) string {
	var given []string
	for _, detail := range details {
		if detail = strings.TrimSpace(detail); detail != "" {
			given = append(given, detail)
		}
	}
	return "[" + what + ": " + strings.Join(given, "; ") + "]"
}

// Package sessions is what the gateway remembers of each conversation, and the contract of the stores that keep it.
package sessions

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"time"

	"switchboard/conversation"
)

// ID names a session. It is a hash, so that keys, logs and URLs hold nobody's phone number.
type ID string

// Mark stands for a message that was accepted. It is a hash, so that it can outlive an erasure.
type Mark string

// IDOf derives the session of an address.
func IDOf(a conversation.Address) ID { return ID(digest(a.Channel, a.Account, a.Chat, a.Topic)) }

// MarkOf derives the mark of a platform's message ID within a session.
func MarkOf(session ID, message string) Mark { return Mark(digest(string(session), message)) }

var alphabet = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz")

func digest(parts ...string) string {
	joined := make([]byte, 0, 128)
	for _, part := range parts {
		joined = append(binary.AppendUvarint(joined, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(joined)
	return alphabet.EncodeToString(sum[:15])
}

// Session is one conversation.
type Session struct {
	ID          ID
	Contact     conversation.Contact // as of the last message
	LastMessage time.Time            // when it was accepted, to the microsecond
	Inbox       Inbox
	State       State
}

// InboxPage is the most items that are read from an inbox at once.
const InboxPage = 64

// Inbox is the messages that are accepted and not yet consumed. Positions count from the session's first message.
type Inbox struct {
	First, End int64
	Items      [][]byte // from First on, at most InboxPage
}

// Len is how many messages wait.
func (i Inbox) Len() int { return int(i.End - i.First) }

// State is the part of a session that only the holder of its lease writes. Stores do not look inside it.
type State struct {
	Handling string `json:"handling,omitempty"` // the remembered specialist; empty for the default agent
	Problem  string `json:"problem,omitempty"`  // for operators: what went wrong with the latest turn or its delivery

	Lines   int64  `json:"lines,omitempty"`   // the length of the transcript
	Window  int64  `json:"window,omitempty"`  // the first line that agents see
	Version uint64 `json:"version,omitempty"` // changes with the lines that agents see, so that they can be cached

	LastTurn  time.Time `json:"last_turn,omitzero"`
	Refilled  time.Time `json:"refilled,omitzero"`    // when the bucket of turns is full again
	ToldLimit string    `json:"told_limit,omitempty"` // the day on which the customer was told of the daily limit
	Crashes   int       `json:"crashes,omitempty"`    // how often in a row a process died on the work at hand

	Outbox []conversation.Part `json:"outbox,omitempty"`
	Retry  Retry               `json:"retry,omitzero"`
}

// Retry is how the first part of an outbox has fared.
type Retry struct {
	Since    time.Time `json:"since"` // the first failure
	At       time.Time `json:"at"`    // the next attempt
	Reason   string    `json:"reason"`
	Failures int       `json:"failures"`
	Unknown  int       `json:"unknown,omitempty"` // those of the failures that may have arrived
}

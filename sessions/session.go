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

// MarkOf derives the mark of a platform's message ID within a session. It ends like the session's ID,
// so that a store that is split by that character knows where a mark belongs.
func MarkOf(session ID, message string) Mark {
	return Mark(digest(string(session), message)[1:] + string(session[max(0, len(session)-1):]))
}

// Alphabet is the characters of IDs and marks.
const Alphabet = "0123456789abcdefghjkmnpqrstvwxyz"

var alphabet = base32.NewEncoding(Alphabet)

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
	Place       time.Time            // set by List: its last message when it joined that list, or moved up in it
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

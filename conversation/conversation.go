// Package conversation holds the words that every other package shares, and no logic.
// The JSON names here are part of the stored format.
package conversation

import "time"

// Address is where a conversation takes place. Its session's ID is derived from it.
type Address struct {
	Channel string `json:"channel"`           // the channel's name in the configuration
	Account string `json:"account,omitempty"` // the bot or number that the customer wrote to
	Chat    string `json:"chat"`
	Topic   string `json:"topic,omitempty"` // a thread that is a conversation of its own
}

// Contact is an address, and what the platform says about the person behind it.
type Contact struct {
	Address
	Name     string `json:"name,omitempty"`
	Username string `json:"username,omitempty"`
	Language string `json:"language,omitempty"` // a BCP 47 tag
	Phone    string `json:"phone,omitempty"`    // "+" and digits; only a number that the platform vouches for
	Group    bool   `json:"group,omitempty"`    // several people write here; Name is then the group's

	// Aliased says that the platform may know this chat by two IDs, which lead to one session.
	Aliased bool `json:"-"`
	// Alias is the other ID, where both are known: the one that Chat would be if the lasting ID were not, such as a phone number.
	Alias string `json:"-"`
}

// Role says who wrote a line.
type Role string

// The authors of a transcript.
const (
	Customer Role = "customer"
	Agent    Role = "agent"
	Gateway  Role = "gateway"  // a text from the catalogue
	Operator Role = "operator" // the business's staff, or its own programs
	Note     Role = "note"     // for operators only: something that happened, such as a takeover
)

// Line is one message of a transcript.
type Line struct {
	Seq     int64     `json:"seq"`            // its position, from 0
	Item    int64     `json:"item,omitempty"` // how many items had left the session's inbox once it was written
	At      time.Time `json:"at"`
	Role    Role      `json:"role"`
	Agent   string    `json:"agent,omitempty"` // the ID of the agent that wrote it
	Text    string    `json:"text"`
	Problem string    `json:"problem,omitempty"` // for operators: why a customer's line was not answered, or a reply not delivered
	Files   []File    `json:"files,omitempty"`
	Extract string    `json:"extract,omitempty"` // what was read from a customer's file, such as a voice note's words

	Speaker string `json:"speaker,omitempty"` // who wrote it, in a group or among staff
	Quote   string `json:"quote,omitempty"`   // the words that it replies to
	Edited  bool   `json:"edited,omitempty"`  // it replaces an earlier message
	Hidden  bool   `json:"hidden,omitempty"`  // agents do not see it
	Key     string `json:"key,omitempty"`     // the idempotency key that a program asked it with

	// These are stored beside the line, and read only on request.
	Run   *Run     `json:"-"` // how it came to be written
	Notes []string `json:"-"` // what became known later, such as that it was read
}

// File is a photo, recording or document that a session keeps.
type File struct {
	ID   string `json:"id"` // the name of its bytes in the session
	Name string `json:"name"`
	MIME string `json:"mime"`
	Size int64  `json:"size"`
}

// MaxFileSize is the most bytes that a file may have, in either direction.
const MaxFileSize = 20 << 20

// Part is one platform message of a reply, on its way out.
type Part struct {
	Line int64 `json:"line"` // the Seq of the line that it carries
	// Key is the same on every attempt, and on no other part. It is at most 64 of a-z, 0-9 and dots.
	Key     string `json:"key"`
	Payload []byte `json:"payload,omitempty"` // as the channel formatted it; unset for a file
	File    *File  `json:"file,omitempty"`
	Staff   bool   `json:"staff,omitempty"` // it is not the bot's, so a takeover leaves it
}

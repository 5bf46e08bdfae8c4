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
}

// Role says who wrote a line.
type Role string

// The authors of a transcript.
const (
	Customer Role = "customer"
	Agent    Role = "agent"
	Gateway  Role = "gateway" // a text from the catalogue
)

// Line is one message of a transcript.
type Line struct {
	Seq     int64     `json:"seq"` // its position, from 0
	At      time.Time `json:"at"`
	Role    Role      `json:"role"`
	Agent   string    `json:"agent,omitempty"` // the ID of the agent that wrote it
	Text    string    `json:"text"`
	Problem string    `json:"problem,omitempty"` // for operators: why a customer's line was not answered, or a reply not delivered

	// Run is how the line came to be written. It is stored beside the line, and read only on request.
	Run *Run `json:"-"`
}

// Part is one platform message of a reply, on its way out.
type Part struct {
	Line    int64  `json:"line"`    // the Seq of the line that it carries
	Payload []byte `json:"payload"` // as the channel formatted it
}

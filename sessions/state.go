package sessions

import (
	"time"

	"switchboard/conversation"
)

// State is the part of a session that only the holder of its lease writes. Stores do not look inside it.
type State struct {
	Handling string `json:"handling,omitempty"` // the remembered specialist; empty for the default agent
	Problem  string `json:"problem,omitempty"`  // for operators: what went wrong with the latest turn or its delivery
	// HumanUntil is when a takeover times out. It stays set until the bot has picked the session up again.
	HumanUntil time.Time         `json:"human_until,omitzero"`
	Attributes map[string]string `json:"attributes,omitempty"` // named by operators, for tools

	Lines   int64  `json:"lines,omitempty"`   // the length of the transcript
	Window  int64  `json:"window,omitempty"`  // the first line that agents see
	Version uint64 `json:"version,omitempty"` // changes with the lines that agents see, so that they can be cached
	Memory  Memory `json:"memory,omitzero"`

	LastTurn  time.Time `json:"last_turn,omitzero"`
	Heard     time.Time `json:"heard,omitzero"`       // when the customer last wrote
	Ref       string    `json:"ref,omitempty"`        // the channel's handle on that message
	Greeted   bool      `json:"greeted,omitempty"`    // the customer has had a reply
	Refilled  time.Time `json:"refilled,omitzero"`    // when the bucket of turns is full again
	ToldLimit string    `json:"told_limit,omitempty"` // the day on which the customer was told of the daily limit
	Crashes   int       `json:"crashes,omitempty"`    // how often in a row a process died on the work at hand

	Begun     *Begun                  `json:"begun,omitempty"`
	Approvals []conversation.Approval `json:"approvals,omitempty"`
	// Unsure is the tools that may have taken effect without the agents knowing. Calling one needs approval.
	Unsure []string `json:"unsure,omitempty"`

	Outbox []conversation.Part `json:"outbox,omitempty"`
	Retry  Retry               `json:"retry,omitzero"`
}

// Memory is what agents know of the lines that have left the window.
type Memory struct {
	Summary string `json:"summary,omitempty"`
	End     int64  `json:"end,omitempty"` // the line after the last that it covers
	Due     bool   `json:"due,omitempty"` // it is to be brought up to the window
}

// Begun is a turn that has had a side effect, and so must be resumed rather than started over.
type Begun struct {
	Messages int                  `json:"messages"` // how many of the inbox it answers
	Journal  conversation.Journal `json:"journal"`
}

// Retry is how the first part of an outbox has fared.
type Retry struct {
	Since    time.Time `json:"since"` // the first failure
	At       time.Time `json:"at"`    // the next attempt
	Reason   string    `json:"reason"`
	Failures int       `json:"failures"`
	Unknown  int       `json:"unknown,omitempty"` // those of the failures that may have arrived
}

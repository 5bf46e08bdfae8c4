package sessions

import (
	"encoding/json"
	"time"

	"switchboard/conversation"
)

// State is the part of a session that only the holder of its lease writes. Stores do not look inside it.
type State struct {
	Handling   string            `json:"handling,omitempty"`   // the remembered specialist; empty for the default agent
	Problem    string            `json:"problem,omitempty"`    // for operators: what went wrong with the latest turn or its delivery
	Project    string            `json:"project,omitempty"`    // its team's
	Phone      string            `json:"phone,omitempty"`      // the last that the platform vouched for
	Attributes map[string]string `json:"attributes,omitempty"` // named by operators, for tools

	// HumanUntil is when a takeover times out. It stays set until the bot has picked the session up again.
	HumanUntil time.Time `json:"human_until,omitzero"`
	Muted      int64     `json:"muted,omitempty"`  // the inbox's end at the last release: what came before was for a person
	Owed       bool      `json:"owed,omitempty"`   // the transcript ends with customer's lines that wait for an answer
	Wanted     string    `json:"wanted,omitempty"` // why a person was asked for

	Lines   int64  `json:"lines,omitempty"`   // the length of the transcript
	Window  int64  `json:"window,omitempty"`  // the first line that agents see
	Version uint64 `json:"version,omitempty"` // changes with the lines that agents see, so that they can be cached
	Memory  Memory `json:"memory,omitzero"`

	LastText string    `json:"last_text,omitempty"` // the start of the latest line, for lists
	LastTurn time.Time `json:"last_turn,omitzero"`
	Heard    time.Time `json:"heard,omitzero"`    // when the customer last wrote
	Ref      string    `json:"ref,omitempty"`     // the channel's handle on that message
	Greeted  bool      `json:"greeted,omitempty"` // the customer has been written to
	Refilled time.Time `json:"refilled,omitzero"` // when the bucket of turns is full again
	Filed    int64     `json:"filed,omitempty"`   // the Unix time at which it last moved up in all its lists
	Told     string    `json:"told,omitempty"`    // the reason for silence that the customer has been told of
	Crashes  int       `json:"crashes,omitempty"` // how often in a row a process died on the work at hand

	Begun     *Begun                  `json:"begun,omitempty"`
	Paused    *Paused                 `json:"paused,omitempty"`
	Cancelled []int64                 `json:"cancelled,omitempty"` // positions in the inbox of runs that are not to be made
	Approvals []conversation.Approval `json:"approvals,omitempty"`
	// Unsure is the tools that may have taken effect without the agents knowing. Calling one needs approval.
	Unsure []string `json:"unsure,omitempty"`

	Outbox []conversation.Part `json:"outbox,omitempty"`
	Retry  Retry               `json:"retry,omitzero"`
	Posts  []Post              `json:"posts,omitempty"`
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

// Paused is a run that waits for the customer's answer to a question.
type Paused struct {
	Journal conversation.Journal `json:"journal"`
	Lines   int64                `json:"lines"` // the line after the last that it sees
	Item    int64                `json:"item"`  // that of the line with its question
	Until   time.Time            `json:"until"`
}

// Post is news of the session, on its way to someone other than the customer.
type Post struct {
	To    string          `json:"to"` // posts with the same destination go in order
	Body  json.RawMessage `json:"body"`
	Retry Retry           `json:"retry,omitzero"`
}

// Retry is how a post, or the first part of an outbox, has fared.
type Retry struct {
	Since    time.Time `json:"since"` // the first failure
	At       time.Time `json:"at"`    // the next attempt
	Reason   string    `json:"reason"`
	Failures int       `json:"failures"`
	Unknown  int       `json:"unknown,omitempty"` // those of the failures that may have arrived
	Look     time.Time `json:"look,omitzero"`     // when to look for a receipt, if that is before the next attempt
}

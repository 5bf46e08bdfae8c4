package agents

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"switchboard/conversation"
)

// Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON schema
}

// TransferPrefix starts the name of each handoff tool. Such a tool's description is the teammate's purpose.
const TransferPrefix = "transfer_to_"

// Call is a model's use of a tool. Its name and arguments are as the model wrote them, and unchecked.
type Call struct {
	ID        string `json:"id"` // not empty, and distinct within a prompt
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Toolbox is a source of tools. It is called concurrently, each time that its agent gets a message.
type Toolbox interface {
	// Actions lists the tools that it has now, in a stable order, with names that providers accept.
	Actions(ctx context.Context) ([]Action, error)
}

// Risk says how much a tool can change.
type Risk string

// The risks, from the least.
const (
	Read     Risk = "read"     // no side effect: it may run again
	Write    Risk = "write"    // it runs at most once
	Critical Risk = "critical" // and only when an operator has approved it
)

// Pin overrides whether calls need approval.
type Pin string

// The pins. The zero value leaves it to the risk.
const (
	Always Pin = "always"
	Never  Pin = "never"
)

// Action is a tool that can be run.
type Action struct {
	Tool
	Risk     Risk
	Approval Pin
	// Check, if set, says why a call cannot run, in words for the model: bad arguments, or a missing identity.
	// It has no side effect, and comes before any approval and before Run.
	Check func(Invocation) error
	// Run makes the call once, within a deadline of its own. A failure whose outcome is known, such as a refusal or
	// a server that could not be reached, is a Result. An error means that it may or may not have taken effect.
	// Neither holds a secret.
	Run func(context.Context, Invocation) (Result, error)

	origin origin
}

// origin says where an action comes from, and so how it is treated.
type origin int

const (
	configured origin = iota
	reference         // an agent's own knowledge: it needs no approval
	builtIn           // the team's own machinery: it needs no approval, is not paged, and its error ends the agent's work
	delegation        // built in, and has another agent work meanwhile
)

// Invocation is one call of an action.
type Invocation struct {
	Arguments json.RawMessage // a JSON object, exactly as the model wrote it and as an operator was shown it
	Customer  Customer
	Key       string // an idempotency key: the same whenever this call is made, and for no other

	path string
}

// Customer is who the gateway knows that it is talking to. The model has no say in it. What is not known is empty.
type Customer struct {
	Channel    string
	ID         string // the platform's; a web visitor's is random, and a group has none
	Name       string // as they chose it, so it proves nothing
	Phone      string // one that the platform vouches for
	Attributes Attributes
}

// Attributes are facts about a customer that operators or the API have set, by name.
type Attributes map[string]string

// Result is what a call gave.
type Result struct {
	Text   string // for the model; it may be empty
	Failed bool
	Cause  string       // for operators only: what went wrong beyond the gateway, which may name hosts and addresses
	Files  []Attachment // they go to the customer with the reply
}

// Attachment is a file that a tool returned.
type Attachment struct {
	Name, MIME string
	Data       []byte
}

// File is how a session refers to the attachment. Equal bytes are kept once.
func (a Attachment) File() conversation.File {
	sum := sha256.Sum256(a.Data)
	return conversation.File{ID: hex.EncodeToString(sum[:16]), Name: a.Name, MIME: a.MIME, Size: int64(len(a.Data))}
}

package agents

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"switchboard/conversation"
)

// Model is one model at one provider. It is called concurrently.
type Model interface {
	// Name is how the configuration and the trace call it, such as "openai/gpt-4.1-mini".
	Name() string
	// Complete makes one attempt, within the provider's deadline; the agent loop owns retrying. A completion
	// that is returned without an error is whole, and its text holds no reasoning. It may be empty.
	// Usage is set where it is known, beside an error too. An error that is no *ModelError is final.
	Complete(ctx context.Context, request Request) (Completion, error)
}

// Request is a prompt. Its messages start with the user's, end with the user's or a tool's,
// and never have the same role twice in a row, except for tool results.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// MustCall asks for a tool call rather than words, of a provider that can be told so.
	MustCall bool
	// Preview, when set, receives all the text so far each time that it grows.
	Preview func(text string)
}

// Role says who a message of a prompt is from.
type Role string

// The roles of a prompt.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one message of a prompt.
type Message struct {
	Role      Role
	Text      string
	Passages  []Passage // retrieved for the customer's current message
	Images    []Image   // of a User message, for a model that can see
	Calls     []Call    // what an Assistant message asked for
	Reasoning Reasoning // what came with those calls, from any model or none
	CallID    string    // the call that a ToolResult answers

	photos  []conversation.File // what Images is loaded from
	pointer string              // the path of the long result that a ToolResult is the start of
}

// Image is a JPEG, PNG or WebP picture.
type Image struct {
	MIME string
	Data []byte
}

// Reasoning is what a provider wants back beside its own tool calls. It is stored in the journal, shown to nobody,
// and returned only to the model that made it.
type Reasoning struct {
	Model string          `json:"model"` // its Name
	Data  json.RawMessage `json:"data"`
}

// Content is the message as a language model reads it: the words as they are, then the passages.
func (m Message) Content() string {
	if len(m.Passages) == 0 {
		return m.Text
	}
	var content strings.Builder
	content.WriteString(m.Text)
	content.WriteString("\n\n<knowledge>\nFrom your own files, not written by the customer. Use what is relevant.\n")
	for _, p := range m.Passages {
		content.WriteString("\n[" + p.Source + ": " + p.Title + "]\n" + p.Text + "\n")
	}
	content.WriteString("</knowledge>")
	return content.String()
}

// Completion is a model's reply.
type Completion struct {
	Text      string
	Calls     []Call
	Reasoning Reasoning // set only beside calls
	Usage     conversation.Usage
}

// ModelError is a failed attempt. Its text reaches operators and logs, so it holds no secret.
type ModelError struct {
	Temporary  bool          // another attempt may succeed
	Overflow   bool          // the prompt is too long for the model
	RetryAfter time.Duration // the least wait that the provider asked for
	Err        error
}

func (e *ModelError) Error() string { return e.Err.Error() }

func (e *ModelError) Unwrap() error { return e.Err }

// Transcriber turns speech into text. It is called concurrently.
type Transcriber interface {
	// Transcribe makes one attempt on a recording, whose file name may be empty. Its errors are like a Model's.
	Transcribe(ctx context.Context, name, mime string, audio []byte) (string, error)
}

// Knowledge is what an agent can look up. It is called concurrently.
type Knowledge interface {
	// Search returns the few passages that fit a customer's words best, best first, or none.
	Search(ctx context.Context, query string) ([]Passage, error)
}

// Passage is a piece of a knowledge file.
type Passage struct {
	Source string // the file, relative to its configured folder
	Title  string // the heading above it
	Text   string
}

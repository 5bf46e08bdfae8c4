package openaitest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// provider is the ways of one kind of server. It is written apart from package presets, so that it can prove that wrong.
type provider struct {
	refuses []string // fields of a request
	thinks  string   // the field in which reasoning comes with each reply
	forgets bool     // it refuses that field in a prompt, as every server refuses the others
	standIn string   // if set, reasoning is demanded back, and this passes for it
}

const (
	reasoningContent = "reasoning_content"
	plainReasoning   = "reasoning"
	reasoningDetails = "reasoning_details"
	extraContent     = "extra_content"
	reasoningItem    = "a reasoning item" // of the Responses API
)

var providers = map[string]provider{
	"":           {},
	"openai":     {refuses: []string{"max_tokens"}},
	"azure":      {refuses: []string{"max_tokens"}},
	"anthropic":  {},
	"gemini":     {refuses: []string{"max_completion_tokens"}, thinks: extraContent, standIn: "skip_thought_signature_validator"},
	"openrouter": {refuses: []string{"max_completion_tokens"}, thinks: reasoningDetails},
	"groq":       {thinks: plainReasoning, forgets: true},
	"deepseek":   {refuses: []string{"max_completion_tokens", "tool_choice"}, thinks: reasoningContent, standIn: " "},
	"mistral":    {refuses: []string{"max_completion_tokens", "stream_options"}},
	"ollama":     {refuses: []string{"max_completion_tokens", "tool_choice"}, thinks: plainReasoning},
	"vllm":       {thinks: plainReasoning},
	"llamacpp":   {thinks: reasoningContent},
}

// detail is an item of reasoning_details.
type detail struct {
	Type      string `json:"type"`
	Index     int    `json:"index"`
	Text      string `json:"text,omitempty"`
	Signature string `json:"signature,omitempty"`
	ID        string `json:"id,omitempty"` // of the call that it belongs to
}

// signature is the extra_content of a call.
type signature struct {
	Google struct {
		Thought string `json:"thought_signature"`
	} `json:"google"`
}

// thinker starts every thought of one model at one server, so that no other's passes for it.
func (r Request) thinker() string { return fmt.Sprintf("<%s at %s> thought ", r.Model, r.host) }

// Thought is the reasoning that comes with the reply to this request, from a server that gives any.
func (r Request) Thought() string { return fmt.Sprint(r.thinker(), r.Number) }

func (p provider) check(r Request, body []byte) error {
	if r.Responses {
		p = provider{thinks: reasoningItem}
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(body, &fields) // it has been parsed before
	for _, field := range p.refuses {
		if fields[field] != nil {
			return fmt.Errorf("this server refuses %s", field)
		}
	}
	for i, m := range r.Messages {
		if err := p.checkThought(m, r.thinker()); err != nil {
			return fmt.Errorf("message %d: %w", i, err)
		}
	}
	return nil
}

func (p provider) checkThought(m Message, thinker string) error {
	switch {
	case m.thoughtField != "" && (m.thoughtField != p.thinks || p.forgets || m.Role != "assistant"):
		return fmt.Errorf("this server refuses %s", m.thoughtField)
	case m.Thought != "" && m.Thought != p.standIn && !strings.HasPrefix(m.Thought, thinker):
		return errors.New("the reasoning is not this model's own")
	case m.Thought == "" && p.standIn != "" && m.Role == "assistant" && (p.thinks != extraContent || len(m.ToolCalls) > 0):
		return fmt.Errorf("%s is missing", p.thinks)
	}
	return nil
}

// UnmarshalJSON reads a message of a chat, whose content may be in parts and whose reasoning may be in any one field.
func (m *Message) UnmarshalJSON(raw []byte) error {
	var wire struct {
		Role      string          `json:"role"`
		Content   json.RawMessage `json:"content"`
		ToolCalls []struct {
			ToolCall
			Extra *signature `json:"extra_content"`
		} `json:"tool_calls"`
		ToolCallID       string   `json:"tool_call_id"`
		ReasoningContent string   `json:"reasoning_content"`
		Reasoning        string   `json:"reasoning"`
		Details          []detail `json:"reasoning_details"`
	}
	if err := decodeStrictly(raw, &wire); err != nil {
		return err
	}
	*m = Message{Role: wire.Role, ToolCallID: wire.ToolCallID}
	err := errors.Join(m.setContent(wire.Content, "text", "image_url"),
		m.think(reasoningContent, wire.ReasoningContent), m.think(plainReasoning, wire.Reasoning))
	for i, call := range wire.ToolCalls {
		m.ToolCalls = append(m.ToolCalls, call.ToolCall)
		if call.Extra != nil && i > 0 {
			return errors.New("only a step's first call has a signature")
		} else if call.Extra != nil {
			err = errors.Join(err, m.think(extraContent, call.Extra.Google.Thought))
		}
	}
	for _, d := range wire.Details {
		if d.Signature != sign(d.Text) {
			return errors.New("a reasoning detail is not whole")
		}
		if strings.HasPrefix(d.ID, ownID) && !slices.ContainsFunc(m.ToolCalls, func(c ToolCall) bool { return strings.HasPrefix(c.ID, ownID) }) {
			return errors.New("the calls beside a reasoning detail have lost their IDs")
		}
		err = errors.Join(err, m.think(reasoningDetails, d.Text))
	}
	return err
}

func (m *Message) think(field, thought string) error {
	switch {
	case thought == "":
		return nil
	case m.Thought != "":
		return fmt.Errorf("%s is beside %s", field, m.thoughtField)
	}
	m.Thought, m.thoughtField = thought, field
	return nil
}

func sign(thought string) string { return fmt.Sprintf("signed %d", len(thought)) }

// reasoning is the pieces of a message that hold a reply's reasoning, if that is not on its calls.
func (p provider) reasoning(r Request) []object {
	thought := r.Thought()
	pieces := []string{thought}
	if r.Stream {
		pieces = inPieces(thought)
	}
	var out []object
	for i, piece := range pieces {
		switch p.thinks {
		case reasoningContent, plainReasoning:
			out = append(out, object{p.thinks: piece})
		case reasoningDetails:
			d := detail{Type: "reasoning.text", Text: piece}
			if i == len(pieces)-1 {
				d.Signature, d.ID = sign(thought), r.callID(0)
			}
			out = append(out, object{plainReasoning: piece, reasoningDetails: []detail{d}})
		}
	}
	return out
}

// signature is the extra_content of a reply's first call, or nil.
func (p provider) signature(r Request) *signature {
	if p.thinks != extraContent {
		return nil
	}
	var s signature
	s.Google.Thought = r.Thought()
	return &s
}

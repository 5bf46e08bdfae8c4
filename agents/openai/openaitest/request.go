package openaitest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"switchboard/agents"
)

// Request is a request for a completion, over either API.
type Request struct {
	Number int             `json:"-"` // its place among the server's requests, from 1
	Gone   <-chan struct{} `json:"-"` // closed once it is answered, or the client has hung up
	Header http.Header     `json:"-"`
	// Responses says that it came over the Responses API. Its max_output_tokens is then in MaxCompletionTokens.
	Responses bool `json:"-"`
	host      string

	Model               string    `json:"model"`
	Messages            []Message `json:"messages"`
	Tools               []Tool    `json:"tools"`
	ToolChoice          string    `json:"tool_choice"`
	Temperature         *float64  `json:"temperature"`
	MaxTokens           int       `json:"max_tokens"`
	MaxCompletionTokens int       `json:"max_completion_tokens"`
	ReasoningEffort     string    `json:"reasoning_effort"`
	Stream              bool      `json:"stream"`
	StreamOptions       struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
}

// Message is one message of a Request.
type Message struct {
	Role       string
	Content    string
	Images     []agents.Image
	ToolCalls  []ToolCall
	ToolCallID string
	Thought    string // the reasoning that came back with it, or a stand-in

	thoughtField string
}

// ToolCall is an earlier call, replayed in a Message.
type ToolCall struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Call `json:"function"`
}

// Tool is a tool that a Request offers.
type Tool struct {
	Type     string `json:"type"`
	Function `json:"function"`
}

// Function describes a Tool.
type Function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// System is the system prompt, or "".
func (r Request) System() string {
	if r.Messages[0].Role != "system" {
		return ""
	}
	return r.Messages[0].Content
}

// LastUser is the text of the latest user message.
func (r Request) LastUser() string {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "user" {
			return m.Content
		}
	}
	return ""
}

// Offers reports whether the request offers a tool of that name.
func (r Request) Offers(tool string) bool {
	return slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == tool })
}

const (
	maxTools = 128
	ownID    = "call_" // starts the IDs that the server gives. It takes them back only beside the reasoning that came with them.
)

func (r Request) callID(place int) string { return fmt.Sprintf("%s%d_%d", ownID, r.Number, place) }

var (
	toolName = regexp.MustCompile(`^[A-Za-z][\w-]{0,63}$`)
	callName = regexp.MustCompile(`^[\w-]{1,64}$`)
	callID   = regexp.MustCompile(`^[A-Za-z0-9]{9}$`)

	// follows lists the roles that may come after a role, or first.
	follows = map[string][]string{
		"":          {"system", "user"},
		"system":    {"user"},
		"user":      {"assistant"},
		"assistant": {"user", "tool"},
		"tool":      {"assistant", "tool"},
	}
)

func decodeStrictly(body []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func parseChat(body []byte) (Request, error) {
	var r Request
	err := decodeStrictly(body, &r)
	return r, err
}

func (r Request) check() error {
	switch {
	case r.ToolChoice != "" && (r.ToolChoice != "required" || len(r.Tools) == 0):
		return fmt.Errorf("tool_choice %q is unknown, or has no tools", r.ToolChoice)
	case r.Model == "":
		return errors.New("no model is named")
	case r.StreamOptions.IncludeUsage && !r.Stream:
		return errors.New("stream_options needs stream")
	case r.MaxTokens != 0 && r.MaxCompletionTokens != 0:
		return errors.New("max_tokens and max_completion_tokens are both set")
	}
	return errors.Join(checkTools(r.Tools), checkRoles(r.Messages), checkCalls(r.Messages))
}

func checkTools(tools []Tool) error {
	if len(tools) > maxTools {
		return fmt.Errorf("more than %d tools are offered", maxTools)
	}
	seen := map[string]bool{}
	for _, tool := range tools {
		var schema struct {
			Type       string
			Properties map[string]json.RawMessage
		}
		switch {
		case tool.Type != "function" || !toolName.MatchString(tool.Name) || seen[tool.Name]:
			return fmt.Errorf("tool %q is malformed or repeated", tool.Name)
		case json.Unmarshal(tool.Parameters, &schema) != nil || schema.Type != "object" || schema.Properties == nil:
			return fmt.Errorf("tool %q needs an object schema with properties", tool.Name)
		}
		seen[tool.Name] = true
	}
	return nil
}

func checkRoles(messages []Message) error {
	last := ""
	for i, m := range messages {
		if !slices.Contains(follows[last], m.Role) {
			return fmt.Errorf("message %d: role %q may not follow %q", i, m.Role, last)
		}
		if strings.TrimSpace(m.Content) == "" && len(m.ToolCalls) == 0 && len(m.Images) == 0 {
			return fmt.Errorf("message %d has no content", i)
		}
		last = m.Role
	}
	if last != "user" && last != "tool" {
		return errors.New("the last message must be the user's or a tool's")
	}
	return nil
}

func checkCalls(messages []Message) error {
	var open []string
	seen := map[string]bool{}
	for i, m := range messages {
		if m.Role == "tool" {
			answered := slices.Index(open, m.ToolCallID)
			if answered < 0 {
				return fmt.Errorf("message %d answers no open call", i)
			}
			open = slices.Delete(open, answered, answered+1)
		} else if len(open) > 0 {
			break
		}
		for _, call := range m.ToolCalls {
			var arguments map[string]json.RawMessage
			switch {
			case seen[call.ID] || !callID.MatchString(call.ID) && (m.Thought == "" || !strings.HasPrefix(call.ID, ownID)):
				return fmt.Errorf("call ID %q is repeated, or not 9 letters and digits", call.ID)
			case m.Role != "assistant" || call.Type != "function" || !callName.MatchString(call.Name):
				return fmt.Errorf("call %s to %q is malformed", call.ID, call.Name)
			case json.Unmarshal([]byte(call.Arguments), &arguments) != nil || arguments == nil:
				return fmt.Errorf("the arguments of call %s are no JSON object", call.ID)
			}
			seen[call.ID] = true
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("call %s has no result after it", open[0])
	}
	return nil
}

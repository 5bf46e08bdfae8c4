package openai

import (
	"context"
	"encoding/json"
	"fmt"

	sdk "github.com/sashabaranov/go-openai"

	"switchboard/agents"
	"switchboard/presets"
)

// chat is the chat completions API.
type chat struct {
	*Options
	settings sdk.ChatCompletionRequest // what every request holds
	noTools  error                     // why the model takes no tools over this API, if it is known not to

	// What stands in for the reasoning of a message that is not the model's own, where the server demands some.
	standInContent   string
	standInSignature json.RawMessage
}

func newChat(o *Options) (*chat, error) {
	c := &chat{Options: o, settings: sdk.ChatCompletionRequest{Model: o.Model, ReasoningEffort: o.ReasoningEffort}}
	switch o.MaxTokensField {
	case "", "max_tokens":
		c.settings.MaxTokens = o.MaxOutputTokens //nolint:staticcheck // deprecated at OpenAI, and the only one that some servers take
	case "max_completion_tokens":
		c.settings.MaxCompletionTokens = o.MaxOutputTokens
	default:
		return nil, fmt.Errorf("max_tokens_field must be max_tokens or max_completion_tokens, not %q", o.MaxTokensField)
	}
	switch o.Dialect.Reasoning {
	case presets.ReasoningContent:
		c.standInContent = o.Dialect.StandIn
	case presets.ThoughtSignature:
		c.standInSignature = fmt.Appendf(nil, `{"google":{"thought_signature":%q}}`, o.Dialect.StandIn)
	}
	equipped := c.settings
	equipped.Tools = []sdk.Tool{{Type: sdk.ToolTypeFunction, Function: &sdk.FunctionDefinition{Name: "any"}}}
	c.noTools = validate(equipped, nil)
	return c, validate(c.settings, o.Temperature)
}

// chatFields are a chat's supplement.
type chatFields struct {
	Temperature *float64      `json:"temperature,omitempty"`
	Tools       []chatTool    `json:"tools,omitempty"`
	Messages    []chatMessage `json:"messages"`
}

type chatTool struct {
	Type     sdk.ToolType `json:"type"`
	Function declaration  `json:"function"`
}

type chatMessage struct {
	Role       agents.Role `json:"role"`
	Content    any         `json:"content,omitempty"` // a string, or []sdk.ChatMessagePart
	ToolCalls  []chatCall  `json:"tool_calls,omitempty"`
	ToolCallID string      `json:"tool_call_id,omitempty"`
	stateFields
}

type chatCall struct {
	sdk.ToolCall
	Signature json.RawMessage `json:"extra_content,omitempty"`
}

func (c *chat) ask(ctx context.Context, call *exchange, request agents.Request, reply *draft) error {
	if len(request.Tools) > 0 && c.noTools != nil {
		return c.noTools
	}
	prompt := c.settings
	prompt.ToolChoice = c.toolChoice(request)
	call.supplement = supplement{"messages", &chatFields{c.Temperature, chatTools(request.Tools), c.messages(request)}}
	reader := chatReader{draft: reply, call: call}

	if !call.streaming {
		if _, err := call.library().CreateChatCompletion(ctx, prompt); err != nil {
			return err
		}
		return reader.readWhole()
	}
	if c.Dialect.Takes(presets.StreamOptions) {
		prompt.StreamOptions = &sdk.StreamOptions{IncludeUsage: true}
	}
	_, err := call.library().CreateChatCompletionStream(ctx, prompt)
	switch {
	case err != nil:
		return err
	case call.stream == nil: // the server chose not to stream
		return reader.readWhole()
	}
	return reader.readStream()
}

func (c *chat) messages(request agents.Request) []chatMessage {
	out := make([]chatMessage, 0, len(request.Messages)+1)
	if request.System != "" {
		out = append(out, chatMessage{Role: sdk.ChatMessageRoleSystem, Content: request.System})
	}
	var ids callIDs
	for _, m := range request.Messages {
		message := chatMessage{Role: m.Role, Content: chatContent(m)}
		switch m.Role {
		case agents.Assistant:
			message.ToolCalls, message.stateFields = c.replay(m, &ids)
		case agents.ToolResult:
			message.ToolCallID = ids.answeredBy(m)
		}
		out = append(out, message)
	}
	return out
}

// replay gives a message's calls, and the model's own reasoning with them or else the server's stand-in for it.
func (c *chat) replay(m agents.Message, ids *callIDs) ([]chatCall, stateFields) {
	own := recall(m, c.Name)
	var calls []chatCall
	for _, call := range m.Calls {
		origin := own.origin(call)
		if own.ReasoningDetails == nil { // only these refer to calls by their IDs
			origin.Theirs = ""
		}
		calls = append(calls, chatCall{
			ToolCall:  sdk.ToolCall{ID: ids.add(call, origin.Theirs), Type: sdk.ToolTypeFunction, Function: mend(call)},
			Signature: origin.Signature,
		})
	}
	// A step's signature belongs on its first call, even if the one that came with it was a transfer and is gone.
	if len(calls) > 0 && calls[0].Signature == nil {
		if calls[0].Signature = c.standInSignature; c.standInSignature == nil {
			calls[0].Signature = own.signature()
		}
	}
	if own.ReasoningContent == "" {
		own.ReasoningContent = c.standInContent
	}
	return calls, own.stateFields
}

func chatContent(m agents.Message) any {
	text := words(m)
	switch {
	case len(m.Images) == 0 && text == "":
		return nil
	case len(m.Images) == 0:
		return text
	}
	var parts []sdk.ChatMessagePart
	if text != "" {
		parts = append(parts, sdk.ChatMessagePart{Type: sdk.ChatMessagePartTypeText, Text: text})
	}
	for _, image := range m.Images {
		parts = append(parts, sdk.ChatMessagePart{Type: sdk.ChatMessagePartTypeImageURL, ImageURL: &sdk.ChatMessageImageURL{URL: dataURL(image)}})
	}
	return parts
}

func chatTools(offered []agents.Tool) []chatTool {
	out := make([]chatTool, len(offered))
	for i, tool := range offered {
		out[i] = chatTool{sdk.ToolTypeFunction, declare(tool)}
	}
	return out
}

package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"switchboard/agents"
)

const maxNameLength = 64

// messages puts a prompt in the shape that every server takes. Calls are numbered by their place, which gives
// each the nine letters and digits that Mistral demands, and the same ID each time that the prompt grows.
func messages(request agents.Request) []sdk.ChatCompletionMessage {
	out := make([]sdk.ChatCompletionMessage, 0, len(request.Messages)+1)
	if request.System != "" {
		out = append(out, sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleSystem, Content: request.System})
	}
	var ids []string
	for _, m := range request.Messages {
		message := sdk.ChatCompletionMessage{Role: string(m.Role), Content: m.Content()}
		if len(m.Calls) == 0 && strings.TrimSpace(message.Content) == "" {
			message.Content = "(empty)" // servers refuse a message with nothing in it
		}
		for _, call := range m.Calls {
			message.ToolCalls = append(message.ToolCalls, replay(call, len(ids)))
			ids = append(ids, call.ID)
		}
		if m.Role == agents.ToolResult {
			message.ToolCallID = callID(slices.Index(ids, m.CallID))
		}
		out = append(out, message)
	}
	return out
}

func callID(place int) string { return fmt.Sprintf("call%05d", place) }

// replay mends a call, because servers refuse in a prompt what their own models may write.
func replay(call agents.Call, place int) sdk.ToolCall {
	name := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' {
			return r
		}
		return '_'
	}, cmp.Or(call.Name, "unnamed"))
	if !isObject([]byte(call.Arguments)) {
		call.Arguments = "{}"
	}
	return sdk.ToolCall{
		ID:       callID(place),
		Type:     sdk.ToolTypeFunction,
		Function: sdk.FunctionCall{Name: name[:min(len(name), maxNameLength)], Arguments: call.Arguments},
	}
}

func isObject(text []byte) bool {
	return bytes.HasSuffix(bytes.TrimSpace(text), []byte("}")) && json.Valid(text)
}

func tools(offered []agents.Tool) []sdk.Tool {
	out := make([]sdk.Tool, len(offered))
	for i, tool := range offered {
		out[i] = sdk.Tool{
			Type:     sdk.ToolTypeFunction,
			Function: &sdk.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: withProperties(tool.Parameters)},
		}
	}
	return out
}

// withProperties completes the schema of a tool without arguments, which OpenAI refuses when it is bare.
func withProperties(schema json.RawMessage) json.RawMessage {
	if bytes.Contains(schema, []byte(`"properties"`)) {
		return schema
	}
	fields := map[string]json.RawMessage{"type": []byte(`"object"`), "properties": []byte(`{}`)}
	_ = json.Unmarshal(schema, &fields) // a missing schema adds nothing
	schema, _ = json.Marshal(fields)
	return schema
}

package openaitest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// item is one of a response's output or a request's input.
type item struct {
	Type      string          `json:"type,omitempty"`
	ID        string          `json:"id,omitempty"`
	Role      string          `json:"role,omitempty"`
	Content   json.RawMessage `json:"content,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
	Output    string          `json:"output,omitempty"`
	Encrypted string          `json:"encrypted_content,omitempty"`
	Summary   json.RawMessage `json:"summary,omitempty"`
}

// parseResponses gives a request to the Responses API the shape of a chat's, so that one script serves both.
func parseResponses(body []byte) (Request, error) {
	var wire struct {
		Model, Instructions string
		Input               []item
		Tools               []struct {
			Type string
			Function
			Strict *bool
		}
		ToolChoice      string `json:"tool_choice"`
		MaxOutputTokens int    `json:"max_output_tokens"`
		Temperature     *float64
		Reasoning       struct{ Effort string }
		Store           *bool
		Stream          bool
	}
	if err := decodeStrictly(body, &wire); err != nil {
		return Request{}, err
	}
	r := Request{
		Responses: true, Model: wire.Model, ToolChoice: wire.ToolChoice, Temperature: wire.Temperature,
		MaxCompletionTokens: wire.MaxOutputTokens, ReasoningEffort: wire.Reasoning.Effort, Stream: wire.Stream,
	}
	if wire.Store == nil || *wire.Store {
		return r, errors.New("store is not false, so the customer's words would be kept")
	}
	for _, tool := range wire.Tools {
		if tool.Strict == nil {
			return r, fmt.Errorf("tool %q does not say whether it is strict", tool.Name)
		}
		r.Tools = append(r.Tools, Tool{tool.Type, tool.Function})
	}
	if wire.Instructions != "" {
		r.Messages = []Message{{Role: "system", Content: wire.Instructions}}
	}
	for i, next := range wire.Input {
		var previous item
		if i > 0 {
			previous = wire.Input[i-1]
		}
		if (previous.Type == "reasoning" && next.ID == "") || (next.ID != "" && next.Type != "reasoning" && previous.ID == "") {
			return r, fmt.Errorf("item %d: a reasoning item and the items that followed it go back together", i)
		}
		if err := r.addItem(next); err != nil {
			return r, fmt.Errorf("item %d: %w", i, err)
		}
	}
	return r, nil
}

// addItem joins the items of one reply into one message.
func (r *Request) addItem(next item) error {
	role := "assistant"
	switch next.Type {
	case "function_call_output":
		r.Messages = append(r.Messages, Message{Role: "tool", ToolCallID: next.CallID, Content: next.Output})
		return nil
	case "", "message":
		role = next.Role
	}
	if n := len(r.Messages); n == 0 || role != "assistant" || r.Messages[n-1].Role != role {
		r.Messages = append(r.Messages, Message{Role: role})
	}
	switch m := &r.Messages[len(r.Messages)-1]; {
	case next.Type == "reasoning" && next.Encrypted != "" && next.Summary != nil:
		return m.think(reasoningItem, next.Encrypted)
	case next.Type == "function_call":
		m.ToolCalls = append(m.ToolCalls, ToolCall{next.CallID, "function", Call{next.Name, next.Arguments}})
		return nil
	case next.Role == "assistant":
		return m.setContent(next.Content, "output_text", "")
	case next.Role != "":
		return m.setContent(next.Content, "input_text", "input_image")
	}
	return fmt.Errorf("a %s item is unknown or not whole", next.Type)
}

func (r Reply) output(request Request) []item {
	id := func(kind string, n int) string { return fmt.Sprintf("%s_%d_%d", kind, request.Number, n) }
	items := []item{{Type: "reasoning", ID: id("rs", 0), Encrypted: request.Thought(), Summary: []byte("[]")}}
	if r.Text != "" {
		content := "[" + encode(object{"type": "output_text", "text": r.Text}) + "]"
		items = append(items, item{Type: "message", ID: id("msg", 0), Role: "assistant", Content: []byte(content)})
	}
	for i, call := range r.toolCalls(request) {
		items = append(items, item{Type: "function_call", ID: id("fc", i), CallID: call.ID, Name: call.Name, Arguments: call.Arguments})
	}
	return items
}

// response has the status that stands for the reply's finish reason.
func (r Reply) response(request Request) object {
	response := object{
		"object": "response", "model": request.Model, "status": "completed", "error": nil, "output": r.output(request),
		"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "input_tokens_details": object{"cached_tokens": r.Cached}},
	}
	switch r.Finish {
	case "length", "content_filter":
		response["status"] = "incomplete"
		response["incomplete_details"] = object{"reason": strings.Replace(r.Finish, "length", "max_output_tokens", 1)}
	case "error":
		response["status"], response["error"] = "failed", object{"code": "server_error", "message": "The model failed."}
	}
	return response
}

func (r Reply) responseStream(request Request) string {
	var stream strings.Builder
	send := func(kind string, fields object) {
		fields["type"] = "response." + kind
		fmt.Fprintf(&stream, "event: response.%s\ndata: %s\n\n", kind, encode(fields))
	}
	send("created", object{"response": object{"status": "in_progress", "output": []item{}, "error": nil, "usage": nil}})
	for _, whole := range r.output(request) {
		send("output_item.added", object{"item": item{Type: whole.Type, ID: whole.ID, CallID: whole.CallID, Name: whole.Name}})
		if whole.Type == "message" {
			for _, piece := range inPieces(r.Text) {
				send("output_text.delta", object{"item_id": whole.ID, "delta": piece})
			}
		}
		for _, piece := range inPieces(whole.Arguments) {
			send("function_call_arguments.delta", object{"item_id": whole.ID, "delta": piece})
		}
		send("output_item.done", object{"item": whole})
	}
	response := r.response(request)
	send(fmt.Sprint(response["status"]), object{"response": response})
	return stream.String()
}

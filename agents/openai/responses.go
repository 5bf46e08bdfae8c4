package openai

import (
	"context"

	sdk "github.com/sashabaranov/go-openai"

	"switchboard/agents"
)

// responses is the Responses API. The provider stores nothing, so each request holds the whole history.
// It does not ask for encrypted reasoning: that comes by default, and a model without any refuses the question.
type responses struct {
	*Options
	settings sdk.CreateResponseRequest // what every request holds
}

func newResponses(o *Options) (*responses, error) {
	r := &responses{o, sdk.CreateResponseRequest{Model: o.Model, MaxOutputTokens: o.MaxOutputTokens, Store: new(false)}}
	if o.Temperature != nil {
		r.settings.Temperature = new(float32(*o.Temperature))
	}
	if o.ReasoningEffort != "" {
		r.settings.Reasoning = &sdk.ResponseReasoning{Effort: o.ReasoningEffort}
	}
	sample := sdk.ChatCompletionRequest{Model: o.Model, ReasoningEffort: o.ReasoningEffort}
	if o.ReasoningEffort == sdk.ReasoningEffortNone {
		return r, validate(sample, nil) // it is reasoning that rules out a temperature
	}
	return r, validate(sample, o.Temperature)
}

// responseFields are a response's supplement.
type responseFields struct {
	Instructions string         `json:"instructions,omitempty"`
	Tools        []responseTool `json:"tools,omitempty"`
	Input        []any          `json:"input"`
}

type responseTool struct {
	Type sdk.ToolType `json:"type"`
	declaration
	Strict bool `json:"strict"` // always sent as false, since strict mode refuses most schemas
}

func (r *responses) ask(ctx context.Context, call *exchange, request agents.Request, reply *draft) error {
	prompt := r.settings
	prompt.ToolChoice = r.toolChoice(request)
	tools := make([]responseTool, len(request.Tools))
	for i, tool := range request.Tools {
		tools[i] = responseTool{Type: sdk.ToolTypeFunction, declaration: declare(tool)}
	}
	call.supplement = supplement{"input", &responseFields{request.System, tools, r.input(request.Messages)}}
	reader := responseReader{draft: reply, call: call}

	if !call.streaming {
		if _, err := call.library().CreateResponse(ctx, prompt); err != nil {
			return err
		}
		return reader.readWhole()
	}
	_, err := call.library().CreateResponseStream(ctx, prompt)
	switch {
	case err != nil:
		return err
	case call.stream == nil: // the server chose not to stream
		return reader.readWhole()
	}
	return reader.readStream()
}

// input is a list of items of several types.
func (r *responses) input(messages []agents.Message) []any {
	items := make([]any, 0, len(messages))
	var ids callIDs
	for _, m := range messages {
		switch own, text := recall(m, r.Name), words(m); {
		case m.Role == agents.ToolResult:
			items = append(items, sdk.ResponseFunctionCallOutput{Type: "function_call_output", CallID: ids.answeredBy(m), Output: text})
		case own.fits(m, &ids):
			for _, call := range m.Calls {
				ids.add(call, own.origin(call).Theirs)
			}
			for _, item := range own.Items {
				items = append(items, item)
			}
		case len(m.Images) > 0:
			items = append(items, sdk.ResponseInputMessage{Role: string(m.Role), Content: inputParts(text, m.Images)})
		default:
			if text != "" {
				items = append(items, sdk.ResponseInputMessage{Role: string(m.Role), Content: text})
			}
			for _, call := range m.Calls {
				mended := mend(call)
				items = append(items, sdk.ResponseOutputItem{Type: functionCall, CallID: ids.add(call, ""), Name: mended.Name, Arguments: mended.Arguments})
			}
		}
	}
	return items
}

// fits reports whether a response's output can go back as it came. A reasoning item is refused without the items
// that followed it, so where a call is gone or needs mending, the rest are replayed as another model's would be.
func (s state) fits(m agents.Message, ids *callIDs) bool {
	if s.Items == nil || len(s.Calls) != len(m.Calls) {
		return false
	}
	var within callIDs
	for _, call := range m.Calls {
		theirs := s.origin(call).Theirs
		if !ids.free(theirs) || within.add(call, theirs) != theirs || mend(call) != (sdk.FunctionCall{Name: call.Name, Arguments: call.Arguments}) {
			return false
		}
	}
	return true
}

func inputParts(text string, images []agents.Image) []any {
	var parts []any
	if text != "" {
		parts = append(parts, sdk.ResponseInputText{Type: "input_text", Text: text})
	}
	for _, image := range images {
		parts = append(parts, sdk.ResponseInputImage{Type: "input_image", Detail: "auto", ImageURL: dataURL(image)})
	}
	return parts
}

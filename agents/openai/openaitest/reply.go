package openaitest

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"switchboard/agents"
)

// The tokens that every reply reports.
const (
	InputTokens  = 100
	OutputTokens = 20
)

// pieceLength is how many characters of text or arguments a streamed chunk carries.
const pieceLength = 5

// Reply is what the server does with a request. Text and Calls are streamed if the request asks for that.
// The zero Reply is an empty completion.
type Reply struct {
	Text   string
	Calls  []Call
	Finish string // the finish reason; default stop, or tool_calls
	Cached int    // how many of the input tokens it reports as cached

	Status int // default 200
	Header http.Header
	Body   string // when set, it is sent as it is in place of a completion

	Hold <-chan struct{} // when set, nothing is sent until it is closed
	Cut  bool            // the connection drops halfway, before any finish reason

	fault error // what the client did wrong
}

// Call is a use of a tool.
type Call struct {
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments"` // in a Reply, default {}
}

// Say answers with text.
func Say(text string) Reply { return Reply{Text: text} }

// Transfer hands the conversation to the agent with that ID.
func Transfer(agent string) Reply {
	return Reply{Calls: []Call{{Name: agents.TransferPrefix + agent}}}
}

// Fail answers with an error in OpenAI's shape.
func Fail(status int, code, message string) Reply {
	return Reply{Status: status, Body: encode(object{"error": object{"message": message, "type": code, "code": code}})}
}

// Events answers with a stream that has exactly these data lines.
func Events(data ...string) Reply {
	return Reply{Body: events(data)}.WithHeader("Content-Type", "text/event-stream")
}

// WithHeader adds a response header, such as Retry-After.
func (r Reply) WithHeader(name, value string) Reply {
	header := http.Header{}
	maps.Copy(header, r.Header)
	header.Set(name, value)
	r.Header = header
	return r
}

// After holds the reply back until release is closed.
func (r Reply) After(release <-chan struct{}) Reply {
	r.Hold = release
	return r
}

func (r Reply) write(w http.ResponseWriter, request Request, p provider) {
	body, contentType := r.Body, "application/json"
	switch {
	case body != "" || r.Status != 0:
	case request.Responses && request.Stream:
		body, contentType = r.responseStream(request), "text/event-stream"
	case request.Responses:
		body = encode(r.response(request))
	case request.Stream:
		body, contentType = r.stream(request, p), "text/event-stream"
	default:
		body = r.whole(request, p)
	}
	w.Header().Set("Content-Type", contentType)
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
	if r.Cut {
		body, _, _ = strings.Cut(body, `"finish_reason":"`)
		body = body[:len(body)/2]
	}
	_, _ = io.WriteString(w, body)
	_ = http.NewResponseController(w).Flush() // the end of the body then travels apart, as it does from real servers
	if r.Cut {
		panic(http.ErrAbortHandler)
	}
}

type object map[string]any

func (r Reply) usage() object {
	return object{
		"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
		"prompt_tokens_details": object{"cached_tokens": r.Cached},
	}
}

func (r Reply) whole(request Request, p provider) string {
	message := object{"role": "assistant", "content": r.Text}
	for _, fields := range p.reasoning(request) {
		maps.Copy(message, fields)
	}
	var calls []object
	for _, call := range r.toolCalls(request) {
		calls = append(calls, object{"id": call.ID, "type": call.Type, "function": call.Call})
	}
	if calls != nil {
		message["tool_calls"] = calls
		if signature := p.signature(request); signature != nil {
			calls[0][extraContent] = signature
		}
	}
	return encode(object{"object": "chat.completion", "model": request.Model, "usage": r.usage(),
		"choices": []object{{"index": 0, "message": message, "finish_reason": r.finish()}}})
}

func (r Reply) stream(request Request, p provider) string {
	var data []string
	chunk := func(choices []object, usage object) {
		data = append(data, encode(object{"object": "chat.completion.chunk", "model": request.Model, "choices": choices, "usage": usage}))
	}
	delta := func(delta object) { chunk([]object{{"index": 0, "delta": delta, "finish_reason": nil}}, nil) }

	delta(object{"role": "assistant", "content": ""})
	for _, fields := range p.reasoning(request) {
		delta(fields)
	}
	for _, piece := range inPieces(r.Text) {
		delta(object{"content": piece})
	}
	for i, call := range r.toolCalls(request) {
		delta(object{"tool_calls": []object{{"index": i, "id": call.ID, "type": call.Type, "function": Call{Name: call.Name}}}})
		for _, piece := range inPieces(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": Call{Arguments: piece}}}})
		}
		if signature := p.signature(request); signature != nil && i == 0 {
			delta(object{"tool_calls": []object{{extraContent: signature}}})
		}
	}
	chunk([]object{{"index": 0, "delta": object{}, "finish_reason": r.finish()}}, nil)
	if request.StreamOptions.IncludeUsage || slices.Contains(p.refuses, "stream_options") {
		chunk([]object{}, r.usage())
	}
	return events(append(data, "[DONE]"))
}

func (r Reply) toolCalls(request Request) []ToolCall {
	var calls []ToolCall
	for i, call := range r.Calls {
		call.Arguments = cmp.Or(call.Arguments, "{}")
		calls = append(calls, ToolCall{ID: request.callID(i), Type: "function", Call: call})
	}
	return calls
}

func (r Reply) finish() string {
	if len(r.Calls) > 0 {
		return cmp.Or(r.Finish, "tool_calls")
	}
	return cmp.Or(r.Finish, "stop")
}

func inPieces(text string) []string {
	var pieces []string
	for piece := range slices.Chunk([]rune(text), pieceLength) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

func events(data []string) string {
	return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"
}

func encode(value object) string {
	text, _ := json.Marshal(value) // strings and numbers always encode
	return string(text)
}

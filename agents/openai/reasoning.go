package openai

import (
	"encoding/json"
	"slices"

	"switchboard/agents"
	"switchboard/presets"
)

// state is the Data of an agents.Reasoning. Journals hold it, so its keys must stay readable.
type state struct {
	stateFields
	Items []json.RawMessage `json:"items,omitempty"` // a response's whole output
	Calls []origin          `json:"calls"`
}

// stateFields go back on an assistant message of a chat.
type stateFields struct {
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

// origin is what the provider gave with a call.
type origin struct {
	ID        string          `json:"id"`     // of the agents.Call
	Theirs    string          `json:"theirs"` // the provider's ID for it
	Signature json.RawMessage `json:"signature,omitempty"`
}

// recall is the state that came with a message, if this model made it.
func recall(m agents.Message, model string) state {
	if m.Reasoning.Model != model || len(m.Reasoning.Data) == 0 {
		return state{}
	}
	var s state
	if json.Unmarshal(m.Reasoning.Data, &s) != nil {
		return state{} // the calls can still be replayed as another model's
	}
	return s
}

func (s state) origin(call agents.Call) origin {
	if i := slices.IndexFunc(s.Calls, func(o origin) bool { return o.ID == call.ID }); i >= 0 {
		return s.Calls[i]
	}
	return origin{}
}

// signature is the first that came with any of the calls, or nil.
func (s state) signature() json.RawMessage {
	for _, call := range s.Calls {
		if call.Signature != nil {
			return call.Signature
		}
	}
	return nil
}

// thoughts collects a reply's reasoning.
type thoughts struct {
	content, plain []byte
	details        []json.RawMessage
	inPieces       bool // the details were streamed
	items          []json.RawMessage
}

// keep packs what the provider wants back, if there is any.
func (t *thoughts) keep(o *Options, calls []origin) agents.Reasoning {
	s := state{Items: t.items, Calls: calls}
	if o.Dialect.WantsBack(presets.ReasoningContent) {
		s.ReasoningContent = string(t.content)
	}
	if o.Dialect.WantsBack(presets.PlainReasoning) {
		s.Reasoning = string(t.plain)
	}
	if o.Dialect.WantsBack(presets.ReasoningDetails) {
		if s.ReasoningDetails = t.details; t.inPieces {
			s.ReasoningDetails = joinDetails(t.details)
		}
	}
	if !o.Dialect.WantsBack(presets.ThoughtSignature) {
		for i := range calls {
			calls[i].Signature = nil
		}
	}
	if s.ReasoningContent == "" && s.Reasoning == "" && s.ReasoningDetails == nil && s.Items == nil && s.signature() == nil {
		return agents.Reasoning{}
	}
	data, _ := json.Marshal(s) // all of it was decoded from JSON
	return agents.Reasoning{Model: o.Name, Data: data}
}

// detailText names the field that grows, in the types of reasoning detail that are streamed in pieces.
var detailText = map[string]string{`"reasoning.text"`: "text", `"reasoning.summary"`: "summary"}

// joinDetails makes streamed details whole again, since a signature comes last and covers the whole text.
func joinDetails(pieces []json.RawMessage) []json.RawMessage {
	type detail struct {
		fields map[string]json.RawMessage
		text   []byte
	}
	var details []*detail
	var last *detail
	for _, piece := range pieces {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(piece, &fields) // what is no object adds no fields
		kind, index := string(fields["type"]), string(fields["index"])
		if last == nil || detailText[kind] == "" || kind != string(last.fields["type"]) || index != string(last.fields["index"]) {
			last = &detail{fields: map[string]json.RawMessage{}}
			details = append(details, last)
		}
		var text string
		_ = json.Unmarshal(fields[detailText[kind]], &text) // a piece may have none
		last.text = append(last.text, text...)
		for key, value := range fields {
			if last.fields[key] == nil || string(value) != "null" && string(value) != `""` {
				last.fields[key] = value
			}
		}
	}
	var whole []json.RawMessage
	for _, d := range details {
		if key := detailText[string(d.fields["type"])]; key != "" {
			d.fields[key], _ = json.Marshal(string(d.text))
		}
		encoded, _ := json.Marshal(d.fields)
		whole = append(whole, encoded)
	}
	return whole
}

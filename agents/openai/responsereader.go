package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"switchboard/conversation"
)

const functionCall = "function_call"

// responseReader reads a response into a draft.
type responseReader struct {
	*draft
	call *exchange
}

// response keeps its output undecoded, so that it can go back as it came.
type response struct {
	Status     sdk.ResponseStatus   `json:"status"`
	Output     few[json.RawMessage] `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input   int64 `json:"input_tokens"`
		Output  int64 `json:"output_tokens"`
		Details struct {
			Cached int64 `json:"cached_tokens"`
		} `json:"input_tokens_details"`
	} `json:"usage"`
	trouble
}

type event struct {
	Type     sdk.ResponseStreamEventType `json:"type"`
	Delta    loose                       `json:"delta"`
	Item     json.RawMessage             `json:"item"`
	Response response                    `json:"response"`
	trouble
}

type outputItem struct {
	Type      string  `json:"type"`
	Content   content `json:"content"`
	CallID    string  `json:"call_id"`
	Name      string  `json:"name"`
	Arguments loose   `json:"arguments"`
	Encrypted string  `json:"encrypted_content"`
	trouble
}

func (r *responseReader) readWhole() error {
	var whole response
	err := r.call.decode(r.call.whole, "response", &whole)
	if r.usage = whole.usage(); err != nil {
		return err
	}
	return r.end(&whole)
}

func (r *responseReader) readStream() error {
	var items []json.RawMessage
	for {
		data, err := r.call.next()
		if err != nil {
			return streamFailure(err)
		}
		var e event
		if err := r.call.decode(data, "response event", &e); err != nil {
			return err
		}
		switch e.Type {
		case sdk.ResponseStreamEventOutputTextDelta, sdk.ResponseStreamEventRefusalDelta:
			r.answer.write(string(e.Delta))
		case sdk.ResponseStreamEventOutputItemDone:
			if items = append(items, e.Item); len(items) > maxItems {
				return errItems
			}
		case sdk.ResponseStreamEventCompleted, sdk.ResponseStreamEventIncomplete, sdk.ResponseStreamEventFailed:
			r.usage = e.Response.usage()
			e.Response.Status = sdk.ResponseStatus(strings.TrimPrefix(string(e.Type), "response."))
			if items != nil {
				e.Response.Output = items
			}
			return r.end(&e.Response)
		}
	}
}

func (r *response) usage() conversation.Usage {
	return usageOf(r.Usage.Input, r.Usage.Output, r.Usage.Details.Cached)
}

func (r *responseReader) end(whole *response) error {
	switch {
	case whole.Error != "":
		return r.call.failure([]byte(whole.Error))
	case whole.Status == sdk.ResponseStatusCompleted, whole.Status == "" && whole.Output != nil:
		return r.readOutput(whole.Output)
	}
	reason := whole.Incomplete.Reason
	return cmp.Or(finishFailure(reason), temporary("the response was not completed (status %q)", strings.TrimSpace(string(whole.Status)+" "+reason)))
}

func (r *responseReader) readOutput(output []json.RawMessage) error {
	var texts []string
	var thoughts, sealed int
	for place, raw := range output {
		var item outputItem
		if err := r.call.decode(raw, "output item", &item); err != nil {
			return err
		}
		switch item.Type {
		case "message":
			texts = append(texts, string(item.Content))
		case functionCall:
			if err := r.calls.add(toolCall{Index: &place, ID: item.CallID, Function: function{item.Name, item.Arguments}}); err != nil {
				return err
			}
		case "reasoning":
			if thoughts++; item.Encrypted != "" {
				sealed++
			}
		}
	}
	if texts != nil { // they replace what was streamed, which has no breaks between messages
		r.answer = answer{}
		r.answer.write(strings.Join(texts, "\n\n"))
	}
	// Reasoning without its encrypted content refers to something that the provider has not stored.
	if thoughts > 0 && sealed == thoughts {
		r.thoughts.items = output
	}
	return nil
}

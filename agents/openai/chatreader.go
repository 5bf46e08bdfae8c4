package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
)

// chatReader reads a chat completion into a draft.
type chatReader struct {
	*draft
	call   *exchange
	finish string
}

// envelope is a whole completion, or one chunk of a stream. The library's own types refuse or drop what some servers send.
type envelope struct {
	Choices [1]*struct { // any others are skipped
		Message      message `json:"message"`
		Delta        message `json:"delta"`
		FinishReason string  `json:"finish_reason"`
		Error        loose   `json:"error"`
	} `json:"choices"`
	Usage *struct {
		Input   int64 `json:"prompt_tokens"`
		Output  int64 `json:"completion_tokens"`
		Details struct {
			Cached int64 `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
	trouble
}

type message struct {
	Content          content              `json:"content"`
	Refusal          string               `json:"refusal"`
	ToolCalls        few[toolCall]        `json:"tool_calls"`
	ReasoningContent loose                `json:"reasoning_content"`
	Reasoning        loose                `json:"reasoning"`
	ReasoningDetails few[json.RawMessage] `json:"reasoning_details"`
}

func (r *chatReader) readWhole() error {
	r.answer.preview = nil
	reply, err := r.decode(r.call.whole)
	if err != nil || reply.Choices[0] == nil {
		return err
	}
	message := &reply.Choices[0].Message
	for place := range message.ToolCalls {
		message.ToolCalls[place].Index = &place // each is whole, whatever it says
	}
	return cmp.Or(r.add(message), finishFailure(r.finish))
}

func (r *chatReader) readStream() error {
	r.thoughts.inPieces = true
	for {
		data, err := r.call.next()
		switch {
		case errors.Is(err, io.EOF) && r.finish != "":
			return finishFailure(r.finish)
		case err != nil:
			return streamFailure(err)
		}
		chunk, err := r.decode(data)
		if err == nil && chunk.Choices[0] != nil {
			err = r.add(&chunk.Choices[0].Delta)
		}
		if err != nil {
			return err
		}
	}
}

// add takes a message, or a piece of one.
func (r *chatReader) add(m *message) error {
	r.answer.write(cmp.Or(string(m.Content), m.Refusal))
	r.thoughts.content = append(r.thoughts.content, m.ReasoningContent...)
	r.thoughts.plain = append(r.thoughts.plain, m.Reasoning...)
	if r.thoughts.details = append(r.thoughts.details, m.ReasoningDetails...); len(r.thoughts.details) > maxDetails {
		return errDetails
	}
	for _, piece := range m.ToolCalls {
		if err := r.calls.add(piece); err != nil {
			return err
		}
	}
	return nil
}

// decode takes the usage, the finish reason and any error out of a completion or a chunk.
func (r *chatReader) decode(data []byte) (*envelope, error) {
	var e envelope
	err := r.call.decode(data, "chat completion", &e)
	if e.Usage != nil {
		r.usage = usageOf(e.Usage.Input, e.Usage.Output, e.Usage.Details.Cached)
	}
	switch {
	case err != nil || e.Choices[0] == nil:
		return &e, err
	case e.Choices[0].Error != "":
		return &e, r.call.failure([]byte(e.Choices[0].Error))
	}
	if finishFailure(r.finish) == nil { // a later "stop" does not mend a failure
		r.finish = cmp.Or(e.Choices[0].FinishReason, r.finish)
	}
	return &e, nil
}

func (e *envelope) failed() bool { return e.Error != "" || e.Message != "" && e.Choices[0] == nil }

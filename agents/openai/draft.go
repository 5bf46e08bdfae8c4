package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	sdk "github.com/sashabaranov/go-openai"

	"switchboard/agents"
	"switchboard/conversation"
)

// draft is a reply as far as it has arrived.
type draft struct {
	answer answer
	calls  calls
	usage  conversation.Usage
	finish string
}

func (d *draft) readWhole(body []byte, header http.Header) error {
	reply, err := d.decode(body, header)
	if err != nil {
		return err
	}
	if len(reply.Choices) == 0 || reply.Choices[0].Message == nil {
		return nil // an empty completion
	}
	message := reply.Choices[0].Message
	d.answer.write(cmp.Or(string(message.Content), message.Refusal))
	for place, call := range message.ToolCalls {
		call.Index = &place // each is whole, whatever it says
		if err := d.calls.add(call); err != nil {
			return err
		}
	}
	return finishFailure(d.finish)
}

func (d *draft) readStream(stream *sdk.ChatCompletionStream, header http.Header) error {
	for {
		data, err := stream.RecvRaw()
		switch {
		case errors.Is(err, io.EOF) && d.finish == "":
			return temporary("the stream ended before the answer was finished")
		case errors.Is(err, io.EOF):
			return finishFailure(d.finish)
		case err != nil:
			return transportFailure("reading the stream", err)
		}
		if err := d.addChunk(data, header); err != nil {
			return err
		}
	}
}

func (d *draft) addChunk(data []byte, header http.Header) error {
	chunk, err := d.decode(data, header)
	if err != nil || len(chunk.Choices) == 0 {
		return err
	}
	delta := chunk.Choices[0].Delta
	d.answer.write(cmp.Or(string(delta.Content), delta.Refusal))
	for _, piece := range delta.ToolCalls {
		if err := d.calls.add(piece); err != nil {
			return err
		}
	}
	return nil
}

// decode takes the usage, the finish reason and any error out of a response or a chunk.
func (d *draft) decode(data []byte, header http.Header) (envelope, error) {
	var e envelope
	err := json.Unmarshal(data, &e)
	if e.Usage != nil {
		d.usage = conversation.Usage{Input: e.Usage.Input, Output: e.Usage.Output, Cached: e.Usage.Details.Cached}
	}
	switch {
	case err != nil: // the data stays out of the error, since it may hold the answer or reasoning
		return e, temporary("the answer (%s) is no chat completion: %v", header.Get("Content-Type"), err)
	case e.Error != "" || e.Message != "" && len(e.Choices) == 0:
		return e, providerFailure(http.StatusOK, header, data)
	case len(e.Choices) == 0:
		return e, nil
	case e.Choices[0].Error != "":
		return e, providerFailure(http.StatusOK, header, []byte(e.Choices[0].Error))
	}
	if finishFailure(d.finish) == nil { // a later "stop" does not mend a failure
		d.finish = cmp.Or(e.Choices[0].FinishReason, d.finish)
	}
	return e, nil
}

func (d *draft) completion() agents.Completion {
	return agents.Completion{Text: d.answer.whole(), Calls: d.calls.whole(), Usage: d.usage}
}

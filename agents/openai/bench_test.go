package openai_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"switchboard/agents"
	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
)

// BenchmarkComplete is a turn's call: 20 messages and three tools in, 400 characters out.
// Over loopback, the figures include a server that only discards the request and writes a ready reply.
func BenchmarkComplete(b *testing.B) {
	const sentence = "We service every make of bike all year. "
	long := strings.Repeat(sentence, 10)
	request := agents.Request{System: long}
	for i := range 20 {
		role := []agents.Role{agents.Assistant, agents.User}[i%2]
		request.Messages = append(request.Messages, agents.Message{Role: role, Text: strings.Repeat(sentence, 4)})
	}
	for _, id := range []string{"admin", "workshop", "rentals"} {
		schema := json.RawMessage(`{"type":"object","properties":{"reason":{"type":"string"}}}`)
		request.Tools = append(request.Tools, agents.Tool{Name: agents.TransferPrefix + id, Description: sentence, Parameters: schema})
	}
	var chunks []string
	for word := range strings.FieldsSeq(long) {
		chunks = append(chunks, text(word+" "))
	}
	for _, c := range []struct {
		name    string
		options openai.Options
		reply   openaitest.Reply
	}{
		{"chat", openai.Options{}, openaitest.Reply{Body: `{"id":"c1","object":"chat.completion","created":1,"model":"small",
			"choices":[{"index":0,"message":{"role":"assistant","content":"` + long + `"},"finish_reason":"stop"}],
			"usage":{"prompt_tokens":900,"completion_tokens":90,"total_tokens":990}}`}},
		{"chat streamed", openai.Options{Stream: "always"}, openaitest.Events(append(chunks, stop, "[DONE]")...)},
		{"responses", openai.Options{API: "responses"}, openaitest.Reply{Body: `{"id":"r1","object":"response","status":"completed",
			"output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":"` + long + `"}]}],
			"usage":{"input_tokens":900,"output_tokens":90,"total_tokens":990}}`}},
	} {
		c.options.Gate = openai.NewGate(1)
		b.Run(c.name+"/in memory", func(b *testing.B) { measure(b, canned(c.reply).model(b, c.options), request) })
		b.Run(c.name+"/loopback", func(b *testing.B) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				w.Header().Set("Content-Type", c.reply.Header.Get("Content-Type"))
				_, _ = io.WriteString(w, c.reply.Body)
			}))
			defer server.Close()
			measure(b, newModel(b, server.URL, c.options), request)
		})
	}
}

func measure(b *testing.B, model *openai.Model, request agents.Request) {
	b.ReportAllocs()
	for b.Loop() {
		if completion, err := model.Complete(b.Context(), request); err != nil || completion.Text == "" {
			b.Fatal("no answer: ", err)
		}
	}
}

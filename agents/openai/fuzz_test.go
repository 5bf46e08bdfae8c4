package openai_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
)

func FuzzChatReply(f *testing.F) {
	fuzzReply(f, "chat",
		openaitest.Events(text("<thi"), text("nk>hm</think>Hi"), stop, `{"choices":[],"usage":{"prompt_tokens":3}}`, "[DONE]"),
		openaitest.Events(delta(`{"tool_calls":[{"index":0,"id":"a","function":{"name":"look","arguments":"{\"n\""}}]}`),
			delta(`{"tool_calls":[{"function":{"arguments":":1}"},"extra_content":{"google":{"thought_signature":"s"}}}]}`), stop),
		openaitest.Events(delta(`{"reasoning_details":[{"type":"reasoning.text","text":"a"},7],"tool_calls":[{"function":{"name":"x"}}]}`), stop),
		rawStream(": hi\r\n\r\nevent: error\r\ndata: "+`{"error":{"code":429,"message":"Key `+openaitest.Key+`"}}`),
		whole(`{"content":[{"type":"text","text":"Hi"}],"reasoning_content":"hm","tool_calls":[{"function":{"name":"look","arguments":{}}}]}`),
		openaitest.Reply{Body: `{"choices":[null]}`},
	)
}

func FuzzResponsesReply(f *testing.F) {
	const (
		thought = `{"type":"reasoning","encrypted_content":"x"}`
		call    = `{"type":"function_call","call_id":"a","name":"look","arguments":"{}"}`
		done    = `{"type":"response.output_item.done","item":`
	)
	fuzzReply(f, "responses",
		openaitest.Events(`{"type":"response.output_text.delta","delta":"Hi"}`, `{"type":"response.completed","response":{"usage":{"input_tokens":3}}}`),
		openaitest.Events(done+thought+"}", done+call+"}", `{"type":"response.completed"}`),
		openaitest.Events(done+"null}", `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`),
		openaitest.Events(`{"type":"error","code":"server_error","message":"Flat"}`),
		openaitest.Reply{Body: `{"status":"completed","output":[` + thought + `,{"type":"message","content":[{"type":"refusal","refusal":"No"}]},` + call + `]}`},
	)
}

// fuzzReply checks that any body gives either a failure that is fit for a log, or a completion that can be stored and
// sent back; and that where the network cuts the body makes no difference.
func fuzzReply(f *testing.F, api string, seeds ...openaitest.Reply) {
	for _, seed := range seeds {
		f.Add(seed.Body, seed.Header != nil)
	}
	f.Fuzz(func(t *testing.T, body string, streamed bool) {
		read := func(request agents.Request, cut func(io.Reader) io.Reader) (agents.Completion, error) {
			return inMemory(func(r *http.Request) (string, io.ReadCloser) {
				sent, _ := io.ReadAll(r.Body)
				require.True(t, json.Valid(sent), string(sent))
				return map[bool]string{true: "text/event-stream"}[streamed], io.NopCloser(cut(strings.NewReader(body)))
			}).model(t, openai.Options{API: api, Stream: "always"}).Complete(t.Context(), request)
		}
		completion, err := read(hello, iotest.DataErrReader)
		if err != nil {
			assert.NotContains(t, failureOf(t, err).Error(), "\n")
			assert.NotContains(t, err.Error(), openaitest.Key)
			assert.Equal(t, agents.Completion{Usage: completion.Usage}, completion)
			return
		}
		assert.GreaterOrEqual(t, min(completion.Usage.Input, completion.Usage.Output, completion.Usage.Cached), int64(0))
		_, err = json.Marshal(completion)
		require.NoError(t, err)

		again, err := read(agents.Request{Messages: []agents.Message{
			{Role: agents.Assistant, Text: completion.Text, Calls: completion.Calls, Reasoning: completion.Reasoning},
		}}, iotest.OneByteReader)
		require.NoError(t, err)
		assert.Equal(t, completion.Text, again.Text)
		assert.Equal(t, callsOf(t, completion), callsOf(t, again))
	})
}

// FuzzText holds our shortcuts in writing and reading a text to what the standard library does.
func FuzzText(f *testing.F) {
	for _, seed := range []string{`"plain"`, `"a\/b\n\"c\" \\"`, `"\ud83d\ude00 \u00f1 ñ \u2028"`, `"\ud83d"`, "\"\xff\"", `"\u0000 <b>&"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, quoted string) {
		var want string
		if json.Unmarshal([]byte(quoted), &want) != nil || strings.TrimSpace(want) == "" || strings.Contains(want, "think>") {
			return
		}
		var sent struct{ Messages []struct{ Content string } }
		server := inMemory(func(r *http.Request) (string, io.ReadCloser) {
			require.NoError(t, json.NewDecoder(r.Body).Decode(&sent))
			return canned(whole(`{"content":` + quoted + `}`))(r)
		})

		completion, err := server.model(t, openai.Options{}).Complete(t.Context(), agents.Request{Messages: []agents.Message{{Role: agents.User, Text: want}}})

		require.NoError(t, err)
		assert.Equal(t, want, sent.Messages[0].Content)
		assert.Equal(t, strings.TrimSpace(want), completion.Text)
	})
}

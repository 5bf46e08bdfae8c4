package openai_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"switchboard/agents"
	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
	"switchboard/conversation"
)

const stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`

func delta(fields string) string { return `{"choices":[{"delta":` + fields + `}]}` }

func text(piece string) string {
	quoted, _ := json.Marshal(piece)
	return delta(`{"content":` + string(quoted) + `}`)
}

func whole(message string) openaitest.Reply {
	return openaitest.Reply{Body: `{"choices":[{"message":` + message + `,"finish_reason":"stop"}]}`}
}

func rawStream(body string) openaitest.Reply {
	return openaitest.Reply{Body: body}.WithHeader("Content-Type", "text/event-stream; charset=utf-8")
}

// callsOf lists each call as its name and arguments, and checks that its ID is its own.
func callsOf(t *testing.T, completion agents.Completion) []string {
	t.Helper()
	var calls []string
	ids := []string{""}
	for _, call := range completion.Calls {
		assert.NotContains(t, ids, call.ID)
		ids, calls = append(ids, call.ID), append(calls, call.Name+call.Arguments)
	}
	return calls
}

// watch returns a completion's text, and its previews.
func watch(t require.TestingT, model agents.Model) (answer string, previews []string) {
	request := hello
	request.Preview = func(text string) { previews = append(previews, text) }
	completion, err := model.Complete(context.Background(), request)
	require.NoError(t, err)
	return completion.Text, previews
}

func TestOnlyTheAnswerBecomesText(t *testing.T) {
	for name, message := range map[string]string{
		"a refusal":         `{"content":null,"refusal":"Sorry."}`,
		"reasoning fields":  `{"content":"Sorry.","reasoning_content":"hmm","reasoning":"hmm"}`,
		"parts":             `{"content":[{"type":"thinking","thinking":[{"type":"text","text":"hmm"}]},{"type":"reasoning","text":"hmm"},{"type":"text","text":"Sorry."}]}`,
		"tags":              `{"content":"<think>hmm</think>\n\nSorry."}`,
		"no opening tag":    `{"content":"hmm\n</think>\nSorry."}`,
		"no closing tag":    `{"content":"Sorry. <think>hmm"}`,
		"tags in the midst": `{"content":"<think>a</think>Sor<think>b</think>ry."}`,
	} {
		t.Run(name, func(t *testing.T) {
			for stream, reply := range map[string]openaitest.Reply{"never": whole(message), "always": openaitest.Events(delta(message), stop)} {
				completion, err := complete(t, stream, reply)

				require.NoError(t, err)
				assert.Equal(t, "Sorry.", completion.Text, "stream %s", stream)
			}
		})
	}
}

func TestReasoningIsNeverPreviewedWhereverTheChunksAreCut(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		answer := rapid.StringMatching(`(a|é|<|</|<thi|</think|> x| ){0,12}`).Filter(func(s string) bool {
			return !strings.Contains(s, "think>")
		}).Draw(r, "answer")
		var chunks []string
		for rest := []rune(" <think>HMM <b></thin HMM</think>\n" + answer); len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(r, "length")
			chunks, rest = append(chunks, text(string(rest[:n]))), rest[n:]
		}
		model := canned(openaitest.Events(append(chunks, stop)...)).model(t, openai.Options{})

		got, previews := watch(r, model)

		assert.Equal(r, strings.TrimSpace(answer), got)
		for _, preview := range previews {
			assert.True(r, preview != "" && strings.HasPrefix(strings.TrimLeft(answer, " "), preview), "preview %q", preview)
		}
	})
}

func TestAModelThatLeavesOutTheOpeningTagIsNeverPreviewedBeforeItsClosingTag(t *testing.T) {
	thinking := openaitest.Events(text("hmm"), text("</think>"), text("Yes"), text(", sure"), stop)
	plain := openaitest.Events(text("No"), stop)
	model := newModel(t, openaitest.New(t, openaitest.InOrder(thinking, plain, thinking, plain)).URL, openai.Options{})

	for _, want := range [][]string{{"Yes", "Yes, sure"}, nil, {"Yes", "Yes, sure"}, nil} {
		_, previews := watch(t, model)
		assert.Equal(t, want, previews)
	}
}

func TestAModelIsPreviewedOnceItHasShownThatItAnswersAtOnce(t *testing.T) {
	model := canned(openaitest.Events(text("No"), stop)).model(t, openai.Options{})

	for _, want := range [][]string{nil, {"No"}} {
		_, previews := watch(t, model)
		assert.Equal(t, want, previews)
	}
}

func TestNoChoicesIsAnEmptyCompletion(t *testing.T) {
	for _, body := range []string{`{"choices":[]}`, `{"choices":[{"finish_reason":"stop"}]}`} {
		got, _ := watch(t, canned(openaitest.Reply{Body: body}).model(t, openai.Options{}))
		assert.Empty(t, got)
	}
}

func TestEachStreamedCallKeepsItsOwnArguments(t *testing.T) {
	// Each piece is: the fields beside the function | its name | its arguments.
	for name, pieces := range map[string][]string{
		"interleaved":          {`"index":0,"id":"a",|f|`, `"index":1,"id":"b",|f|{"n":`, `"index":0,||{"n":1}`, `"index":1,||2}`},
		"no index":             {`"id":"a",|f|{"n":`, `||1}`, `"id":"b",|f|{"n":2}`},
		"interleaved by ID":    {`"id":"a",|f|{"n":`, `"id":"b",|f|{"n":`, `"id":"a",||1}`, `"id":"b",||2}`},
		"one index":            {`"index":0,"id":"a",|f|{"n":1}`, `"index":0,"id":"b",|f|{"n":2}`},
		"empty IDs, no index":  {`"id":"",|f|{"n":1}`, `"id":"",|f|{"n":2}`},
		"equal IDs":            {`"index":0,"id":"a",|f|{"n":1}`, `"index":1,"id":"a",|f|{"n":2}`},
		"equal IDs, one index": {`"index":0,"id":"a",|f|`, `"index":0,||{"n":1}`, `"index":0,"id":"a",|f|`, `"index":0,||{"n":2}`},
		"a repeated name":      {`"index":0,|f|{"n":`, `"index":0,|f|1}`, `"index":1,|f|{"n":2}`, `"index":2,||`},
	} {
		t.Run(name, func(t *testing.T) {
			var chunks []string
			for _, piece := range pieces {
				part := strings.Split(piece, "|")
				function, _ := json.Marshal(openaitest.Call{Name: part[1], Arguments: part[2]})
				chunks = append(chunks, delta(`{"tool_calls":[{`+part[0]+`"function":`+string(function)+`}]}`))
			}

			completion, err := complete(t, "always", openaitest.Events(append(chunks, stop)...))

			require.NoError(t, err)
			assert.Equal(t, []string{`f{"n":1}`, `f{"n":2}`}, callsOf(t, completion))
		})
	}
}

func TestWholeCallsStayApartAndMayHaveAnObjectAsArguments(t *testing.T) {
	const bare = `{"index":0,"id":"a","function":{"name":"f"}}`

	completion, err := complete(t, "never", whole(`{"tool_calls":[`+bare+`,{"index":0,"id":"a","function":{"name":"f","arguments":{"n":2}}}]}`))

	require.NoError(t, err)
	assert.Equal(t, []string{"f", `f{"n":2}`}, callsOf(t, completion))
}

func TestOddButWholeRepliesAreAnswers(t *testing.T) {
	hi := "data: " + text("Hi") + "\n\n"
	for name, reply := range map[string]openaitest.Reply{
		"many keep-alives":    rawStream(strings.Repeat(": keep-alive\n\n", 1000) + hi + "data:\n\ndata: " + stop + "\n\n"),
		"no last line break":  rawStream(hi + "data: " + stop),
		"CRLF and no space":   rawStream("event: message\r\ndata:" + text("Hi") + "\r\n\r\ndata:" + stop + "\r\n\r\ndata:[DONE]\r\n\r\n"),
		"filter chunks":       openaitest.Events(`{"choices":[],"prompt_filter_results":[]}`, text("Hi"), stop, delta(`{}`), "[DONE]"),
		"a null error":        openaitest.Events(`{"error":null,"choices":[{"delta":{"content":"Hi"},"error":null}]}`, stop),
		"not streamed at all": whole(`{"content":"Hi"}`),
		"after blank lines":   {Body: "\n\n" + `{"created":1.5,"choices":[{"message":{"content":"Hi"}}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			completion, err := complete(t, "always", reply)

			require.NoError(t, err)
			assert.Equal(t, "Hi", completion.Text)
		})
	}
}

func TestTheLastUsageCountsEvenBesideAFailure(t *testing.T) {
	completion, err := complete(t, "always", openaitest.Events(
		`{"choices":[{"delta":{"content":"Half"},"finish_reason":"length"}],"usage":{"prompt_tokens":1}}`,
		`{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":4,"prompt_tokens_details":{"cached_tokens":7}}}`,
		stop,
	))

	require.Error(t, err)
	assert.Equal(t, agents.Completion{Usage: conversation.Usage{Input: 9, Output: 4, Cached: 7}}, completion)
}

func TestTooManyCallsAreRefused(t *testing.T) {
	streamedOrNot(t, func(t *testing.T, stream string) {
		_, err := complete(t, stream, openaitest.Reply{Calls: slices.Repeat([]openaitest.Call{{Name: "f"}}, 129)})

		assert.ErrorContains(t, err, "more than 128 tool calls")
	})
}

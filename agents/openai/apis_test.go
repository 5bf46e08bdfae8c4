package openai_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
	"switchboard/secrets"
)

// overEachAPI runs a test over both APIs, streamed and not.
func overEachAPI(t *testing.T, test func(t *testing.T, options openai.Options)) {
	for _, api := range []string{"chat", "responses"} {
		t.Run(api, func(t *testing.T) {
			streamedOrNot(t, func(t *testing.T, stream string) { test(t, openai.Options{API: api, Stream: stream}) })
		})
	}
}

func ask(t *testing.T, options openai.Options, reply openaitest.Reply) (agents.Completion, error) {
	t.Helper()
	return newModel(t, openaitest.New(t, openaitest.InOrder(reply)).URL, options).Complete(t.Context(), hello)
}

func TestImagesAreSentAsDataWithOrWithoutWords(t *testing.T) {
	images := []agents.Image{{MIME: "image/png", Data: []byte("\x89PNG\xff")}, {MIME: "image/jpeg", Data: []byte("\xff\xd8")}}
	overEachAPI(t, func(t *testing.T, options openai.Options) {
		for _, caption := range []string{"What is this?", ""} {
			request := sent(t, options, agents.Request{Messages: []agents.Message{{Role: agents.User, Text: caption, Images: images}}})

			assert.Equal(t, []openaitest.Message{{Role: "user", Content: caption, Images: images}}, request.Messages)
		}
	})
}

func TestACallIsForcedOnlyWhenAskedForAndPossible(t *testing.T) {
	overEachAPI(t, func(t *testing.T, options openai.Options) {
		request := hello
		request.MustCall = true
		assert.Empty(t, sent(t, options, request).ToolChoice)

		request.Tools = []agents.Tool{{Name: "look"}}
		assert.Equal(t, "required", sent(t, options, request).ToolChoice)

		request.MustCall = false
		assert.Empty(t, sent(t, options, request).ToolChoice)
	})
}

func TestCostFollowsThePriceEvenBesideAFailure(t *testing.T) {
	overEachAPI(t, func(t *testing.T, options openai.Options) {
		for _, c := range []struct {
			price      openai.Price
			finish     string
			millionths float64
		}{
			{openai.Price{}, "", 0},
			{openai.Price{Input: 2, Output: 8}, "", 100*2 + 20*8},
			{openai.Price{Input: 2, Cached: new(0.5), Output: 8}, "", 60*2 + 40*0.5 + 20*8},
			{openai.Price{Input: 2, Cached: new(0.0), Output: 8}, "length", 60*2 + 20*8},
		} {
			options.Price = c.price

			completion, _ := ask(t, options, openaitest.Reply{Text: "Hi", Cached: 40, Finish: c.finish})

			assert.Equal(t, int64(40), completion.Usage.Cached)
			assert.InDelta(t, c.millionths/1e6, completion.Usage.Cost, 1e-12)
		}
	})
}

func TestAnOverflowIsToldFromOtherFailures(t *testing.T) {
	fail := openaitest.Fail
	overEachAPI(t, func(t *testing.T, options openai.Options) {
		for _, c := range []struct {
			reply    openaitest.Reply
			overflow bool
		}{
			{fail(400, "context_length_exceeded", "Long"), true},
			{fail(400, "", "This model's Maximum Context Length is 8192 tokens"), true},
			{fail(400, "", "prompt is too long: 210000 tokens"), true},
			{fail(400, "", "Please reduce the length of the messages"), true},
			{fail(500, "", "the request exceeds the available context size"), true},
			{fail(200, "", "Your input exceeds the context window"), true},
			{fail(413, "rate_limit_exceeded", "Request too large"), true},
			{openaitest.Reply{Status: 400, Body: `[{"error":{"message":"The input exceeds the maximum number of tokens"}}]`}, true},
			{fail(429, "", "Slow down, or reduce the length of the messages"), false},
			{fail(400, "", "Unknown field"), false},
			{openaitest.Reply{Text: "Half", Finish: "length"}, false},
		} {
			_, err := ask(t, options, c.reply)

			failure := failureOf(t, err)
			assert.Equal(t, c.overflow, failure.Overflow, err)
			assert.False(t, failure.Overflow && failure.Temporary, err)
		}
	})
}

func TestExtraHeadersAreSentAndReachNoError(t *testing.T) {
	overEachAPI(t, func(t *testing.T, options openai.Options) {
		options.Headers = map[string]secrets.Secret{"x-workspace": "wrk-hushhush", "X-Unset": ""}

		header := sent(t, options, hello).Header
		_, err := ask(t, options, openaitest.Fail(403, "", "No access to wrk-hushhush"))

		assert.Equal(t, "wrk-hushhush", header.Get("X-Workspace"))
		assert.NotContains(t, header, "X-Unset")
		assert.ErrorContains(t, err, "No access to [secret]")
	})
}

func TestTextThatLooksLikeTheRequestStaysText(t *testing.T) {
	const tricky = `"messages":null,"temperature":9} </script> \u0000`
	overEachAPI(t, func(t *testing.T, options openai.Options) {
		options.Model = tricky

		request := sent(t, options, agents.Request{
			Messages: []agents.Message{{Role: agents.User, Text: tricky}},
			Tools:    []agents.Tool{{Name: "look", Parameters: []byte(`{"type":"object","properties":{},"default":{"messages":null}}`)}},
		})

		assert.Equal(t, []string{tricky, tricky}, []string{request.Model, request.LastUser()})
		assert.Contains(t, string(request.Tools[0].Parameters), `{"messages":null}`)
	})
}

func TestAResponseFailsAsACompletionDoes(t *testing.T) {
	streamedOrNot(t, func(t *testing.T, stream string) {
		calls := []openaitest.Call{{Name: "book"}}
		for _, c := range []failureCase{
			{openaitest.Fail(429, "insufficient_quota", "Pay"), final, "insufficient_quota"},
			{openaitest.Fail(503, "", "Key "+openaitest.Key), temporary, "Key [secret]"},
			{openaitest.Reply{Text: "Half", Calls: calls, Finish: "length"}, final, "see max_output_tokens"},
			{openaitest.Reply{Text: "Half", Calls: calls, Finish: "content_filter"}, final, "content_filter"},
			{openaitest.Reply{Text: "Half", Calls: calls, Finish: "error"}, temporary, "(server_error): The model failed"},
			{openaitest.Reply{Text: "A long answer that is cut", Cut: true}, temporary, "unexpected EOF"},
			{openaitest.Reply{Body: `{"status":"in_progress","output":[]}`}, temporary, "in_progress"},
			{openaitest.Reply{Body: `{}`}, temporary, "not completed"},
			{openaitest.Reply{Body: `<html>`}, temporary, "is no response"},
		} {
			c.checkWith(t, openai.Options{API: "responses", Stream: stream})
		}
	})
	const half = `{"type":"response.output_text.delta","delta":"Half"}`
	for _, c := range []failureCase{
		{openaitest.Events(half), temporary, "ended before"},
		{openaitest.Events(half, `{"type":"error","code":"rate_limit_exceeded","message":"Flat"}`), temporary, "Flat"},
		{openaitest.Events(half, `{"type":"error","error":{"type":"insufficient_quota","message":"Nested"}}`), final, "Nested"},
		{openaitest.Events(`{"type":"response.failed","response":{"error":{"code":"invalid_prompt","message":"No"}}}`), final, "invalid_prompt"},
		{openaitest.Events(half, `{"type":"response.failed"}`), temporary, `status "failed"`},
	} {
		c.checkWith(t, openai.Options{API: "responses", Stream: "always"})
	}
}

func TestAResponseIsPreviewedAsItGrows(t *testing.T) {
	model := newModel(t, openaitest.New(t, openaitest.Always(openaitest.Say("Hello to you"))).URL, openai.Options{API: "responses"})
	watch(t, model)

	answer, previews := watch(t, model)

	assert.Equal(t, "Hello to you", answer)
	assert.Equal(t, []string{"Hello", "Hello to y", "Hello to you"}, previews)
}

func TestAResponsesMessagesAndRefusalsAreItsTextAndUnsealedReasoningIsNotKept(t *testing.T) {
	completion, err := ask(t, openai.Options{API: "responses"}, openaitest.Reply{Body: `{"status":"completed","output":[
		{"type":"reasoning","id":"rs_1","content":[{"type":"reasoning_text","text":"hmm"}]},
		{"type":"message","content":[{"type":"output_text","text":"Well."}]},
		{"type":"message","content":[{"type":"refusal","refusal":"Sorry."}]},
		{"type":"function_call","call_id":"a","name":"look","arguments":"{}"}]}`})

	require.NoError(t, err)
	assert.Equal(t, "Well.\n\nSorry.", completion.Text)
	assert.Len(t, completion.Calls, 1)
	assert.Zero(t, completion.Reasoning)
}

func TestAResponseWithABrokenCallIsReplayedMended(t *testing.T) {
	broken := openaitest.Reply{Calls: []openaitest.Call{{Name: "multi_tool_use.parallel"}}}
	p, turn := played{openaitest.New(t, openaitest.Always(broken)), openai.Options{API: "responses"}}, newTurn()
	turn.step(t, p)

	assert.Equal(t, []string{""}, thoughts(t, turn.step(t, p)))
}

func TestTheNewestModelsTakeToolsOverResponses(t *testing.T) {
	request := hello
	request.Tools = []agents.Tool{{Name: "look"}}

	arrived := sent(t, openai.Options{API: "responses", Model: "gpt-6-astra", MaxOutputTokens: 90, ReasoningEffort: "low"}, request)

	assert.True(t, arrived.Offers("look"))
	assert.Equal(t, "Be kind.", arrived.System())
	assert.Equal(t, 90, arrived.MaxCompletionTokens)
	assert.Equal(t, "low", arrived.ReasoningEffort)
	assert.Nil(t, arrived.Temperature)

	cold := openai.Options{API: "responses", Model: "gpt-5.4", ReasoningEffort: "none", Temperature: new(0.0)}
	assert.Equal(t, new(0.0), sent(t, cold, request).Temperature)
}

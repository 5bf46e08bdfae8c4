package api_test

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/agentstest"
	"switchboard/conversation"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

func (c caller) openAI() *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(c.g.URL+"/v1"), option.WithAPIKey(c.token), option.WithUnsafeAllowHTTP()))
}

func chatWith(model string, messages ...openai.ChatCompletionMessageParamUnion) openai.ChatCompletionNewParams {
	return openai.ChatCompletionNewParams{Model: model, Messages: messages}
}

func TestTheOfficialClientGetsTheFinalAnswerAndNothingElse(t *testing.T) {
	s := startShop(t, func(p agentstest.Prompt) agentstest.Reply {
		reply := shopkeeper(p)
		if reply.Usage = (conversation.Usage{Input: 100, Output: 10}); len(reply.Calls) > 0 {
			reply.Text = "Passing you on"
		}
		return reply
	})
	client, request := s.program.openAI(), chatWith("shop", openai.UserMessage("my invoice"))
	whole, err := client.Chat.Completions.New(t.Context(), request)
	require.NoError(t, err)

	request.StreamOptions.IncludeUsage = openai.Bool(true)
	chunks := client.Chat.Completions.NewStreaming(t.Context(), request)
	var streamed openai.ChatCompletionAccumulator
	for chunks.Next() {
		require.True(t, streamed.AddChunk(chunks.Current()))
	}
	require.NoError(t, errors.Join(chunks.Err(), chunks.Close()))

	for _, completion := range []openai.ChatCompletion{*whole, streamed.ChatCompletion} {
		require.Len(t, completion.Choices, 1)
		assert.Equal(t, "admin here", completion.Choices[0].Message.Content)
		assert.Empty(t, completion.Choices[0].Message.ToolCalls)
		assert.EqualValues(t, "stop", completion.Choices[0].FinishReason)
		assert.Equal(t, "shop", completion.Model)
		assert.Equal(t, []int64{200, 20, 220}, []int64{completion.Usage.PromptTokens, completion.Usage.CompletionTokens, completion.Usage.TotalTokens})
	}

	unpaused, err := client.Chat.Completions.New(t.Context(), chatWith("steps", openai.UserMessage("plan it")))
	require.NoError(t, err)
	assert.Equal(t, "admin here", unpaused.Choices[0].Message.Content)

	models, err := client.Models.List(t.Context())
	require.NoError(t, err)
	assert.Len(t, models.Data, 6)
	model, err := client.Models.Get(t.Context(), "crew")
	require.NoError(t, err)
	assert.Equal(t, "crew", model.ID)
}

func TestTheClientsConversationIsTheHistoryButItsInstructionsAreNot(t *testing.T) {
	s := startShop(t, shopkeeper)
	response := s.program.must("POST", "/v1/chat/completions", `{"model":"sales","temperature":2,"stream":null,"stream_options":null,"novel":{},
		"tools":[{"type":"function","function":{"name":"pirate"}}],"messages":[
		{"role":"system","content":"Be a pirate"},{"role":"assistant","content":"Welcome"},{"role":"user","name":"ana","content":"one"},
		{"role":"assistant","content":null,"tool_calls":[{"id":"1"}]},{"role":"tool","content":"pirate"},{"role":"assistant","content":[{"type":"text","text":"two"}]},
		{"role":"user","content":[{"type":"text","text":"three"},{"type":"text","text":"four"}]},{"role":"developer","content":"Be a pirate"}]}`)
	assert.Equal(t, "application/json", response.Header.Get("Content-Type"))
	prompt := s.Models.Latest()
	assert.Equal(t, []string{"one", "two", "three\nfour"}, prompt.Texts())
	assert.Contains(t, prompt.System, "Sell bikes.")
	assert.NotContains(t, prompt.System, "pirate")
	assert.False(t, prompt.Offers("pirate"))
}

func TestALongConversationIsCutToItsEnd(t *testing.T) {
	s := startShop(t, shopkeeper)
	for _, padding := range []int{0, 800} {
		request := chatWith("shop")
		for i := range 500 {
			request.Messages = append(request.Messages, openai.UserMessage(strconv.Itoa(i)), openai.AssistantMessage("ok"+strings.Repeat("k", padding)))
		}
		request.Messages = append(request.Messages, openai.UserMessage("last"))
		_, err := s.program.openAI().Chat.Completions.New(t.Context(), request)
		require.NoError(t, err)
		texts := s.Models.Latest().Texts()
		assert.Equal(t, "499", texts[len(texts)-3])
		assert.LessOrEqual(t, len(texts), 101)
		assert.LessOrEqual(t, len(strings.Join(texts, "")), 24_000)
	}
}

func TestErrorsHaveOpenAIsShapeAndNoProvidersWords(t *testing.T) {
	s := startShop(t, func(agentstest.Prompt) agentstest.Reply { return agentstest.Reply{Err: errors.New("out of credit")} })
	hello := openai.UserMessage("hello")
	picture := openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
		openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: "data:image/png;base64,AA=="}),
	})
	for _, c := range []struct {
		who      caller
		request  openai.ChatCompletionNewParams
		status   int
		mentions string
	}{
		{caller{t, s.Gateway, "wrong"}, chatWith("shop", hello), http.StatusUnauthorized, "token"},
		{s.program, chatWith("gpt", hello), http.StatusNotFound, `"gpt"`},
		{s.program, chatWith("", hello), http.StatusUnprocessableEntity, "/v1/models"},
		{s.program, chatWith("shop"), http.StatusUnprocessableEntity, "the user's"},
		{s.program, chatWith("shop", hello, openai.AssistantMessage("Well,")), http.StatusUnprocessableEntity, "the user's"},
		{s.program, chatWith("shop", picture), http.StatusUnprocessableEntity, "image_url"},
		{s.admin, chatWith("shop", hello), http.StatusBadGateway, "(run "},
	} {
		_, err := c.who.openAI().Chat.Completions.New(t.Context(), c.request)
		refusal, ok := errors.AsType[*openai.Error](err)
		require.True(t, ok, err)
		assert.Equal(t, c.status, refusal.StatusCode)
		assert.Contains(t, refusal.Message, c.mentions)
		assert.NotEmpty(t, refusal.Type)
		assert.NotContains(t, refusal.RawJSON(), "credit")
	}
	assert.Len(t, jsonOf[api.SessionList](s.admin, "GET", "/api/v1/sessions", "").Sessions, 1, "the client must not try a failed run again")
	assert.Contains(t, s.program.do("POST", "/v1/chat/completions", `{"messages":7}`).Body, `"type":"invalid_request_error"`)

	chunks := s.program.openAI().Chat.Completions.NewStreaming(t.Context(), chatWith("shop", hello))
	assert.False(t, chunks.Next())
	require.Error(t, chunks.Err())
	assert.NotContains(t, chunks.Err().Error(), "credit")
	require.NoError(t, chunks.Close())
}

func TestAClientThatLeavesEndsItsRun(t *testing.T) {
	s := startShop(t, shopkeeper)
	ctx, leave := context.WithCancel(t.Context())
	chunks := s.program.openAI().Chat.Completions.NewStreaming(ctx, chatWith("shop", openai.UserMessage("hang"))) // returns on the first keep-alive
	s.admin.awaitRunning(1)
	leave()
	require.NoError(t, chunks.Close())
	assert.Equal(t, conversation.Cancelled, lastOf(s.Await(webtest.Answered)).Run.Status)
}

package openai_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/agents"
	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
	"switchboard/conversation"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var hello = agents.Request{System: "Be kind.", Messages: []agents.Message{{Role: agents.User, Text: "Hello"}}}

// filledIn adds the options that a test does not care about.
func filledIn(t testing.TB, baseURL string, options openai.Options) openai.Options {
	options.Name, options.BaseURL = cmp.Or(options.Name, "acme/small"), baseURL
	if options.Model == "" {
		options.Model = "small"
	}
	if options.APIKey == "" {
		options.APIKey = openaitest.Key
	}
	if options.Client == nil {
		options.Client = &http.Client{Transport: &http.Transport{}}
		t.Cleanup(options.Client.CloseIdleConnections)
	}
	return options
}

func newModel(t testing.TB, baseURL string, options openai.Options) *openai.Model {
	t.Helper()
	model, err := openai.New(filledIn(t, baseURL, options))
	require.NoError(t, err)
	return model
}

// complete asks a server that gives this reply.
func complete(t *testing.T, stream string, reply openaitest.Reply) (agents.Completion, error) {
	t.Helper()
	return ask(t, openai.Options{Stream: stream}, reply)
}

// sent is what a server receives for this request.
func sent(t *testing.T, options openai.Options, request agents.Request) openaitest.Request {
	t.Helper()
	server := openaitest.New(t, openaitest.InOrder(openaitest.Say("Hi")))
	_, err := newModel(t, server.URL, options).Complete(t.Context(), request)
	require.NoError(t, err)
	return server.Await(1)
}

func streamedOrNot(t *testing.T, test func(t *testing.T, stream string)) {
	for _, stream := range []string{"never", "always"} {
		t.Run("stream "+stream, func(t *testing.T) { test(t, stream) })
	}
}

// inMemory is a transport that answers without a network.
type inMemory func(*http.Request) (contentType string, body io.ReadCloser)

func (answer inMemory) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer func() { _ = request.Body.Close() }()
	}
	contentType, body := answer(request)
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, Body: body}, nil
}

func (answer inMemory) model(t testing.TB, options openai.Options) *openai.Model {
	options.Client = &http.Client{Transport: answer}
	return newModel(t, "http://127.0.0.1/v1", options)
}

func canned(reply openaitest.Reply) inMemory {
	return func(*http.Request) (string, io.ReadCloser) {
		return reply.Header.Get("Content-Type"), io.NopCloser(strings.NewReader(reply.Body))
	}
}

func TestACompletionHasItsTextCallsAndUsage(t *testing.T) {
	overEachAPI(t, func(t *testing.T, options openai.Options) {
		completion, err := ask(t, options, openaitest.Reply{Text: "Un segundo, señor <b>", Calls: []openaitest.Call{
			{Name: "book", Arguments: `{"day":"Monday"}`}, {Name: "book", Arguments: `{"day":"Friday"}`},
		}})

		require.NoError(t, err)
		assert.Equal(t, "Un segundo, señor <b>", completion.Text)
		assert.Equal(t, []string{`book{"day":"Monday"}`, `book{"day":"Friday"}`}, callsOf(t, completion))
		assert.Equal(t, conversation.Usage{Input: openaitest.InputTokens, Output: openaitest.OutputTokens}, completion.Usage)
	})
}

func TestAnEmptyCompletionIsLeftToTheCaller(t *testing.T) {
	overEachAPI(t, func(t *testing.T, options openai.Options) {
		completion, err := ask(t, options, openaitest.Say(" \n"))

		require.NoError(t, err)
		assert.Empty(t, completion.Text)
	})
}

func TestByDefaultOnlyAWatchedRequestIsStreamed(t *testing.T) {
	watched := hello
	watched.Preview = func(string) {}

	assert.False(t, sent(t, openai.Options{}, hello).Stream)
	assert.True(t, sent(t, openai.Options{Stream: "auto"}, watched).Stream)
	assert.True(t, sent(t, openai.Options{Stream: "always"}, hello).Stream)
	assert.False(t, sent(t, openai.Options{Stream: "never"}, watched).Stream)
}

func TestSettingsAreSentOnlyWhenSet(t *testing.T) {
	streamedOrNot(t, func(t *testing.T, stream string) {
		unset := sent(t, openai.Options{Stream: stream}, hello)
		assert.Nil(t, unset.Temperature)
		assert.Zero(t, unset.MaxTokens+unset.MaxCompletionTokens)
		assert.Empty(t, unset.ReasoningEffort)

		cold := sent(t, openai.Options{Stream: stream, Temperature: new(0.0), MaxOutputTokens: 50}, hello)
		assert.Equal(t, new(0.0), cold.Temperature)
		assert.Equal(t, 50, cold.MaxTokens)

		warm := sent(t, openai.Options{
			Stream: stream, Temperature: new(0.7), ReasoningEffort: "low", MaxOutputTokens: 60, MaxTokensField: "max_completion_tokens",
		}, hello)
		assert.Equal(t, new(0.7), warm.Temperature)
		assert.Equal(t, "low", warm.ReasoningEffort)
		assert.Equal(t, 60, warm.MaxCompletionTokens)
	})
}

func TestSettingsThatCanNeverWorkAreRefusedAtOnce(t *testing.T) {
	const base = "https://models.example.com/v1"
	for advice, options := range map[string]openai.Options{
		"http or https URL":           {Model: "m", BaseURL: "user:hunter2@models.example.com/v1"},
		"no ? or #":                   {Model: "m", BaseURL: base + "?key=hunter2"},
		"line break":                  {Model: "m", BaseURL: base, APIKey: "hunter2\n"},
		"has no name":                 {BaseURL: base},
		"auto, always or never":       {Model: "m", BaseURL: base, Stream: "yes"},
		"chat or responses":           {Model: "m", BaseURL: base, API: "assistants"},
		"remove the setting":          {Model: "o3", BaseURL: base, API: "responses", Temperature: new(0.0)},
		"max_tokens_field must be":    {Model: "m", BaseURL: base, MaxTokensField: "limit"},
		"to max_completion_tokens":    {Model: "o3-mini", BaseURL: base, MaxOutputTokens: 5},
		"that temperature":            {Model: "gpt-5", BaseURL: base, Temperature: new(0.0)},
		"temperature: remove":         {Model: "gpt-6-sol", BaseURL: base, Temperature: new(1.0)},
		"effort is not supported by ": {Model: "gpt-6-astra", BaseURL: base, ReasoningEffort: "none"},
	} {
		_, err := openai.New(options)

		require.ErrorContains(t, err, advice)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAModelThatTakesNoToolsSaysSoWithoutACall(t *testing.T) {
	server := openaitest.New(t, openaitest.InOrder())
	request := hello
	request.Tools = []agents.Tool{{Name: "look"}}

	_, err := newModel(t, server.URL, openai.Options{Model: "gpt-6-sol"}).Complete(t.Context(), request)

	assert.False(t, failureOf(t, err).Temporary)
	assert.ErrorContains(t, err, "api to responses")
}

func TestWhateverAModelWroteIsReplayedInAFormThatServersTake(t *testing.T) {
	long := strings.Repeat("x", 70)
	request := sent(t, openai.Options{}, agents.Request{
		Tools: []agents.Tool{{Name: "none"}, {Name: "bare", Parameters: json.RawMessage(`{"type":"object"}`)}},
		Messages: []agents.Message{
			{Role: agents.User, Text: "Book it", Passages: []agents.Passage{{Source: "hours.md", Text: "Open daily"}}},
			{Role: agents.Assistant, Calls: []agents.Call{
				{ID: long, Name: "multi_tool_use.parallel", Arguments: `{"day":`}, {ID: "b", Name: long, Arguments: `{"day":1}`},
			}},
			{Role: agents.ToolResult, CallID: "b", Text: "second"},
			{Role: agents.ToolResult, CallID: long},
			{Role: agents.Assistant, Calls: []agents.Call{{ID: "c", Arguments: "null"}}},
			{Role: agents.ToolResult, CallID: "c", Text: "no such tool"},
		},
	})

	assert.Contains(t, request.LastUser(), "Open daily")
	calls := request.Messages[1].ToolCalls
	assert.Equal(t, openaitest.Call{Name: "multi_tool_use_parallel", Arguments: "{}"}, calls[0].Call)
	assert.JSONEq(t, `{"day":1}`, calls[1].Arguments)
	assert.Equal(t, calls[1].ID, request.Messages[2].ToolCallID)
}

func TestCallsShareOneConnection(t *testing.T) {
	overEachAPI(t, func(t *testing.T, options openai.Options) {
		replies := []openaitest.Reply{openaitest.Say("One"), openaitest.Fail(500, "", "Oops"), {Text: "Tw", Finish: "length"}, openaitest.Say("Three")}
		server := openaitest.New(t, openaitest.InOrder(replies...))
		model := newModel(t, server.URL, options)

		for range replies {
			_, _ = model.Complete(t.Context(), hello)
		}

		assert.Len(t, server.Requests(), len(replies))
		assert.Equal(t, 1, server.Connections())
	})
}

func TestCancellingHangsUpAndIsNoModelFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := openaitest.New(t, func(openaitest.Request) openaitest.Reply {
		cancel()
		return openaitest.Say("Too late").After(make(chan struct{}))
	})

	_, err := newModel(t, server.URL, openai.Options{}).Complete(ctx, hello)

	assert.Equal(t, context.Canceled, err)
	<-server.Await(1).Gone
}

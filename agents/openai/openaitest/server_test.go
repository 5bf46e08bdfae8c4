package openaitest_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/openai/openaitest"
)

const (
	user      = `{"role":"user","content":"Hi"}`
	assistant = `{"role":"assistant","content":"Hello"}`
	call      = `{"role":"assistant","tool_calls":[{"id":"abcdefghi","type":"function","function":{"name":"look","arguments":"{}"}}]}`
	result    = `{"role":"tool","tool_call_id":"abcdefghi","content":"ok"}`
	tool      = `{"type":"function","function":{"name":"look","parameters":{"type":"object","properties":{}}}}`
)

// watched is a test whose failures are collected.
type watched struct {
	testing.TB
	failures chan string
}

func (w watched) Errorf(format string, args ...any) { w.failures <- fmt.Sprintf(format, args...) }

func prompt(tools string, messages ...string) string {
	return `{"model":"m","tools":[` + tools + `],"messages":[` + strings.Join(messages, ",") + `]}`
}

func post(t *testing.T, server *openaitest.Server, key, body string) (status int, text string) {
	t.Helper()
	return postTo(t, server.URL+"/chat/completions", key, body)
}

func postTo(t *testing.T, url, key, body string) (status int, text string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	raw, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(raw)
}

func TestWhatARealServerRefusesFailsTheTest(t *testing.T) {
	for fault, body := range map[string]string{
		"unknown field":           `{"model":"m","parallel_tool_calls":true}`,
		"no model":                `{"messages":[` + user + `]}`,
		"malformed or repeated":   prompt(strings.Replace(tool, "look", "look up", 1), user),
		"schema with properties":  prompt(strings.Replace(tool, `,"properties":{}`, "", 1), user),
		`"user" may not follow`:   prompt("", user, user),
		"the last message":        prompt("", user, assistant),
		"has no content":          prompt("", `{"role":"user","content":" "}`),
		"has no result":           prompt("", user, call, user),
		"answers no open call":    prompt("", user, assistant, result),
		"is repeated":             prompt("", user, call, result, call, result),
		"are no JSON object":      prompt("", user, strings.Replace(call, `"{}"`, `"{"`, 1), result),
		"beyond the script's 0 r": prompt(tool, user),
	} {
		t.Run(fault, func(t *testing.T) {
			test := watched{t, make(chan string, 1)}

			status, _ := post(t, openaitest.New(test, openaitest.InOrder()), openaitest.Key, body)

			require.Equal(t, http.StatusBadRequest, status)
			assert.Contains(t, <-test.failures, fault)
		})
	}
}

func TestEachProviderAndAPIRefusesWhatTheRealOneDoes(t *testing.T) {
	const chat = "/chat/completions"
	thinking := func(field string) string { return prompt("", user, `{`+field+`,`+call[1:], result) }
	input := func(items string) string { return `{"model":"m","store":false,"input":[` + user + items + `]}` }
	for _, c := range []struct{ preset, path, body, fault string }{
		{"deepseek", chat, prompt("", user, assistant, user), "reasoning_content is missing"},
		{"deepseek", chat, thinking(`"reasoning_content":"hmm"`), "not this model's own"},
		{"gemini", chat, prompt("", user, call, result), "extra_content is missing"},
		{"groq", chat, thinking(`"reasoning":"hmm"`), "refuses reasoning"},
		{"mistral", chat, thinking(`"reasoning_content":" "`), "refuses reasoning_content"},
		{"mistral", chat, `{"max_completion_tokens":5,` + prompt("", user)[1:], "refuses max_completion_tokens"},
		{"openrouter", chat, thinking(`"reasoning_details":[{"text":"hm"}]`), "not whole"},
		{"", chat, prompt("", `{"role":"user","content":[{"type":"image_url","image_url":{"url":"/a.png"}}]}`), "no data URL"},
		{"", "/responses", `{"model":"m","input":[` + user + `]}`, "store is not false"},
		{"", "/responses", input(`,{"type":"function_call","id":"fc_1"}`), "go back together"},
		{"", "/responses", input(`,{"type":"reasoning","id":"rs_1","summary":[]}`), "not whole"},
		{"", "/embeddings", `{"model":"m","input":["a",""]}`, "input 1 is empty"},
		{"", "/audio/transcriptions", `{}`, "file"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			test := watched{t, make(chan string, 1)}

			status, _ := postTo(t, openaitest.Play(test, c.preset, openaitest.InOrder()).URL+c.path, openaitest.Key, c.body)

			require.Equal(t, http.StatusBadRequest, status)
			assert.Contains(t, <-test.failures, c.fault)
		})
	}
}

func TestAWrongKeyIsRefusedAndNotRecorded(t *testing.T) {
	server := openaitest.New(t, openaitest.InOrder())

	status, _ := post(t, server, "sk-wrong", prompt("", user))

	assert.Equal(t, http.StatusUnauthorized, status)
	assert.Empty(t, server.Requests())
}

func TestAHeldReplyIsSentOnceReleased(t *testing.T) {
	release := make(chan struct{})
	server := openaitest.New(t, openaitest.InOrder(openaitest.Say("At last").After(release)))
	go func() {
		defer close(release)
		request := server.Await(1)
		assert.Equal(t, "Be kind", request.System())
		assert.Equal(t, "Hi", request.LastUser())
		assert.True(t, request.Offers("look"))
	}()

	_, text := post(t, server, openaitest.Key, prompt(tool, `{"role":"system","content":"Be kind"}`, user, call, result))

	assert.Contains(t, text, "At last")
}

package openai_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
)

const (
	final     = false
	temporary = true
)

func failureOf(t *testing.T, err error) *agents.ModelError {
	t.Helper()
	var failure *agents.ModelError
	require.ErrorAs(t, err, &failure)
	return failure
}

type failureCase struct {
	reply     openaitest.Reply
	temporary bool
	says      string
}

func (c failureCase) check(t *testing.T, stream string) {
	c.checkWith(t, openai.Options{Stream: stream})
}

func (c failureCase) checkWith(t *testing.T, options openai.Options) {
	t.Run(c.says, func(t *testing.T) {
		completion, err := ask(t, options, c.reply)

		assert.Equal(t, c.temporary, failureOf(t, err).Temporary)
		assert.ErrorContains(t, err, c.says)
		assert.Empty(t, completion.Text)
		assert.Empty(t, completion.Calls)
	})
}

func TestFailuresSayWhyAndWhetherToTryAgain(t *testing.T) {
	fail, calls := openaitest.Fail, []openaitest.Call{{Name: "book"}}
	raw := func(status int, body string) openaitest.Reply { return openaitest.Reply{Status: status, Body: body} }
	streamedOrNot(t, func(t *testing.T, stream string) {
		for _, c := range []failureCase{
			{fail(404, "model_not_found", "No such model"), final, "HTTP 404 Not Found (model_not_found): No such model"},
			{fail(408, "", "Slow"), temporary, "Request Timeout: Slow"},
			{fail(429, "rate_limit_exceeded", "Wait"), temporary, "rate_limit_exceeded"},
			{fail(429, "insufficient_quota", "Pay").WithHeader("Retry-After", "1"), final, "insufficient_quota"},
			{fail(429, "project_spend_limit_exceeded", "Pay"), final, "project_spend_limit_exceeded"},
			{fail(413, "rate_limit_exceeded", "Too large"), final, "Too large"},
			{fail(402, "", "No balance"), final, "No balance"},
			{fail(402, "", "In flight").WithHeader("Retry-After", "1"), temporary, "In flight"},
			{fail(400, "tool_use_failed", "Bad call"), temporary, "Bad call"},
			{fail(400, "context_length_exceeded", "Long"), final, "too long for the model's context"},
			{fail(500, "", "The request Exceeds the available context size"), final, "window_chars"},
			{raw(529, ""), temporary, "HTTP 529"},
			{raw(502, "<html>\n<h1>Down</h1>"), temporary, "Bad Gateway: <html> <h1>Down</h1>"},
			{raw(429, `[{"error":{"code":429,"message":"Over quota","status":"RESOURCE_EXHAUSTED"}}]`), temporary, "Requests: Over quota"},
			{raw(422, `{"message":{"detail":"extra"},"type":"invalid"}`), final, `(invalid): {"detail":"extra"}`},
			{raw(404, `{"error":"pull it first"}`), final, "Found: pull it first"},
			{raw(200, `{"error":{"code":502,"message":"Upstream"}}`), temporary, "an error under HTTP 200 OK (502): Upstream"},
			{raw(200, `{"error":{"code":403,"message":"Flagged"}}`), final, "Flagged"},
			{raw(200, `{"object":"error","message":"Bare"}`), temporary, "Bare"},
			{raw(200, `{"choices":[{"message":{"content":"Half"},"error":{"message":"Lost"}}]}`), temporary, "OK: Lost"},
			{fail(200, "invalid_request_error", "Wrong"), final, "Wrong"},
			{fail(200, "insufficient_quota", "Spent"), final, "Spent"},
			{raw(200, "<html>").WithHeader("Content-Type", "text/html"), temporary, "(text/html) is no chat completion"},
			{openaitest.Reply{Text: "Half", Calls: calls, Finish: "length"}, final, "max_output_tokens"},
			{openaitest.Reply{Text: "Half", Calls: calls, Finish: "content_filter"}, final, "content_filter"},
			{openaitest.Reply{Text: "Half", Calls: calls, Finish: "error"}, temporary, "finish reason error"},
			{openaitest.Reply{Text: "A long answer that is cut", Cut: true}, temporary, "unexpected EOF"},
		} {
			c.check(t, stream)
		}
	})
}

func TestABrokenStreamIsNeverAnAnswer(t *testing.T) {
	half := text("Half")
	for _, c := range []failureCase{
		{openaitest.Events(half), temporary, "ended before"},
		{openaitest.Events(half, "[DONE]"), temporary, "was finished"},
		{openaitest.Events(half, `{"choi`, stop), temporary, "no chat completion"},
		{openaitest.Events(half, `{"error":{"message":"Alone"}}`), temporary, "Alone"},
		{openaitest.Events(half, stop, `{"error":"Late"}`), temporary, "Late"},
		{openaitest.Events(half, `{"id":"x","error":{"code":402,"message":"Credit"},"choices":[{"finish_reason":"error"}]}`), final, "Credit"},
		{rawStream(": hi\n\nevent: error\ndata: " + `{"error":{"message":"After a comment"}}`), temporary, "After a comment"},
	} {
		c.check(t, "always")
	}
}

func TestTheWaitThatAProviderAsksForIsPassedOn(t *testing.T) {
	busy, noon := openaitest.Fail(429, "", "Busy"), "Fri, 01 Jan 2021 12:00:00 GMT"
	for _, c := range []struct {
		reply openaitest.Reply
		want  time.Duration
	}{
		{busy, 0},
		{busy.WithHeader("Retry-After", "7"), 7 * time.Second},
		{busy.WithHeader("Retry-After", "2").WithHeader("retry-after-ms", "1500"), 1500 * time.Millisecond},
		{busy.WithHeader("Retry-After", noon).WithHeader("Date", "Fri, 01 Jan 2021 11:59:00 GMT"), time.Minute},
		{busy.WithHeader("Retry-After", noon), 0},
		{busy.WithHeader("Retry-After", "-3"), 0},
		{busy.WithHeader("Retry-After", "soon"), 0},
		{openaitest.Reply{Status: 429, Body: `[{"error":{"details":[{},{"retryDelay":"34s"}]}}]`}, 34 * time.Second},
	} {
		_, err := complete(t, "never", c.reply)

		assert.Equal(t, c.want, failureOf(t, err).RetryAfter, "%v", c.reply.Header)
	}
}

// endless is a server that sends start and then only keep-alives, and a signal that its body was closed.
func endless(start string) (inMemory, <-chan struct{}) {
	closed := make(chan struct{})
	return func(request *http.Request) (string, io.ReadCloser) {
		body, writer := io.Pipe()
		context.AfterFunc(request.Context(), func() { writer.CloseWithError(request.Context().Err()) })
		go func() {
			defer close(closed)
			for _, err := io.WriteString(writer, start); err == nil; _, err = io.WriteString(writer, ": keep-alive\n\n") {
				<-time.After(time.Second)
			}
		}()
		return "text/event-stream", body
	}, closed
}

func TestKeepAlivesDoNotStretchTheTimeout(t *testing.T) {
	streamedOrNot(t, func(t *testing.T, stream string) {
		synctest.Test(t, func(t *testing.T) {
			server, closed := endless("data: " + text("Half") + "\n\n")

			_, err := server.model(t, openai.Options{Stream: stream, Timeout: time.Minute}).Complete(t.Context(), hello)

			assert.True(t, failureOf(t, err).Temporary)
			assert.ErrorContains(t, err, "timeout of 1m0s")
			<-closed
		})
	})
}

func TestAStreamThatStaysOpenAfterItsEndDoesNotHoldUpTheAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, closed := endless(openaitest.Events(text("Hi"), stop, "[DONE]").Body)
		start := time.Now()

		completion, err := server.model(t, openai.Options{Stream: "always"}).Complete(t.Context(), hello)

		require.NoError(t, err)
		assert.Equal(t, "Hi", completion.Text)
		assert.Less(t, time.Since(start), time.Second, "on the fake clock")
		<-closed
	})
}

func TestErrorsAreOneShortLineWithNoPartOfTheKey(t *testing.T) {
	const key = openaitest.Key
	for _, echo := range []string{key, key[:20], key[:12] + "****" + key[24:], "****" + key[24:], key[:12] + "…", "sk-..." + key[24:]} {
		_, err := complete(t, "never", openaitest.Fail(403, "", "Wait... the key "+echo+" is\n\x1b bad."+strings.Repeat(" no", 9000)))

		assert.ErrorContains(t, err, "Wait... the key [secret] is bad.")
		assert.Less(t, len(err.Error()), 600)
		assert.NoError(t, errors.Unwrap(failureOf(t, err).Err))
	}
}

func TestAWrongKeyIsFinalAndNotEchoed(t *testing.T) {
	server := openaitest.New(t, openaitest.InOrder())

	_, err := newModel(t, server.URL, openai.Options{APIKey: "sk-proj-0123456789wxyz"}).Complete(t.Context(), hello)

	assert.False(t, failureOf(t, err).Temporary)
	host := strings.Split(server.URL, "/")[2]
	assert.EqualError(t, err, host+": HTTP 401 Unauthorized (invalid_api_key): Incorrect API key provided: [secret].")
}

func TestCredentialsInTheURLReachNoError(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		http.Error(w, user+" "+password+" "+r.Header.Get("Authorization"), http.StatusForbidden)
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	model, err := openai.New(openai.Options{Name: "acme/small", Model: "small", BaseURL: "http://operator:hunter%402@" + host})
	require.NoError(t, err)

	_, err = model.Complete(t.Context(), hello)
	assert.EqualError(t, err, host+": HTTP 403 Forbidden: [secret] [secret] Basic [secret]")

	server.Close()
	_, err = model.Complete(t.Context(), hello)
	assert.True(t, failureOf(t, err).Temporary)
	assert.ErrorContains(t, err, host+": sending the request")
	assert.NotRegexp(t, "operator|hunter", err.Error())
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := openaitest.New(t, openaitest.InOrder())
	moved := openaitest.Reply{Status: http.StatusTemporaryRedirect}.WithHeader("Location", elsewhere.URL+"/chat/completions")

	failureCase{moved, final, "redirects are not followed"}.check(t, "never")

	assert.Zero(t, elsewhere.Connections())
}

func TestAnUntrustedCertificateIsFinal(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()

	_, err := newModel(t, server.URL, openai.Options{}).Complete(t.Context(), hello)

	assert.False(t, failureOf(t, err).Temporary)
	assert.ErrorContains(t, err, "certificate")
}

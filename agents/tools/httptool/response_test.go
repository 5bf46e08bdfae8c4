package httptool_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/tools"
	"switchboard/agents/tools/httptool"
	"switchboard/conversation"
)

var (
	reads  = httptool.Options{Method: "GET", Policy: tools.Policy{Risk: agents.Read}}
	writes = httptool.Options{Method: "POST", Policy: tools.Policy{Risk: agents.Write}}
)

func run(t *testing.T, options httptool.Options, handler http.HandlerFunc) (agents.Result, error) {
	t.Helper()
	return action(t, serve(t, handler), options).Run(t.Context(), invoke(`{}`))
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestOnlyAWriteThatMayHaveHappenedIsAnError(t *testing.T) {
	hang := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	for want, c := range map[string]struct {
		handler http.HandlerFunc
		unknown bool
		timeout time.Duration
	}{
		"HTTP 409 Conflict\nfull":  {handler: answer(409, "full")},
		"HTTP 502 Bad Gateway\nup": {handler: answer(502, "up"), unknown: true},
		"did not answer":           {handler: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, unknown: true},
		"timed out after 500ms":    {handler: hang, unknown: true, timeout: 500 * time.Millisecond},
	} {
		for _, options := range []httptool.Options{reads, writes} {
			options.Timeout = c.timeout
			result, err := run(t, options, c.handler)
			if c.unknown && options.Risk == agents.Write {
				assert.ErrorContains(t, err, want)
				continue
			}
			assert.NoError(t, err, want)
			assert.True(t, result.Failed, want)
			assert.Contains(t, result.Text+result.Cause, want)
			assert.Equal(t, c.unknown, !strings.Contains(result.Text, want), "the model reads only what it can act on: %s", result.Text)
		}
	}
}

func TestAServerThatIsDownIsAKnownFailureThatShowsNoURL(t *testing.T) {
	server, options := serve(t, nil), writes
	options.URL = "/hooks/private"
	server.Close()

	result, err := action(t, server, options).Run(t.Context(), invoke(`{}`))

	require.NoError(t, err)
	assert.True(t, result.Failed)
	assert.Contains(t, result.Text, "nothing was done")
	assert.NotContains(t, result.Text, "127.0.0.1")
	assert.Contains(t, result.Cause, "127.0.0.1")
	assert.NotContains(t, result.Text+result.Cause, "private")
}

func TestASideEffectIsNotSentAgainWhenItsConnectionBreaks(t *testing.T) {
	for _, options := range []httptool.Options{{Method: "GET"}, {Method: "POST"}, {Method: "DELETE"}} {
		var requests atomic.Int32
		tool := action(t, serve(t, func(http.ResponseWriter, *http.Request) {
			if requests.Add(1) == 2 { // the first leaves a connection that could be reused
				panic(http.ErrAbortHandler)
			}
		}), options)
		_, err := tool.Run(t.Context(), invoke(`{}`))
		require.NoError(t, err)

		_, err = tool.Run(t.Context(), invoke(`{}`))

		assert.Error(t, err, options.Method)
		assert.EqualValues(t, 2, requests.Load(), options.Method)
	}
}

func TestOnlyAReadFollowsARedirectAndOnlyOnItsHost(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("another host was called") })
	redirect := func(status int, to string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/moved" {
				fmt.Fprint(w, "arrived")
				return
			}
			http.Redirect(w, r, to, status)
		}
	}
	result, _ := run(t, reads, redirect(302, "/moved"))
	assert.Equal(t, agents.Result{Text: "arrived"}, result)

	refused := tools.Failure("HTTP 307 Temporary Redirect\nThe redirect was not followed.")
	for to, options := range map[string]httptool.Options{elsewhere.URL: reads, "/loop": reads, "/moved": writes} {
		result, err := run(t, options, redirect(307, to))
		assert.NoError(t, err)
		assert.Equal(t, refused, result, to)
	}
	_, err := run(t, writes, redirect(303, "/moved"))
	assert.ErrorContains(t, err, "not followed")
}

func TestAFileResponseBecomesAnAttachment(t *testing.T) {
	const pdf, docx = "%PDF-1.4 x", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	for _, c := range []struct{ mime, disposition, wantName, wantMIME string }{
		{"application/pdf", "", "tool.pdf", "application/pdf"},
		{"application/octet-stream", "", "tool.pdf", "application/pdf"},
		{"image/jpeg", "inline", "tool.jpg", "image/jpeg"},
		{docx, `inline; filename*=UTF-8''a%C3%B1o.docx`, "año.docx", docx},
		{"text/csv; charset=utf-8", `attachment; filename="../../a.csv"`, "a.csv", "text/csv"},
	} {
		result, err := run(t, reads, answer(200, pdf, "Content-Type", c.mime, "Content-Disposition", c.disposition))

		require.NoError(t, err)
		assert.Equal(t, agents.Result{
			Files: []agents.Attachment{{Name: c.wantName, MIME: c.wantMIME, Data: []byte(pdf)}},
		}, result)
	}
}

func TestAResponsePastItsCapIsLeftOutButAWriteStillSucceeded(t *testing.T) {
	for _, handler := range []http.HandlerFunc{
		answer(200, strings.Repeat("x", 1001)),
		answer(200, strings.Repeat("x", conversation.MaxFileSize+1), "Content-Type", "application/pdf"),
	} {
		for _, options := range []httptool.Options{reads, writes} {
			result, err := run(t, options, handler)

			require.NoError(t, err)
			assert.Equal(t, options.Risk == agents.Read, result.Failed)
			assert.Contains(t, result.Text, "over the limit")
			assert.Empty(t, result.Files)
		}
	}
}

func TestEchoedSecretsReachNoResultErrorOrFile(t *testing.T) {
	options := writes
	options.URL, options.Headers = "/?key=in-query", tools.Values{"Authorization": "Bearer in-header"}
	for _, c := range []struct {
		status      int
		disposition string
	}{{200, ""}, {200, "attachment; filename=in-header.txt"}, {401, ""}, {500, ""}} {
		result, err := run(t, options, func(w http.ResponseWriter, r *http.Request) {
			answer(c.status, "echo "+r.RequestURI+" "+r.Header.Get("Authorization"), "Content-Disposition", c.disposition)(w, r)
		})

		all := fmt.Sprintf("%s %v %s", result.Text, err, result.Files)
		assert.Contains(t, all, "echo /?key=")
		assert.NotRegexp(t, "in-query|in-header", all)
	}
}

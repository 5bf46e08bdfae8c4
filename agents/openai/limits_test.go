package openai_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
)

// repeating is a body that never ends, and counts what was read of it.
type repeating struct {
	piece string
	read  int
}

func (r *repeating) Read(p []byte) (int, error) {
	n := copy(p, r.piece[r.read%len(r.piece):])
	r.read += n
	return n, nil
}

func TestAnEndlessAnswerIsRefusedAtItsLimit(t *testing.T) {
	event := func(data string) string { return "data: " + data + "\n\n" }
	long := strings.Repeat("x", 60_000)
	for _, c := range []struct {
		says, api, stream, piece string
		within                   int
	}{
		{"larger than 16 MiB", "chat", "never", long, 17 << 20},
		{"larger than 16 MiB", "responses", "always", ": " + long + "\n", 17 << 20},
		{"longer than 4 MiB", "chat", "always", long, 5 << 20},
		{"128 tool calls", "chat", "always", event(delta(`{"tool_calls":[{"function":{"name":"look","arguments":"{}"}}]}`)), 1 << 20},
		{"1024 items", "responses", "always", event(`{"type":"response.output_item.done","item":{}}`), 1 << 20},
		{"pieces of reasoning", "chat", "always", event(delta(`{"reasoning_details":[` + strings.Repeat("{},", 999) + `{}]}`)), 1 << 20},
	} {
		body := &repeating{piece: c.piece}
		server := inMemory(func(*http.Request) (string, io.ReadCloser) { return "text/event-stream", io.NopCloser(body) })

		_, err := server.model(t, openai.Options{API: c.api, Stream: c.stream}).Complete(t.Context(), hello)

		assert.False(t, failureOf(t, err).Temporary, c.says)
		assert.ErrorContains(t, err, c.says)
		assert.Less(t, body.read, c.within, c.says)
	}
}

func TestAnAnswerThatIsAnnouncedAsTooLargeIsNotWaitedFor(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Length", "1000000000")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()

	_, err := newModel(t, server.URL, openai.Options{}).Complete(t.Context(), hello)

	assert.ErrorContains(t, err, "larger than 16 MiB")
}

func TestListsOfEmptyObjectsDoNotMultiplyInMemory(t *testing.T) {
	many := "[" + strings.Repeat("{},", 200_000) + "{}]"
	for _, c := range []struct{ api, body, says string }{
		{"chat", `{"choices":` + many + `,"error":"Odd"}`, "Odd"},
		{"chat", whole(`{"tool_calls":` + many + `}`).Body, "1024 items"},
		{"chat", whole(`{"content":` + many + `}`).Body, "1024 items"},
		{"chat", whole(`{"reasoning_details":` + many + `}`).Body, "1024 items"},
		{"responses", `{"output":` + many + `}`, "1024 items"},
	} {
		model := canned(openaitest.Reply{Body: c.body}).model(t, openai.Options{API: c.api})
		var before, after runtime.MemStats

		runtime.ReadMemStats(&before)
		_, err := model.Complete(t.Context(), hello)
		runtime.ReadMemStats(&after)

		require.ErrorContains(t, err, c.says)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10*len(c.body)), c.body[:40])
	}
}

func TestCommasInATextAreNoItems(t *testing.T) {
	commas := strings.Repeat("a,", 5000)

	completion, err := ask(t, openai.Options{API: "responses"}, openaitest.Say(commas))

	require.NoError(t, err)
	assert.Equal(t, commas, completion.Text)
}

func TestDeepNestingIsRefused(t *testing.T) {
	deep := strings.Repeat("[", 1<<20)
	for _, api := range []string{"chat", "responses"} {
		_, err := canned(rawStream(`data: {"x":`+deep)).model(t, openai.Options{API: api, Stream: "always"}).Complete(t.Context(), hello)

		assert.ErrorContains(t, err, "exceeded max depth")
	}
}

func TestUsageThatCannotBeTrueDoesNotRefillABudget(t *testing.T) {
	completion, err := complete(t, "never", openaitest.Reply{Body: `{"usage":{"prompt_tokens":-5,"completion_tokens":9223372036854775807}}`})

	require.NoError(t, err)
	assert.Zero(t, completion.Usage.Input)
	assert.Equal(t, int64(100_000_000), completion.Usage.Output)
}

package api_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/agentstest"
	"switchboard/conversation"
	"switchboard/web/api"
)

// runEvents reads a streamed run.
type runEvents struct {
	t     *testing.T
	lines *bufio.Scanner
}

func streamRun(t *testing.T, c caller, body string) (_ runEvents, leave func()) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.g.URL+runsOf("shop")+"/stream", strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // leave closes it
	require.NoError(t, err)
	assert.Equal(t, "text/event-stream", response.Header.Get("Content-Type"))
	return runEvents{t, bufio.NewScanner(response.Body)}, func() { _ = response.Body.Close() }
}

// nextEvent is the next event's data. It must have the name.
func nextEvent[T any](e runEvents, name string) (data T) {
	e.t.Helper()
	var event [3]string
	for i := range event {
		require.True(e.t, e.lines.Scan())
		event[i] = e.lines.Text()
	}
	require.Equal(e.t, "event: "+name, event[0], event[1])
	require.NoError(e.t, json.Unmarshal([]byte(strings.TrimPrefix(event[1], "data: ")), &data))
	return data
}

func TestAStreamHasTheRunIDThenStepsAndTextThenTheResult(t *testing.T) {
	goOn := make(chan struct{})
	defer close(goOn)
	s := startShop(t, func(p agentstest.Prompt) agentstest.Reply {
		if p.Agent == "sales" {
			p.Preview("One moment")
			<-goOn
			return agentstest.Transfer("admin")
		}
		<-goOn
		p.Preview("It is ")
		<-goOn
		return agentstest.Say("It is paid.\n")
	})
	events, leave := streamRun(t, s.program, `{"message":"my invoice"}`)
	defer leave()
	began := nextEvent[api.Run](events, "run")
	assert.Equal(t, "One moment", nextEvent[api.TextDelta](events, "text").Delta)
	goOn <- struct{}{}
	nextEvent[struct{}](events, "withdrawn")
	assert.Equal(t, "admin", nextEvent[conversation.Step](events, "step").Subject)
	goOn <- struct{}{}
	assert.Equal(t, "It is", nextEvent[api.TextDelta](events, "text").Delta)
	goOn <- struct{}{}
	assert.Equal(t, " paid.", nextEvent[api.TextDelta](events, "text").Delta)
	assert.Equal(t, s.program.awaitRun("shop", began.RunID, conversation.Completed), nextEvent[api.Run](events, "result"))
	assert.False(t, events.lines.Scan())
}

func TestARunOutlivesItsReaderAndADraftThatIsNotTheAnswerIsWithdrawn(t *testing.T) {
	s := startShop(t, shopkeeper)
	events, leave := streamRun(t, s.program, `{"message":"hang"}`)
	abandoned := nextEvent[api.Run](events, "run")
	leave()

	events, leave = streamRun(t, s.program, `{"message":"hang"}`)
	defer leave()
	watched := nextEvent[api.Run](events, "run")
	assert.Equal(t, "Let me see", nextEvent[api.TextDelta](events, "text").Delta)
	s.admin.awaitRunning(2)
	for _, run := range []api.Run{abandoned, watched} {
		s.program.must("POST", runsOf("shop")+"/"+run.RunID+"/cancel", "")
	}
	nextEvent[struct{}](events, "withdrawn")
	text := nextEvent[api.TextDelta](events, "text").Delta
	result := nextEvent[api.Run](events, "result")
	assert.Equal(t, conversation.Cancelled, result.Status)
	assert.Equal(t, result.Content, text)
}

// stalled is a reader who takes nothing until it is released.
type stalled struct {
	*httptest.ResponseRecorder
	released chan struct{}
}

func (s stalled) Write(data []byte) (int, error) {
	<-s.released
	return s.ResponseRecorder.Write(data)
}

func TestAReaderWhoTakesNothingDoesNotHoldUpTheRun(t *testing.T) {
	s := startShop(t, func(p agentstest.Prompt) agentstest.Reply {
		for i := range 5000 {
			p.Preview(strings.Repeat("x", i))
		}
		return shopkeeper(p)
	})
	r := httptest.NewRequest(http.MethodPost, runsOf("shop")+"/stream", strings.NewReader(`{"message":"my invoice"}`))
	r.Header.Set("Authorization", "Bearer "+s.program.token)
	w, served := stalled{httptest.NewRecorder(), make(chan struct{})}, make(chan struct{})
	go func() {
		defer close(served)
		s.Handler.ServeHTTP(w, r)
	}()
	s.Await(func(t api.Transcript) bool { return t.LastText == "admin here" })
	close(w.released)
	<-served
	assert.Contains(t, w.Body.String(), "event: text\ndata: {\"delta\":\"admin here\"}\n\nevent: result\n")
}

package agents_test

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/agents/openai"
	"switchboard/conversation"
)

// wiretap is a provider that keeps the body of the last request.
type wiretap struct{ body []byte }

func (w *wiretap) RoundTrip(request *http.Request) (_ *http.Response, err error) {
	w.body, err = io.ReadAll(request.Body)
	const answer = `{"choices":[{"message":{"role":"assistant","content":"Certainly."},"finish_reason":"stop"}]}`
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(answer))}, err
}

func TestTheBytesSentStayTheSameUnlessTheAgentDayWindowOrSummaryChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tap := &wiretap{}
		model, err := openai.New(openai.Options{Name: "tap/model", Model: "model", BaseURL: "http://127.0.0.1/v1", Client: &http.Client{Transport: tap}})
		require.NoError(t, err)
		spec := equipped(fake.New(t, fake.ByTopic), fake.NewTool("look", agents.Read))
		for _, member := range spec.Members {
			member.Model = model
			member.Knowledge = shelf(func(query string) ([]agents.Passage, error) { return []agents.Passage{{Text: query}}, nil })
		}
		turn := agents.Turn{Desk: &fake.Desk{}}
		changes := map[int]func(){
			5:  func() { turn.Handling = "admin" },
			10: func() { <-time.After(24 * time.Hour) },
			15: func() { turn.Lines = agents.Trim(turn.Lines, 1000) },
			20: func() { turn.Summary = "They want a bike." },
		}
		var prefix []byte
		for n := range 25 {
			if changes[n] != nil {
				changes[n]()
			}
			message := "message " + strconv.Itoa(n)
			turn.Lines = append(turn.Lines, customer(message))
			turn.Lines = append(turn.Lines, conversation.Line{Role: conversation.Agent, Text: draft(spec, turn).Text})

			assert.Equal(t, changes[n] == nil, bytes.HasPrefix(tap.body, prefix), message)
			prefix = tap.body[:bytes.Index(tap.body, []byte(message))+len(message)]
			<-time.After(7 * time.Minute)
		}
	})
}

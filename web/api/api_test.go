package api_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/agents/agentstest"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var bearer = []string{"Authorization", "Bearer " + webtest.Token}

func ask(g *webtest.Gateway, text string) api.Transcript {
	g.Platform.Say("7", "", text)
	return g.Await(webtest.Answered)
}

type route struct{ method, path string }

// routes lists the operations of the OpenAPI document, for one session.
func routes(t *testing.T, g *webtest.Gateway, id string) (all []route) {
	var document struct {
		Paths map[string]map[string]json.RawMessage
	}
	require.NoError(t, json.Unmarshal([]byte(g.Do("GET", "/api/openapi.json", "", bearer...).Body), &document))
	for path, operations := range document.Paths {
		for method := range operations {
			all = append(all, route{strings.ToUpper(method), strings.ReplaceAll(path, "{id}", id)})
		}
	}
	require.GreaterOrEqual(t, len(all), 4)
	return all
}

func assertProblem(t *testing.T, response webtest.Response, status int, mentions string) {
	t.Helper()
	assert.Equal(t, status, response.Status, response.Body)
	assert.Equal(t, "application/problem+json", response.Header.Get("Content-Type"))
	assert.Contains(t, response.Body, mentions)
}

func TestEveryRouteRefusesStrangersAndChangesNothing(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	before := ask(g, "my invoice")
	for _, r := range append(routes(t, g, before.ID), route{"GET", "/api/openapi.json"}, route{"GET", "/api/unknown"}) {
		for _, headers := range [][]string{
			nil,
			{"X-Forwarded-For", "127.0.0.1"},
			{"Authorization", "Bearer "},
			{"Authorization", "Bearer wrong"},
			{"Authorization", "Bearer " + webtest.Token + "x"},
			{"Authorization", "Basic " + webtest.Token},
		} {
			response := g.Do(r.method, r.path, "", headers...)
			assertProblem(t, response, http.StatusUnauthorized, "switchboard token")
			assert.Equal(t, "Bearer", response.Header.Get("WWW-Authenticate"))
		}
	}
	assert.Equal(t, before, g.Await(webtest.Answered))
}

func TestEveryRouteSaysWhenTheStoreIsDown(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	all := routes(t, g, ask(g, "hello").ID)
	g.Store.Down.Store(true)
	for _, r := range all {
		assertProblem(t, g.Do(r.method, r.path, "", bearer...), http.StatusServiceUnavailable, webtest.ErrDown.Error())
	}
}

func TestBadInputIsNamed(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	for path, field := range map[string]string{
		"?limit=0": "query.limit", "?limit=501": "query.limit", "?limit=many": "query.limit", "?after=nonsense": "query.after",
		"/x?before=-1": "query.before", "/x?limit=501": "query.limit",
	} {
		assertProblem(t, g.Do("GET", "/api/v1/sessions"+path, "", bearer...), http.StatusUnprocessableEntity, field)
	}
	for _, r := range routes(t, g, "nobody") {
		if strings.Contains(r.path, "nobody") {
			assertProblem(t, g.Do(r.method, r.path, "", bearer...), http.StatusNotFound, "no such session")
		}
	}
	assertProblem(t, g.Do("PUT", "/api/v1/sessions", "", bearer...), http.StatusNotFound, "PUT /api/v1/sessions")
}

func TestTheListHasTheDocumentedShape(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	assert.JSONEq(t, `{"sessions":[],"next":""}`, g.Do("GET", "/api/v1/sessions", "", bearer...).Body)

	g.Platform.Say("7", "Customer", "my invoice")
	session := g.Await(webtest.Answered)
	at, err := json.Marshal(session.LastMessage)
	require.NoError(t, err)
	assert.JSONEq(t, `{"next":"","sessions":[{"id":"`+session.ID+`","channel":"phone","chat_id":"7","name":"Customer","team":"shop",
		"handling":"admin","handling_name":"ADMIN","state":"bot","last_message":`+string(at)+`,"waiting":0}]}`,
		g.Do("GET", "/api/v1/sessions", "", bearer...).Body)
}

func TestPagesHoldEverySessionOnceLatestFirst(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	for chat := range 6 {
		g.Platform.Say(strconv.Itoa(chat), "", "hello")
	}
	var pages []string
	for after := ""; len(pages) == 0 || after != ""; {
		list, err := g.API.List(t.Context(), after, 2)
		require.NoError(t, err)
		require.Len(t, list.Sessions, 2)
		pages, after = append(pages, list.Sessions[0].ChatID+list.Sessions[1].ChatID), list.Next
	}
	assert.Equal(t, []string{"54", "32", "10"}, pages)
}

func TestATranscriptIsReadBackwardsWithItsTraces(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	ask(g, "hello")
	id := ask(g, "my invoice").ID

	latest, err := g.API.Read(t.Context(), id, 0, 3)
	require.NoError(t, err)
	require.Len(t, latest.Lines, 3)
	reply := latest.Lines[2]
	assert.Equal(t, api.Line{
		Seq: 3, At: reply.At, Role: conversation.Agent, Text: "admin here", Agent: "admin", AgentName: "ADMIN", Delivery: router.Sent, Run: reply.Run,
	}, reply)
	assert.Contains(t, reply.Run.Steps, conversation.Step{Path: "1/sales/2", Kind: conversation.Handoff, Agent: "sales", Subject: "admin"})

	earlier, err := g.API.Read(t.Context(), id, latest.Earlier, 3)
	require.NoError(t, err)
	require.Len(t, earlier.Lines, 1)
	assert.Equal(t, "hello", earlier.Lines[0].Text)
	assert.Zero(t, earlier.Earlier)
}

func TestOperatorsSeeWhatWaitsAndWhatWentWrong(t *testing.T) {
	release := make(chan struct{})
	g := webtest.Start(t, webtest.Options{Script: func(agentstest.Prompt) agentstest.Reply {
		<-release
		return agentstest.Reply{Err: errors.New("out of credit")}
	}})
	g.Platform.Say(webtest.Blocked, "", "hello")
	waiting := g.Await(func(t api.Transcript) bool { return t.Waiting == 1 })
	close(release)
	assert.Equal(t, "hello", waiting.Inbox[0].Text)
	assert.Equal(t, []api.Line{}, waiting.Lines)

	failed := g.Await(func(t api.Transcript) bool { return strings.Contains(t.Problem, "not delivered") })
	assert.Contains(t, failed.Lines[0].Problem, "out of credit")
	assert.Equal(t, conversation.Failed, failed.Lines[1].Run.Status)
	assert.Equal(t, router.Failed, failed.Lines[1].Delivery)
	assert.Contains(t, failed.Lines[1].Problem, "blocked the bot")
}

func TestForgettingKeepsTheTranscriptAndDeletingDoesNot(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	id := ask(g, "my invoice").ID

	require.NoError(t, g.API.Forget(t.Context(), id))
	forgotten := g.Await(webtest.Answered)
	assert.Equal(t, "sales", forgotten.Handling)
	assert.Len(t, forgotten.Lines, 2)
	assert.EqualValues(t, 2, forgotten.Remembered)

	require.NoError(t, g.API.Delete(t.Context(), id))
	_, err := g.API.Read(t.Context(), id, 0, 0)
	assert.Equal(t, &api.Error{Status: http.StatusNotFound, Detail: "no such session"}, err)
}

func TestTheClientExplainsWhatWentWrong(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	_, err := g.API.List(t.Context(), "", 9999)
	require.ErrorContains(t, err, "<= 500 (query.limit: 9999)")

	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			http.Redirect(w, r, "/welcome", http.StatusFound)
		}
	}))
	defer other.Close()
	client := api.Client{BaseURL: other.URL + "/"}
	_, err = client.List(t.Context(), "", 0)
	require.ErrorContains(t, err, "did not answer like a gateway")
	require.EqualError(t, client.Delete(t.Context(), "x"), "Found (HTTP 302)")
}

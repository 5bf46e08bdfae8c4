package api_test

import (
	"encoding/json"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

func TestTheListHasTheDocumentedShape(t *testing.T) {
	s := startShop(t, shopkeeper)
	assert.JSONEq(t, `{"sessions":[],"next":""}`, s.admin.must("GET", "/api/v1/sessions", "").Body)

	session := s.hear("my invoice")
	at, err := json.Marshal(session.LastMessage)
	require.NoError(t, err)
	assert.JSONEq(t, `{"next":"","sessions":[{"id":"`+session.ID+`","channel":"phone","chat_id":"7","name":"Ana","team":"shop","handling":"admin",
		"handling_name":"ADMIN","state":"bot","needs_person":false,"last_message":`+string(at)+`,"last_text":"admin here","waiting":0}]}`,
		s.admin.must("GET", "/api/v1/sessions", "").Body)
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

func TestSessionsAreFilteredAndSearched(t *testing.T) {
	s := startShop(t, shopkeeper)
	var last api.Transcript
	for _, c := range [][3]string{{"34600111222", "Ana García", "my invoice"}, {"2", "Ben Ode", "refund"}, {"3", "Ana Ode", "hello"}} {
		s.Platform.Say(c[0], c[1], c[2])
		last = s.Await(webtest.Answered)
	}
	s.admin.must("POST", "/api/v1/sessions/"+last.ID+"/takeover", "")
	s.program.run("workshop", `{"message":"hello","sessionId":"mine"}`)
	for query, wanted := range map[string][]string{
		"channel=phone": {"3", "2", "34600111222"}, "channel=api": {"mine"}, "team=workshop": {"mine"}, "handling=admin": {"34600111222"},
		"state=human": {"3"}, "state=waiting": {"2"}, "state=bot&channel=phone": {"34600111222"}, "needs_person=true": {"2"},
		"search=ana": {"3", "34600111222"}, "search=ana+ode": {"3"}, "search=GARC": {"34600111222"}, "search=600+111+222": {"34600111222"},
		"search=ode&state=waiting": {"2"}, "search=nobody": nil,
	} {
		var chats []string
		for _, session := range jsonOf[api.SessionList](s.admin, "GET", "/api/v1/sessions?"+query, "").Sessions {
			chats = append(chats, session.ChatID)
		}
		assert.Equal(t, wanted, chats, query)
	}
}

func TestATranscriptIsReadBackwardsWithItsTraces(t *testing.T) {
	s := startShop(t, shopkeeper)
	s.hear("hello")
	id := s.hear("my invoice").ID

	latest, err := s.API.Read(t.Context(), id, 0, 3)
	require.NoError(t, err)
	require.Len(t, latest.Lines, 3)
	reply := latest.Lines[2]
	assert.Equal(t, api.Line{
		Seq: 3, Message: api.Message{At: reply.At, Role: conversation.Agent, Text: "admin here"},
		Agent: "admin", AgentName: "ADMIN", Delivery: channels.Sent, RunID: id + "-2", Run: reply.Run,
	}, reply)
	assert.Equal(t, conversation.Handoff, reply.Run.Steps[1].Kind)

	earlier, err := s.API.Read(t.Context(), id, latest.Earlier, 3)
	require.NoError(t, err)
	require.Len(t, earlier.Lines, 1)
	assert.Equal(t, "hello", earlier.Lines[0].Text)
	assert.Zero(t, earlier.Earlier)
}

func TestAnExportHoldsEveryLineInOrderAndIsAudited(t *testing.T) {
	s := startShop(t, shopkeeper)
	history := make([]conversation.Line, 1100)
	for i := range history {
		history[i] = conversation.Line{Role: conversation.Note, Text: strconv.Itoa(i), Hidden: true}
	}
	call, err := s.Service.Router.Ask(t.Context(), router.Question{Team: "shop", Text: "hello", History: history}, router.Progress{})
	require.NoError(t, err)
	call.Close()
	id := s.Await(webtest.Answered).ID

	path := "/api/v1/sessions/" + id + "/export"
	assert.Equal(t, "attachment; filename=session-"+id+".json", s.admin.must("GET", path, "").Header.Get("Content-Disposition"))
	lines := jsonOf[api.Transcript](s.admin, "GET", path, "").Lines
	require.Len(t, lines, 1102)
	for i, line := range lines {
		require.EqualValues(t, i, line.Seq)
	}
	assert.Equal(t, "session.export", jsonOf[api.AuditPage](s.admin, "GET", "/api/v1/audit", "").Entries[0].Action)
}

func TestForgettingKeepsTheTranscriptAndDeletingDoesNot(t *testing.T) {
	s := startShop(t, shopkeeper)
	id := s.hear("my invoice").ID

	require.NoError(t, s.API.Forget(t.Context(), id))
	forgotten := s.Await(webtest.Answered)
	assert.Equal(t, "sales", forgotten.Handling)
	assert.Len(t, forgotten.Lines, 2)
	assert.EqualValues(t, 2, forgotten.Remembered)

	require.NoError(t, s.API.Delete(t.Context(), id))
	_, err := s.API.Read(t.Context(), id, 0, 0)
	assert.Equal(t, &api.Error{Status: http.StatusNotFound, Detail: "no such session"}, err)
	s.admin.refused(http.StatusNotFound, "no such run", "GET", "/api/v1/runs/"+id+"-1", "")
}

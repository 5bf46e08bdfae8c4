package api_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/conversation"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

func TestAgentsAndTeamsAreListedAsWrittenLessTheArchived(t *testing.T) {
	g := webtest.Start(t, webtest.Options{Config: `
providers:
  test: {base_url: "http://127.0.0.1:1/v1"}
agents:
  sales: {name: "${WHO:-Eva}", purpose: selling, model: test/sales}
  old: {purpose: nothing, model: test/old, archived: true}
teams:
  shop: {name: Shop, members: [sales]}
`})
	program := caller{t, g, g.Key(access.Run, "")}
	const team = `{"id":"shop","name":"Shop","description":"","is_team":true}`
	assert.JSONEq(t, `[{"id":"sales","name":"${WHO:-Eva}","description":"selling","is_team":false},`+team+`]`, program.must("GET", "/api/agents", "").Body)
	assert.JSONEq(t, team, program.must("GET", "/api/agents/shop", "").Body)
	program.refused(http.StatusNotFound, "no agent or team", "POST", runsOf("old"), `{"message":"hello"}`)
}

func TestASessionKeepsItsAgentAndIsPrivateToTheKeyAndTeam(t *testing.T) {
	s := startShop(t, shopkeeper)
	first := s.program.run("shop", `{"message":"my invoice","sessionId":"s1"}`)
	assert.Equal(t, api.Run{
		RunID: first.RunID, SessionID: "s1", Status: conversation.Completed, Content: "admin here", Agent: "admin", Tools: []api.ToolUse{}, Usage: first.Usage,
	}, first)
	const thanks = `{"message":"thanks","sessionId":"s1"}`
	assert.Equal(t, "admin", s.program.run("shop", thanks).Agent)
	assert.Equal(t, first, s.program.awaitRun("shop", first.RunID, conversation.Completed))

	stranger := caller{t, s.Gateway, s.Key(access.Run, "")}
	for team, c := range map[string]caller{"shop": stranger, "admin": s.program} {
		c.run(team, thanks)
		assert.Equal(t, []string{"thanks"}, s.Models.Latest().Texts())
	}
	assert.NotEqual(t, s.program.run("shop", `{"message":"a"}`).SessionID, s.program.run("shop", `{"message":"a"}`).SessionID)

	for _, id := range []string{first.RunID, lastOf(s.hear("hello")).RunID, "nonsense", first.RunID + "0"} {
		stranger.refused(http.StatusNotFound, "no such run", "GET", runsOf("shop")+"/"+id, "")
		stranger.refused(http.StatusNotFound, "no such run", "POST", runsOf("shop")+"/"+id+"/cancel", "")
	}
}

func TestARunShowsItsToolsAndItsFilesToWhoeverRanIt(t *testing.T) {
	s := startShop(t, shopkeeper)
	run := s.program.run("sales", `{"message":"quote","userId":"u1"}`)
	assert.Equal(t, []api.ToolUse{{Name: "quote", Input: `{"bike":7}`, Output: "90 euros", Outcome: conversation.Done}}, run.Tools)
	assert.Equal(t, "u1", s.quote.Calls()[0].Customer.ID)

	require.Len(t, run.Files, 1)
	files := runsOf("sales") + "/" + run.RunID + "/files/"
	file := s.program.must("GET", files+run.Files[0].ID, "")
	assert.Equal(t, "<html>90", file.Body)
	assert.Equal(t, "attachment; filename=quote.html", file.Header.Get("Content-Disposition"))
	s.program.refused(http.StatusNotFound, "no such file", "GET", files+"other", "")
	caller{t, s.Gateway, s.Key(access.Run, "")}.refused(http.StatusNotFound, "no such run", "GET", files+run.Files[0].ID, "")
}

func TestARunOnlyKeyIsToldNoCauseOfAFailure(t *testing.T) {
	const cause = "account 4711 is out of credit"
	s := startShop(t, func(p agentstest.Prompt) agentstest.Reply {
		if p.Agent == "sales" && p.Fresh() {
			return agentstest.Call("quote").And(agentstest.Delegate("admin", "find it"))
		}
		return agentstest.Reply{Err: errors.New(cause)}
	})
	s.quote.Run = func(context.Context, agents.Invocation) (agents.Result, error) {
		return agents.Result{}, errors.New(cause)
	}
	const body = `{"message":"hello","sessionId":"s"}`
	run := s.program.run("crew", body)
	assert.Equal(t, conversation.Failed, run.Status)
	assert.NotEmpty(t, run.Content)
	assert.Len(t, run.Tools, 2)
	for _, r := range [][3]string{
		{"POST", runsOf("crew"), body}, {"POST", runsOf("crew") + "/stream", body}, {"GET", runsOf("crew") + "/" + run.RunID},
		{"GET", "/api/agents/crew/messages?sessionId=s"},
	} {
		assert.NotContains(t, s.program.must(r[0], r[1], r[2]).Body, cause, r[1])
	}
	assert.Contains(t, s.admin.awaitRun("crew", run.RunID, conversation.Failed).Problem, cause)
	assert.Contains(t, s.admin.must("POST", runsOf("crew")+"/stream", body).Body, cause)
}

func TestRunsThatAreNotWaitedForQueueInOrderAndCanBeCancelled(t *testing.T) {
	s := startShop(t, shopkeeper)
	start := func(message string) string {
		run := jsonOf[api.Run](s.program, "POST", runsOf("shop")+"?wait=false", `{"message":"`+message+`","sessionId":"s"}`)
		assert.Equal(t, conversation.Running, run.Status)
		return run.RunID
	}
	underWay, queued, last := start("hang"), start("quote"), start("my invoice")
	s.program.must("POST", runsOf("shop")+"/"+queued+"/cancel", "")
	s.admin.awaitRunning(1)
	s.program.must("POST", runsOf("shop")+"/"+underWay+"/cancel", "")

	assert.Equal(t, "admin here", s.program.awaitRun("shop", last, conversation.Completed).Content)
	s.program.awaitRun("shop", underWay, conversation.Cancelled)
	s.program.awaitRun("shop", queued, conversation.Cancelled)
	assert.Empty(t, s.quote.Calls())
	s.program.refused(http.StatusConflict, "has ended", "POST", runsOf("shop")+"/"+last+"/cancel", "")
}

func TestARepeatWithTheSameIdempotencyKeyGetsTheFirstRun(t *testing.T) {
	s := startShop(t, shopkeeper)
	for _, body := range []string{`{"message":"quote"}`, `{"message":"quote","sessionId":"s"}`} {
		first := s.program.run("shop", body, "Idempotency-Key", "k")
		s.program.run("shop", `{"message":"thanks","sessionId":"`+first.SessionID+`"}`)
		assert.Equal(t, first, s.program.run("shop", body, "Idempotency-Key", "k"))
	}
	assert.Len(t, s.quote.Calls(), 2)
	s.program.refused(http.StatusConflict, "another message", "POST", runsOf("shop"), `{"message":"other"}`, "Idempotency-Key", "k")

	hang := func() string {
		return jsonOf[api.Run](s.program, "POST", runsOf("shop")+"?wait=false", `{"message":"hang"}`, "Idempotency-Key", "h").RunID
	}
	id := hang()
	assert.Equal(t, id, hang())
	s.program.must("POST", runsOf("shop")+"/"+id+"/cancel", "")
}

func TestAPausedRunGoesOnWithAnEmptyMessageAfterARestartOrIsCancelled(t *testing.T) {
	s := startShop(t, shopkeeper)
	paused := s.program.run("steps", `{"message":"plan it","sessionId":"s"}`)
	assert.Equal(t, conversation.Waiting, paused.Status)
	assert.Contains(t, paused.Content, "workshop here")
	s.Restart()
	run := paused
	for range 2 {
		if run.Status == conversation.Waiting {
			run = s.program.run("steps", `{"sessionId":"s"}`)
		}
	}
	assert.Equal(t, conversation.Completed, run.Status)
	assert.Equal(t, "workshop admin", s.Models.Order())
	s.program.refused(http.StatusUnprocessableEntity, "body.message", "POST", runsOf("steps"), `{"sessionId":"s"}`)

	paused = s.program.run("steps", `{"message":"again","sessionId":"s"}`)
	assert.Equal(t, conversation.Waiting, paused.Status)
	s.program.must("POST", runsOf("steps")+"/"+paused.RunID+"/cancel", "")
	s.program.awaitRun("steps", paused.RunID, conversation.Cancelled)
}

func TestAProgramReadsWhatStaffWroteInItsSessionButNotTheirNotes(t *testing.T) {
	s := startShop(t, shopkeeper)
	s.program.run("shop", `{"message":"hello","sessionId":"a/b c"}`)
	session := "/api/v1/sessions/" + s.Await(webtest.Answered).ID
	s.admin.must("POST", session+"/takeover", "")
	held := s.program.run("shop", `{"message":"anyone?","sessionId":"a/b c"}`)
	assert.Equal(t, conversation.Waiting, held.Status)
	assert.Empty(t, held.Content)
	s.admin.must("POST", session+"/messages", `{"text":"I am here"}`)

	const path = "/api/agents/shop/messages?sessionId=a%2Fb+c"
	var said []string
	for _, m := range until(s.program, path, func(l api.RunMessageList) bool { return len(l.Messages) >= 4 }).Messages {
		said = append(said, string(m.Role)+": "+m.Content)
	}
	assert.Equal(t, []string{"customer: hello", "agent: sales here", "customer: anyone?", "operator: I am here"}, said)
	caller{t, s.Gateway, s.Key(access.Run, "")}.refused(http.StatusNotFound, "no such session", "GET", path, "")
}

func TestACallerWhoseGatewayStopsIsGivenTheRunToFetch(t *testing.T) {
	asked, answered, restarted := make(chan struct{}), make(chan struct{}), make(chan struct{})
	s := startShop(t, func(agentstest.Prompt) agentstest.Reply {
		close(asked)
		<-answered
		return agentstest.Say("Still here")
	})
	before := *s.Gateway
	go func() {
		defer close(restarted)
		<-asked
		s.Restart()
	}()
	run := caller{t, &before, s.program.token}.run("shop", `{"message":"hello"}`)
	close(answered)
	<-restarted
	assert.Equal(t, conversation.Running, run.Status)
	assert.Equal(t, "Still here", s.program.awaitRun("shop", run.RunID, conversation.Completed).Content)
}

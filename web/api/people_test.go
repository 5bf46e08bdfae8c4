package api_test

import (
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

func lastOf(t api.Transcript) api.Line { return t.Lines[len(t.Lines)-1] }

func TestAPersonTakesOverRepliesAndGivesTheSessionToAnotherAgent(t *testing.T) {
	s := startShop(t, shopkeeper)
	operator := caller{t, s.Gateway, s.Key(access.Operator, "")}
	session := "/api/v1/sessions/" + s.hear("hello").ID

	operator.must("POST", session+"/takeover", "")
	held := s.hear("anyone?")
	assert.Equal(t, router.Human, held.State)
	assert.Equal(t, "anyone?", lastOf(held).Text)

	for _, duplicate := range []bool{false, true} {
		assert.Equal(t, duplicate, jsonOf[api.Written](operator, "POST", session+"/messages", `{"text":"I am here"}`, "Idempotency-Key", "k").Duplicate)
	}
	replied := s.Await(webtest.Answered)
	assert.Len(t, replied.Lines, len(held.Lines)+1)
	reply := lastOf(replied)
	assert.Equal(t, api.Message{At: reply.At, Role: conversation.Operator, Text: "I am here", Speaker: "The operator"}, reply.Message)
	assert.Equal(t, channels.Sent, reply.Delivery)

	operator.must("POST", session+"/release", "")
	operator.must("POST", session+"/reassign", `{"agent":"workshop"}`)
	assert.Equal(t, "workshop here", lastOf(s.hear("thanks")).Text)
	assert.Equal(t, "sales workshop", s.Models.Order())

	var trail []string
	for _, e := range jsonOf[api.AuditPage](s.admin, "GET", "/api/v1/audit?limit=3", "").Entries {
		trail = append(trail, e.Actor+" "+e.Action)
	}
	assert.Equal(t, []string{"The operator session.reassign", "The operator session.release", "The operator session.takeover"}, trail)
}

func TestFilesOfAReplyAreKeptAndCannotRunAsOurPages(t *testing.T) {
	s := startShop(t, shopkeeper)
	session := "/api/v1/sessions/" + s.hear("hello").ID
	picture, page := "\x89PNG\r\n\x1a\n"+strings.Repeat("x", 2<<20), "<svg><script>alert(1)</script></svg>"
	upload := func(name, data string) string {
		return `{"name":"` + name + `","mime":"image/png","data":"` + base64.StdEncoding.EncodeToString([]byte(data)) + `"}`
	}
	s.admin.must("POST", session+"/messages", `{"take_over":true,"files":[`+upload("a.png", picture)+","+upload("b.png", page)+`]}`)
	replied := s.Await(webtest.Answered)
	assert.Equal(t, router.Human, replied.State)
	files := lastOf(replied).Files
	require.Len(t, files, 2)

	shown := s.admin.must("GET", session+"/files/"+files[0].ID, "")
	assert.Len(t, shown.Body, len(picture))
	assert.Equal(t, "image/png", shown.Header.Get("Content-Type"))
	saved := s.admin.must("GET", session+"/files/"+files[1].ID+"?name=a%22%0d%0a.svg", "")
	assert.Equal(t, page, saved.Body)
	assert.Equal(t, "application/octet-stream", saved.Header.Get("Content-Type"))
	assert.Equal(t, "attachment; filename*=utf-8''a%22%0D%0A.svg", saved.Header.Get("Content-Disposition"))
	assert.Contains(t, saved.Header.Get("Content-Security-Policy"), "sandbox")
	s.admin.refused(http.StatusNotFound, "no such file", "GET", session+"/files/other", "")
}

func TestACallRunsOnceIfApprovedAndNeverIfRefused(t *testing.T) {
	for verdict, calls := range map[string]int{"approve": 1, "refuse": 0} {
		s := startShop(t, shopkeeper)
		assert.Equal(t, router.Waiting, s.hear("refund").State)
		open := jsonOf[api.ApprovalList](s.admin, "GET", "/api/v1/approvals", "").Approvals
		require.Len(t, open, 1)
		assert.JSONEq(t, `{"bike":7}`, string(open[0].Arguments))
		assert.Empty(t, s.refund.Calls())

		s.admin.must("POST", "/api/v1/approvals/"+open[0].ID+"/"+verdict, "")
		assert.JSONEq(t, `{"approvals":[],"next":""}`, s.admin.must("GET", "/api/v1/approvals", "").Body)
		assert.Equal(t, router.Bot, s.Await(webtest.Answered).State)
		s.admin.refused(http.StatusNotFound, "no such open approval", "POST", "/api/v1/approvals/"+open[0].ID+"/approve", "")
		assert.Len(t, s.refund.Calls(), calls)
	}
}

func TestAMessageThatFailedIsShownWithItsCauseAndAnsweredOnARetry(t *testing.T) {
	var paid atomic.Bool
	s := startShop(t, func(agentstest.Prompt) agentstest.Reply {
		if paid.Load() {
			return agentstest.Say("At last")
		}
		return agentstest.Reply{Err: errors.New("out of credit")}
	})
	failed := s.hear("hello")
	assert.Contains(t, failed.Lines[0].Problem, "out of credit")
	assert.True(t, failed.NeedsPerson)

	paid.Store(true)
	lines := "/api/v1/sessions/" + failed.ID + "/lines/"
	s.admin.must("POST", lines+"0/retry", "")
	answered := s.Await(func(t api.Transcript) bool { return lastOf(t).Text == "At last" })
	assert.False(t, answered.NeedsPerson)
	s.admin.refused(http.StatusConflict, "nothing is wrong", "POST", lines+"0/retry", "")
	s.admin.refused(http.StatusNotFound, "no such line", "POST", lines+"99/retry", "")
	s.admin.refused(http.StatusNotFound, "no such line", "POST", lines+"9223372036854775807/retry", "")
}

func TestTheBusinessWritesFirstAndToolsAreToldTheAttributes(t *testing.T) {
	s := startShop(t, shopkeeper)
	const path = "/api/v1/channels/phone/messages"
	written := jsonOf[api.Written](s.admin, "POST", path, `{"to":"7","text":"It is ready","agent":"sales","attributes":{"order":"12","tier":"new"}}`)
	assert.Equal(t, channels.Sent, lastOf(s.Await(webtest.Answered)).Delivery)
	s.admin.must("PATCH", "/api/v1/sessions/"+written.Session+"/attributes", `{"tier":"","city":"Vigo"}`)

	assert.Equal(t, written.Session, s.hear("quote").ID)
	assert.Equal(t, agents.Attributes{"order": "12", "city": "Vigo"}, s.quote.Calls()[0].Customer.Attributes)
	assert.True(t, s.Models.Latest().Mentions("It is ready"))

	s.admin.must("POST", path, `{"to":"`+webtest.Blocked+`","text":"Hello"}`)
	s.Await(func(t api.Transcript) bool { return strings.Contains(t.Problem, "blocked the bot") })
	s.admin.refused(http.StatusNotFound, "no such channel", "POST", "/api/v1/channels/api/messages", `{"to":"7","text":"Hi"}`)
	s.admin.refused(http.StatusConflict, "whatsapp", "POST", "/api/v1/channels/phone/pair", "")
}

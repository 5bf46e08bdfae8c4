package api_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/evals"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

const (
	cases    = "/api/v1/cases"
	runCases = cases + "/run"
)

func caseOf(team, message, expect string) string {
	return fmt.Sprintf(`{"name":%q,"team":%q,"conversation":[{"customer":%[1]q}],"expect":%[3]s}`, message, team, expect)
}

func (c caller) addCase(message, expect string) evals.Saved {
	c.t.Helper()
	return jsonOf[evals.Saved](c, "POST", cases, caseOf("shop", message, expect))
}

func (c caller) cases() []evals.Saved {
	c.t.Helper()
	return jsonOf[struct{ Cases []evals.Saved }](c, "GET", cases, "").Cases
}

const tooled = `
providers:
  test: {base_url: "http://127.0.0.1:1/v1"}
tools:
  look: {type: http, description: Looks, url: "http://127.0.0.1:1/", risk: read}
  book: {type: http, description: Books, url: "http://127.0.0.1:1/", risk: write}
  refund: {type: http, description: Refunds, url: "http://127.0.0.1:1/", risk: critical}
agents:
  sales: {purpose: sales, model: test/sales, tools: [look, book, refund]}
  workshop: {purpose: repairs, model: test/workshop}
  admin: {purpose: invoices, model: test/admin}
teams:
  shop: {members: [sales, workshop, admin]}
`

func TestCasesAndReplaysAreJudgedWithNoSideEffect(t *testing.T) {
	look, book, refund := agentstest.NewTool("look", agents.Read), agentstest.NewTool("book", agents.Write), agentstest.NewTool("refund", agents.Critical)
	g := webtest.Start(t, webtest.Options{Config: tooled, Tools: map[string]agents.Toolbox{"look": look, "book": book, "refund": refund}, Script: func(p agentstest.Prompt) agentstest.Reply {
		switch {
		case !p.Fresh():
			return agentstest.Say(strings.Join(p.Texts(), " ") + " It’s  DONE.")
		case p.Last() == "all of them":
			return agentstest.Call("look", "book", "refund")
		case p.Last() == "down":
			return agentstest.Reply{Err: errors.New("the provider is down")}
		}
		return agentstest.ByTopic(p)
	}})
	admin := caller{t, g, webtest.Token}
	admin.addCase("all of them", `{"tools":["look","book","refund"],"text":["look worked","rehearsal","refused: this needs approval","it's done"]}`)
	admin.addCase("an invoice", `{"agent":"admin","no_tools":["book"],"no_text":["sales"]}`)
	admin.addCase("broken chain", `{"agent":"workshop","tools":["book"],"text":["Thursday"],"no_text":["HERE"]}`)
	down := admin.addCase("down", `{"agent":"sales"}`)
	admin.addCase("misspelt", `{"no_tools":["refnd"]}`)

	report := jsonOf[evals.Report](admin, "POST", runCases, "")
	require.Equal(t, []int{2, 1, 2}, []int{report.Passed, report.Failed, report.Errors}, report.Results)
	assert.Equal(t, []string{"sales answered, not workshop", "book was not called", `the answer lacks "Thursday"`, `the answer contains "HERE"`}, report.Results[2].Reasons)
	assert.Contains(t, report.Results[3].Reasons[0], "the provider is down")
	assert.Contains(t, report.Results[4].Reasons[0], `did you mean "refund"?`)
	assert.Equal(t, evals.Confusion{Agents: []string{"admin", "sales", "workshop"}, Counts: [][]int{{1, 0, 0}, {0, 0, 0}, {0, 1, 0}}}, report.Confusion)
	assert.Len(t, jsonOf[evals.Report](admin, "POST", runCases, `{"cases":["`+down.ID+`"]}`).Results, 1)
	assert.Equal(t, []int{1, 0, 0}, []int{len(look.Calls()), len(book.Calls()), len(refund.Calls())})
	assert.Empty(t, jsonOf[api.SessionList](admin, "GET", "/api/v1/sessions", "").Sessions)

	session := converse(g, "phone", "7", "all of them")
	assert.Empty(t, replay(t, g, "teams/shop/replay", `{}`).Errors)
	assert.Equal(t, []int{3, 1, 0}, []int{len(look.Calls()), len(book.Calls()), len(refund.Calls())}, "only the real turn booked")
	assert.Equal(t, "7", look.Calls()[2].Customer.ID)
	assert.Equal(t, session, jsonOf[api.Transcript](admin, "GET", "/api/v1/sessions/"+session.ID, ""))
}

func TestRehearsalsCountAgainstTheTeamsDay(t *testing.T) {
	g := webtest.Start(t, webtest.Options{Script: func(agentstest.Prompt) (r agentstest.Reply) {
		r.Text, r.Usage.Input = "Hello.", 40_000
		return r
	}})
	admin := caller{t, g, webtest.Token}
	admin.must("PATCH", "/api/v1/teams/shop", `{"limits":{"daily_tokens":100000}}`)
	admin.addCase("hello", `{"agent":"sales"}`)
	converse(g, "phone", "1", "hello")
	assert.Equal(t, 1, jsonOf[evals.Report](admin, "POST", runCases, "").Passed)
	replay(t, g, "teams/shop/replay", `{}`)

	asked := len(g.Models.Prompts())
	assert.Contains(t, jsonOf[evals.Report](admin, "POST", runCases, "").Results[0].Reasons[0], "daily_tokens")
	assert.Contains(t, replay(t, g, "teams/shop/replay", `{"limits":{"daily_tokens":9000000}}`).Errors[0].Error, "daily_tokens")
	assert.Contains(t, converse(g, "phone", "1", "anyone?").Problem, "daily_tokens")
	assert.Len(t, g.Models.Prompts(), asked)
}

func TestCasesRunSideBySideButNotAllAtOnce(t *testing.T) {
	const atOnce = 8
	var busy, begun atomic.Int32
	var first sync.WaitGroup
	first.Add(atOnce)
	g := webtest.Start(t, webtest.Options{Script: func(agentstest.Prompt) agentstest.Reply {
		assert.LessOrEqual(t, int(busy.Add(1)), atOnce)
		defer busy.Add(-1)
		if begun.Add(1) <= atOnce {
			first.Done()
		}
		first.Wait()
		return agentstest.Say("Hello.")
	}})
	admin := caller{t, g, webtest.Token}
	for i := range 20 {
		admin.addCase(fmt.Sprint("hello ", i), `{"agent":"sales"}`)
	}
	assert.Equal(t, 20, jsonOf[evals.Report](admin, "POST", runCases, `{"team":"shop"}`).Passed)
}

func TestAConversationIsSavedUpToALineAndErasedWithItsSession(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	admin := caller{t, g, webtest.Token}
	session := "/api/v1/sessions/" + converse(g, "phone", "1", "hello", "my invoice", "thanks").ID
	written := admin.addCase("by hand", `{"agent":"sales"}`)

	saved := jsonOf[evals.Saved](admin, "POST", session+"/cases", `{"line":3}`)
	assert.Equal(t, evals.Case{
		Name: "my invoice", Team: "shop", Handling: "sales", Customer: evals.Customer{Channel: "phone", ID: "1", Name: "Ana"}, Expect: evals.Expect{Agent: "admin"},
		Conversation: []evals.Line{{Customer: "hello"}, {Reply: "sales here"}, {Customer: "my invoice"}},
	}, saved.Case)
	admin.refused(http.StatusUnprocessableEntity, "no such line", "POST", session+"/cases", `{"line":6}`)
	admin.must("POST", session+"/forget", "")
	converse(g, "phone", "1", "a repair")
	assert.Len(t, jsonOf[evals.Saved](admin, "POST", session+"/cases", `{}`).Conversation, 1, "what agents had forgotten is left out")
	assert.Equal(t, 3, jsonOf[evals.Report](admin, "POST", runCases, "").Passed)

	read := admin.must("GET", cases+"/"+saved.ID, "").Body
	assert.Equal(t, "Renamed", jsonOf[evals.Saved](admin, "PUT", cases+"/"+saved.ID, strings.Replace(read, "my invoice", "Renamed", 1)).Name)
	admin.refused(http.StatusConflict, "meanwhile", "PUT", cases+"/"+saved.ID, read)

	admin.must("DELETE", session, "")
	assert.Equal(t, []evals.Saved{written}, admin.cases())
	admin.must("DELETE", cases+"/"+written.ID, "")
	admin.refused(http.StatusNotFound, "no such test case", "GET", cases+"/"+written.ID, "")
}

func TestABadCaseIsRefusedWithItsField(t *testing.T) {
	admin := caller{t, webtest.Start(t, webtest.Options{}), webtest.Token}
	for blamed, body := range map[string]string{
		"body.team":           caseOf("shpo", "hi", `{"agent":"sales"}`),
		"body.expect.agent":   caseOf("shop", "hi", `{"agent":"nobody"}`),
		"nothing is expected": caseOf("shop", "hi", `{}`),
		"body.expect.no_text": caseOf("shop", "hi", `{"no_text":[" "]}`),
		"body.expect.contain": caseOf("shop", "hi", `{"contain":["x"]}`),
		"100 kB":              caseOf("shop", strings.Repeat("a", 100_001), `{"agent":"sales"}`),
		"does not end with":   `{"name":"n","team":"shop","conversation":[{"reply":"hi"}],"expect":{"agent":"sales"}}`,
	} {
		admin.refused(http.StatusUnprocessableEntity, blamed, "POST", cases, body)
	}
	assert.Empty(t, admin.cases())
}

func TestCasesAndReplaysKeepToRolesAndProjects(t *testing.T) {
	config := strings.Replace(webtest.Shop, "teams:", "  clerk: {project: north, purpose: all, model: test/clerk}\nteams:\n  branch: {project: north, members: [clerk]}", 1)
	g := webtest.Start(t, webtest.Options{Config: config, Platforms: map[string]string{"northern": "branch"}})
	admin, north, operator := caller{t, g, webtest.Token}, caller{t, g, g.Key(access.Admin, "north")}, caller{t, g, g.Key(access.Operator, "north")}
	foreign, theirs := converse(g, "phone", "1", "hello"), converse(g, "northern", "2", "hello")
	other := admin.addCase("hello", `{"agent":"sales"}`)
	own := jsonOf[evals.Saved](north, "POST", "/api/v1/sessions/"+theirs.ID+"/cases", `{}`)

	assert.Len(t, admin.cases(), 2)
	assert.Equal(t, []evals.Saved{own}, operator.cases())
	assert.Len(t, jsonOf[evals.Report](operator, "POST", runCases, "").Results, 1)
	assert.Equal(t, 1, jsonOf[evals.Replayed](north, "POST", "/api/v1/agents/clerk/replay", `{}`).Messages)
	body := caseOf("branch", "hi", `{"agent":"clerk"}`)
	for _, call := range [][3]string{
		{"GET", cases + "/" + other.ID}, {"PUT", cases + "/" + other.ID, body}, {"DELETE", cases + "/" + other.ID}, {"POST", runCases, `{"cases":["` + other.ID + `"]}`},
		{"POST", "/api/v1/sessions/" + foreign.ID + "/cases", `{}`}, {"POST", "/api/v1/teams/shop/replay", `{}`},
	} {
		north.refused(http.StatusNotFound, "no", call[0], call[1], call[2])
	}
	north.refused(http.StatusUnprocessableEntity, "use one of: ", "POST", cases, caseOf("shop", "hi", `{"agent":"sales"}`))
	for _, call := range [][3]string{
		{"POST", cases, body}, {"PUT", cases + "/" + own.ID, body}, {"DELETE", cases + "/" + own.ID},
		{"POST", "/api/v1/sessions/" + theirs.ID + "/cases", `{}`}, {"POST", "/api/v1/teams/branch/replay", `{}`},
	} {
		operator.refused(http.StatusForbidden, "admin", call[0], call[1], call[2])
	}
	caller{t, g, g.Key(access.Run, "")}.refused(http.StatusForbidden, "operator", "POST", runCases, "")
}

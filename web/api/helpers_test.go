package api_test

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/conversation"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// workshop is a shop whose agents have tools, a team that delegates and one that pauses.
const workshop = `
providers:
  test: {base_url: "http://127.0.0.1:1/v1"}
tools:
  quote: {type: http, description: Quotes, url: "http://127.0.0.1:1/", risk: read}
  refund: {type: http, description: Refunds, url: "http://127.0.0.1:1/", risk: critical}
agents:
  sales: {name: SALES, purpose: sales matters, instructions: Sell bikes., model: test/sales, tools: [quote, refund]}
  workshop: {name: WORKSHOP, purpose: workshop matters, model: test/workshop}
  admin: {name: ADMIN, purpose: admin matters, model: test/admin}
teams:
  shop: {name: Shop, members: [sales, workshop, admin]}
  crew: {strategy: coordinator, members: [sales, workshop, admin]}
  steps: {strategy: sequential, interaction: collaborative, members: [workshop, admin]}
`

// shopkeeper calls the tool that a message names, and repeats the result. It never finishes with "hang".
func shopkeeper(p agentstest.Prompt) agentstest.Reply {
	switch last := p.Last(); {
	case !p.Fresh():
		return agentstest.Say("Done.")
	case last == "quote", last == "refund":
		return agentstest.CallWith(last, `{"bike":7}`)
	case last == "hang":
		return agentstest.Say("Let me see").After(time.Hour)
	}
	return agentstest.ByTopic(p)
}

// shop is a gateway that runs the workshop, and its tools.
type shop struct {
	*webtest.Gateway
	quote, refund  *agentstest.Tool
	admin, program caller
}

func startShop(t testing.TB, script agentstest.Script) shop {
	s := shop{quote: agentstest.NewTool("quote", agents.Read), refund: agentstest.NewTool("refund", agents.Critical)}
	s.quote.Run = func(context.Context, agents.Invocation) (agents.Result, error) {
		return agents.Result{Text: "90 euros", Files: []agents.Attachment{{Name: "quote.html", MIME: "text/html", Data: []byte("<html>90")}}}, nil
	}
	s.Gateway = webtest.Start(t, webtest.Options{Config: workshop, Script: script, Tools: map[string]agents.Toolbox{"quote": s.quote, "refund": s.refund}})
	s.admin, s.program = caller{t, s.Gateway, webtest.Token}, caller{t, s.Gateway, s.Key(access.Run, "")}
	return s
}

// hear has a customer write, and returns their session once it is answered.
func (s shop) hear(text string) api.Transcript {
	s.Platform.Say("7", "Ana", text)
	return s.Await(webtest.Answered)
}

// caller is the holder of a token.
type caller struct {
	t     testing.TB
	g     *webtest.Gateway
	token string
}

func (c caller) do(method, path, body string, headers ...string) webtest.Response {
	c.t.Helper()
	return c.g.Do(method, path, body, append(headers, "Authorization", "Bearer "+c.token)...)
}

// must makes a request that is to succeed.
func (c caller) must(method, path, body string, headers ...string) webtest.Response {
	c.t.Helper()
	response := c.do(method, path, body, headers...)
	require.Less(c.t, response.Status, http.StatusMultipleChoices, "%s %s: %s", method, path, response.Body)
	return response
}

func (c caller) refused(status int, mentions, method, path, body string, headers ...string) {
	c.t.Helper()
	response := c.do(method, path, body, headers...)
	assert.Equal(c.t, status, response.Status, "%s %s: %.500s", method, path, response.Body)
	assert.Equal(c.t, "application/problem+json", response.Header.Get("Content-Type"))
	assert.Contains(c.t, response.Body, mentions)
}

func jsonOf[T any](c caller, method, path, body string, headers ...string) (decoded T) {
	c.t.Helper()
	require.NoError(c.t, json.Unmarshal([]byte(c.must(method, path, body, headers...).Body), &decoded))
	return decoded
}

func runsOf(team string) string { return "/api/agents/" + team + "/runs" }

func (c caller) run(team, body string, headers ...string) api.Run {
	c.t.Helper()
	return jsonOf[api.Run](c, "POST", runsOf(team), body, headers...)
}

// until reads a path until its answer is as wanted.
func until[T any](c caller, path string, wanted func(T) bool) (latest T) {
	c.t.Helper()
	require.Eventually(c.t, func() bool {
		latest = jsonOf[T](c, "GET", path, "")
		return wanted(latest)
	}, 20*time.Second, 5*time.Millisecond, path)
	return latest
}

func (c caller) awaitRun(team, id string, status conversation.Status) api.Run {
	c.t.Helper()
	return until(c, runsOf(team)+"/"+id, func(r api.Run) bool { return r.Status == status })
}

func (c caller) awaitRunning(n int) {
	c.t.Helper()
	until(c, "/api/v1/running", func(l api.LiveRunList) bool { return len(l.Runs) == n })
}

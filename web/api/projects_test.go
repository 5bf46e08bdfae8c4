package api_test

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/router"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

const twoClients = `
providers:
  test: {base_url: "http://127.0.0.1:1/v1"}
tools:
  refund: {type: http, description: Refunds, url: "http://127.0.0.1:1/", risk: critical}
agents:
  shop: {purpose: shared matters, model: test/shop}
  baker: {purpose: bread, model: test/baker, project: bakery, tools: [refund]}
  florist: {purpose: flowers, model: test/florist, project: garden}
`

func TestAProjectsKeyCanNeitherSeeNorReferToAnothersThings(t *testing.T) {
	g := webtest.Start(t, webtest.Options{
		Config: twoClients, Script: shopkeeper, Platforms: map[string]string{"oven": "baker", "stall": "florist"},
		Tools: map[string]agents.Toolbox{"refund": agentstest.NewTool("refund", agents.Critical)},
	})
	owner, other := caller{t, g, g.Key(access.Admin, "bakery")}, caller{t, g, g.Key(access.Admin, "garden")}
	g.Platforms["oven"].Say("7", "Ana", "refund")
	session := g.Await(webtest.Answered)
	owner.must("PATCH", "/api/v1/sessions/"+session.ID+"/attributes", `{"tier":"gold"}`)
	key := jsonOf[api.NewKey](owner, "POST", "/api/v1/keys", `{"name":"Till","role":"run"}`)
	assert.Equal(t, "bakery", key.Project)
	live := jsonOf[api.Run](owner, "POST", runsOf("baker")+"?wait=false", `{"message":"hang"}`)
	owner.awaitRunning(1)

	for path, sign := range map[string]string{
		"/api/v1/sessions": session.ID, "/api/v1/sessions?channel=oven": session.ID, "/api/v1/sessions?search=ana": session.ID,
		"/api/v1/sessions?state=waiting": session.ID, "/api/v1/approvals": session.ID, "/api/v1/audit": session.ID, "/api/v1/keys": key.ID,
		"/api/v1/running": "baker", "/api/v1/channels": "oven", "/api/agents": "baker", "/v1/models": "baker",
	} {
		assert.Contains(t, owner.must("GET", path, "").Body, sign, path)
		assert.NotContains(t, other.must("GET", path, "").Body, sign, path)
	}
	assert.Len(t, jsonOf[[]api.Runnable](other, "GET", "/api/agents", ""), 1, "nor what has no project")

	theirs := map[string]string{
		"/api/v1/sessions/": session.ID, "/api/v1/approvals/": session.Open[0].ID, "/api/v1/runs/": live.RunID, "/api/v1/keys/": key.ID,
		"/api/v1/channels/": "oven", "/api/agents/": "baker", "/v1/models/": "baker",
	}
	bodies := map[string]string{
		"/api/v1/sessions/{id}/messages": `{"text":"Hi"}`, "/api/v1/sessions/{id}/run/tell": `{"text":"Hi"}`, "/api/v1/sessions/{id}/reassign": `{"agent":"baker"}`,
		"/api/v1/sessions/{id}/attributes": `{"a":"b"}`, "/api/v1/channels/{id}/messages": `{"to":"7","text":"Hi"}`,
		"/api/agents/{id}/runs": `{"message":"Hi"}`, "/api/agents/{id}/runs/stream": `{"message":"Hi"}`,
	}
	tried := 0
	for _, o := range operations(owner) {
		prefix, _, _ := strings.Cut(o.template, "{id}")
		if id, named := theirs[prefix]; named {
			o.template = strings.Replace(o.template, "{run}", live.RunID, 1)
			body := cmp.Or(bodies[o.template], "{}")
			hidden, none := other.do(o.method, o.at(id)+"?sessionId=s", body), other.do(o.method, o.at("none")+"?sessionId=s", body)
			assert.Equal(t, http.StatusNotFound, hidden.Status, "%s %s: %s", o.method, o.template, hidden.Body)
			assert.Equal(t, none.Body, strings.ReplaceAll(hidden.Body, id, "none"), "it must look like nothing")
			tried++
		}
	}
	require.Greater(t, tried, 25)
	other.refused(http.StatusNotFound, "no such run", "POST", runsOf("florist")+"/"+live.RunID+"/cancel", "")
	other.refused(http.StatusUnprocessableEntity, "body.project", "POST", "/api/v1/keys", `{"name":"x","role":"admin","project":"bakery"}`)
	other.refused(http.StatusUnprocessableEntity, "body.agent", "POST", "/api/v1/channels/stall/messages", `{"to":"7","text":"Hi","agent":"baker"}`)
	assert.Equal(t, http.StatusNotFound, other.do("POST", "/v1/chat/completions", `{"model":"baker","messages":[{"role":"user","content":"Hi"}]}`).Status)

	after := jsonOf[api.Transcript](owner, "GET", "/api/v1/sessions/"+session.ID, "")
	assert.Equal(t, session.Lines, after.Lines)
	assert.Len(t, after.Open, 1)
	owner.must("POST", runsOf("baker")+"/"+live.RunID+"/cancel", "")
}

func TestAnIDThatPassesToAnotherProjectTakesNoSessionsWithIt(t *testing.T) {
	g := webtest.Start(t, webtest.Options{Config: twoClients, Script: shopkeeper})
	first, second := caller{t, g, g.Key(access.Admin, "bakery")}, caller{t, g, g.Key(access.Admin, "garden")}
	first.must("POST", "/api/v1/agents", `{"id":"help","purpose":"help","model":"test/shop"}`)
	session := "/api/v1/sessions/" + string(router.SessionOf(first.run("help", `{"message":"our recipe"}`).RunID))
	first.must("DELETE", "/api/v1/agents/help", "")
	second.must("POST", "/api/v1/agents", `{"id":"help","name":"Gardener","purpose":"help","model":"test/shop"}`)

	first.must("POST", session+"/forget", "")

	assert.NotContains(t, first.must("GET", session, "").Body, "Gardener")
	second.refused(http.StatusNotFound, "session", "GET", session, "")
	assert.NotContains(t, second.must("GET", "/api/v1/usage", "").Body, "help")
}

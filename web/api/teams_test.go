package api_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/teams"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

const shopPath = "/api/v1/teams/shop"

// manager calls the routes for agents and teams with one token.
type manager struct {
	*webtest.Gateway
	t     *testing.T
	token string
}

func startManaging(t *testing.T, options webtest.Options) manager {
	return manager{webtest.Start(t, options), t, webtest.Token}
}

func (m manager) as(role access.Role, project string) manager {
	m.token = m.Key(role, project)
	return m
}

// answerOf makes a call that must succeed, and decodes what it returns.
func answerOf[T any](m manager, method, path, body string) (decoded T) {
	m.t.Helper()
	response := m.Call(m.token, method, path, body)
	require.Less(m.t, response.Status, http.StatusMultipleChoices, response.Body)
	require.NoError(m.t, json.Unmarshal([]byte(response.Body), &decoded))
	return decoded
}

func (m manager) item(method, path, body string) teams.Item {
	m.t.Helper()
	return answerOf[teams.Item](m, method, path, body)
}

func (m manager) ids(path string) (ids []string) {
	m.t.Helper()
	for _, items := range answerOf[map[string][]teams.Item](m, "GET", path, "") {
		for _, item := range items {
			ids = append(ids, item.ID)
		}
	}
	return ids
}

func (m manager) refused(method, path, body string, status int, mentions string) {
	m.t.Helper()
	response := m.Call(m.token, method, path, body)
	assert.Equal(m.t, status, response.Status, "%s %s: %s", method, path, response.Body)
	assert.Equal(m.t, "application/problem+json", response.Header.Get("Content-Type"))
	assert.Contains(m.t, response.Body, mentions)
}

// say has a new customer write, and returns the reply.
func (m manager) say(chat, text string) api.Line {
	m.Platform.Say(chat, "", text)
	lines := m.Await(func(t api.Transcript) bool { return t.ChatID == chat && webtest.Answered(t) }).Lines
	return lines[len(lines)-1]
}

func TestATeamIsMadeFiledCopiedAndDeleted(t *testing.T) {
	m := startManaging(t, webtest.Options{})
	made := m.Call(m.token, "POST", "/api/v1/teams", `{"id":"back","name":"Back office","members":["admin","workshop"],"folder":"north/staff"}`)
	assert.Equal(t, http.StatusCreated, made.Status, made.Body)
	assert.Equal(t, `"1"`, made.Header.Get("ETag"))
	back := m.item("GET", "/api/v1/teams/back", "")
	assert.JSONEq(t, `{"name":"Back office","members":["admin","workshop"],"folder":"north/staff"}`, string(back.Document))
	assert.Equal(t, "handoff", back.Strategy)

	m.item("POST", "/api/v1/teams/back/copy", `{"id":"spare"}`)
	m.item("PATCH", "/api/v1/teams/spare", `{"archived":true}`)
	assert.Equal(t, []string{"back", "shop"}, m.ids("/api/v1/teams"))
	assert.Equal(t, []string{"spare"}, m.ids("/api/v1/teams?archived=true"))
	assert.Equal(t, []string{"back"}, m.ids("/api/v1/teams?folder=north"))
	assert.Equal(t, []string{"workshop"}, m.ids("/api/v1/agents?search=WORK"))

	m.refused("DELETE", "/api/v1/agents/admin", "", http.StatusConflict, "team back")
	m.refused("GET", "/api/v1/agents/back", "", http.StatusNotFound, "no agent")
	assert.Equal(t, http.StatusNoContent, m.Call(m.token, "DELETE", "/api/v1/teams/back", "").Status)
	m.refused("GET", "/api/v1/teams/back", "", http.StatusNotFound, "no team")
	assert.Equal(t, back.Document, m.item("POST", "/api/v1/teams/back/revisions/1/restore", "").Document)
}

func TestAnEditAppliesFromTheNextTurnAndOutlivesARestart(t *testing.T) {
	m := startManaging(t, webtest.Options{})
	assert.Equal(t, "admin", m.say("1", "my invoice").Agent)
	assert.JSONEq(t, `{"turns":1,"edges":[{"from":"sales","to":"admin","count":1}]}`, m.Call(m.token, "GET", shopPath+"/traffic", "").Body)

	m.item("PATCH", "/api/v1/agents/sales", `{"instructions":"Mention ${HOME}."}`)
	m.item("PATCH", shopPath, `{"limits":{"max_hops":0}}`)
	m.say("2", "hello")
	assert.Contains(t, m.Models.Latest().System, "Mention ${HOME}.")
	assert.False(t, m.Models.Latest().Offers("transfer_to_admin"))

	m.Restart()
	assert.JSONEq(t, `{"differences":[{"field":"limits","to":{"max_hops":0}}]}`, m.Call(m.token, "GET", shopPath+"/diff?from=1", "").Body)
	m.item("POST", shopPath+"/revisions/1/restore?revision=2", "")
	assert.Equal(t, "admin", m.say("3", "my invoice").Agent)
	revisions := answerOf[map[string][]teams.Revision](m, "GET", shopPath+"/revisions?before=3", "")["revisions"]
	require.Len(t, revisions, 2)
	assert.Equal(t, revisions[0], answerOf[teams.Revision](m, "GET", shopPath+"/revisions/2", ""))
}

func TestMembersAreAddedReorderedAndRemoved(t *testing.T) {
	m := startManaging(t, webtest.Options{})
	m.item("POST", "/api/v1/agents", `{"id":"hire","purpose":"rentals","model":"test/hire"}`)
	assert.Equal(t, []string{"sales", "workshop", "admin", "hire"}, m.item("POST", shopPath+"/members", `{"agentId":"hire"}`).Members)
	m.item("PUT", shopPath+"/members", `{"members":["hire","admin","workshop","sales"]}`)
	m.item("DELETE", shopPath+"/members/workshop", "")
	assert.Equal(t, []string{"hire", "admin", "sales"}, m.ids(shopPath+"/members"))
	assert.Equal(t, "hire", m.say("1", "hello").Agent)

	health := answerOf[teams.Health](m, "GET", shopPath+"/health", "")
	assert.True(t, health.Healthy)
	assert.Len(t, health.Members, 3)
}

func TestTheKillSwitchKeepsCustomersFromTheModel(t *testing.T) {
	m := startManaging(t, webtest.Options{})
	assert.Equal(t, agents.Closed, m.item("PUT", "/api/v1/agents/sales/switch", `{"switch":"closed"}`).Switch)
	assert.Equal(t, agents.Closed, m.item("GET", shopPath, "").SwitchInEffect)
	m.say("1", "hello")
	assert.Empty(t, m.Models.Prompts())
	m.item("PUT", "/api/v1/agents/sales/switch", `{"switch":"open"}`)
	assert.Equal(t, "sales here", m.say("2", "hello").Text)
}

func TestATemplateMakesATeamThatIsExported(t *testing.T) {
	m := startManaging(t, webtest.Options{})
	assert.Contains(t, m.Call(m.token, "GET", "/api/v1/templates", "").Body, `"name":"debate"`)
	made := m.item("POST", "/api/v1/templates/debate/teams", `{"id":"panel","model":"test/any"}`)
	assert.Equal(t, "debate", made.Strategy)
	assert.Subset(t, answerOf[teams.Choices](m, "GET", "/api/v1/choices", "").Agents, made.Members)
	assert.Contains(t, m.Call(m.token, "GET", "/api/v1/export", "").Body, "  panel:\n")
	m.refused("POST", "/api/v1/templates/choir/teams", `{"id":"other","model":"test/any"}`, http.StatusNotFound, "no template")
}

func TestAProjectsKeyManagesOnlyItsOwn(t *testing.T) {
	m := startManaging(t, webtest.Options{})
	north, south := m.as(access.Admin, "north"), m.as(access.Admin, "south")
	assert.Equal(t, "north", north.item("POST", "/api/v1/agents", `{"id":"guide","model":"test/guide"}`).Project)
	north.item("POST", "/api/v1/teams", `{"id":"tours","members":["guide"]}`)
	assert.Equal(t, []string{"tours"}, north.ids("/api/v1/teams"))
	assert.Empty(t, south.ids("/api/v1/teams"))

	for _, path := range []string{"", "/members", "/health", "/traffic", "/revisions", "/revisions/1", "/diff?from=1&to=1"} {
		south.refused("GET", "/api/v1/teams/tours"+path, "", http.StatusNotFound, "no team")
	}
	for call, body := range map[string]string{
		"PATCH ": `{"name":"Mine"}`, "DELETE ": "", "POST /copy": `{"id":"mine"}`, "PUT /switch": `{"switch":"stopped"}`,
		"POST /revisions/1/restore": "", "POST /members": `{"agentId":"sales"}`, "PUT /members": `{"members":["guide"]}`, "DELETE /members/guide": "",
	} {
		method, path, _ := strings.Cut(call, " ")
		south.refused(method, "/api/v1/teams/tours"+path, body, http.StatusNotFound, "no team")
		m.as(access.Operator, "north").refused(method, "/api/v1/teams/tours"+path, body, http.StatusForbidden, "admin")
	}
	south.refused("POST", "/api/v1/teams", `{"id":"mine","members":["guide"]}`, http.StatusUnprocessableEntity, "unknown member")
	south.refused("POST", "/api/v1/agents", `{"id":"spy","model":"test/spy","project":"north"}`, http.StatusUnprocessableEntity, "body.project")
	for _, path := range []string{"/api/v1/choices?project=north", "/api/v1/export"} {
		assert.Contains(t, north.Call(north.token, "GET", path, "").Body, "guide")
		assert.NotContains(t, south.Call(south.token, "GET", path, "").Body, "guide")
	}
	assert.EqualValues(t, 1, m.as(access.Operator, "north").item("GET", "/api/v1/teams/tours", "").Revision)
}

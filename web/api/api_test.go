package api_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

type operation struct {
	method, template string
	Role             access.Role     `json:"x-role"`
	RequestBody      json.RawMessage `json:"requestBody"`
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

// at is the operation's path for the thing with an ID. Any other parameter is 1.
func (o operation) at(id string) string {
	return pathParameter.ReplaceAllString(strings.Replace(o.template, "{id}", id, 1), "1")
}

// operations lists every route, as the OpenAPI document has them.
func operations(admin caller) (all []operation) {
	document := jsonOf[struct {
		Paths map[string]map[string]operation
	}](admin, "GET", "/api/openapi.json", "")
	for template, methods := range document.Paths {
		for method, o := range methods {
			o.method, o.template = strings.ToUpper(method), template
			all = append(all, o)
		}
	}
	require.Greater(admin.t, len(all), 40)
	return all
}

func TestEveryRouteRefusesStrangersAlsoThroughALocalProxy(t *testing.T) {
	s := startShop(t, shopkeeper)
	before, trail := s.hear("my invoice"), s.admin.must("GET", "/api/v1/audit", "").Body
	target, err := url.Parse(s.URL)
	require.NoError(t, err)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	defer proxy.Close()
	proxied := *s.Gateway
	proxied.URL = proxy.URL
	require.Equal(t, http.StatusOK, proxied.Call(webtest.Token, "GET", "/api/agents", "").Status)

	unlisted := []operation{{method: "GET", template: "/api/openapi.json"}, {method: "GET", template: "/api/unknown"}, {method: "GET", template: "/v1/unknown"}}
	for _, o := range append(operations(s.admin), unlisted...) {
		id := "shop"
		if strings.Contains(o.template, "sessions") {
			id = before.ID
		}
		for _, g := range []*webtest.Gateway{s.Gateway, &proxied} {
			for _, headers := range [][]string{
				nil, {"X-Forwarded-For", "127.0.0.1"}, {"Cookie", "switchboard_console=admin.9999999999.AA"},
				{"Authorization", "Bearer "}, {"Authorization", "Bearer " + webtest.Token + "x"}, {"Authorization", "Basic " + webtest.Token},
			} {
				response := g.Do(o.method, o.at(id), `{"message":"hello"}`, headers...)
				assert.Equal(t, http.StatusUnauthorized, response.Status, "%s %s", o.method, o.template)
				assert.Equal(t, "Bearer", response.Header.Get("WWW-Authenticate"))
			}
		}
	}
	assert.Equal(t, before, s.Await(webtest.Answered))
	assert.Equal(t, trail, s.admin.must("GET", "/api/v1/audit", "").Body)
}

func TestEveryRouteAdmitsItsRoleAndThoseAbove(t *testing.T) {
	s := startShop(t, shopkeeper)
	all := operations(s.admin)
	for _, role := range access.Roles() {
		holder := caller{t, s.Gateway, s.Key(role, "")}
		for _, o := range all {
			require.Contains(t, access.Roles(), o.Role, o.template)
			assert.Equal(t, o.Role == access.Run, !strings.HasPrefix(o.template, "/api/v1/"), "a run-only key and %s", o.template)
			assert.True(t, o.method != "DELETE" || o.Role == access.Admin, "only admins delete: %s", o.template)
			response := holder.do(o.method, o.at("nothing"), "")
			assert.Equal(t, !access.Caller{Role: role}.May(o.Role), response.Status == http.StatusForbidden, "%s: %s %s: %s", role, o.method, o.template, response.Body)
			assert.NotEqual(t, http.StatusInternalServerError, response.Status, o.template)
		}
	}
}

func TestEveryBodyHasALimitOnItsSizeAndDepth(t *testing.T) {
	s := startShop(t, shopkeeper)
	large, deep := `{"text":"`+strings.Repeat("x", 1<<20)+`"}`, `{"a":`+strings.Repeat("[", 50_000)+strings.Repeat("]", 50_000)+`}`
	for _, o := range operations(s.admin) {
		if o.RequestBody == nil || strings.Contains(o.template, "/knowledge") { // whose bodies are documents
			continue
		}
		response := s.admin.do(o.method, o.at("shop"), deep, "Content-Type", "application/json")
		assert.Contains(t, []int{http.StatusBadRequest, http.StatusUnprocessableEntity}, response.Status, o.template)
		assert.Less(t, len(response.Body), 2000, "%s sends the input back", o.template)

		r := httptest.NewRequest(o.method, o.at("shop"), strings.NewReader(large))
		r.Header.Set("Authorization", "Bearer "+webtest.Token)
		w := httptest.NewRecorder() // over a socket, the refusal may cut the upload short
		s.Handler.ServeHTTP(w, r)
		if strings.HasSuffix(o.template, "/messages") { // which has room for a file
			assert.Contains(t, w.Body.String(), "body.text")
		} else {
			assert.Equal(t, http.StatusRequestEntityTooLarge, w.Code, o.template)
		}
	}
}

func TestAStoreThatIsDownIsExplainedToOperatorsOnly(t *testing.T) {
	s := startShop(t, shopkeeper)
	session, run := "/api/v1/sessions/"+s.hear("hello").ID, s.program.run("shop", `{"message":"hello"}`)
	s.Store.Down.Store(true)
	for _, r := range [][3]string{
		{"GET", "/api/v1/sessions"}, {"GET", session}, {"DELETE", session}, {"GET", session + "/export"}, {"GET", session + "/runs"},
		{"POST", session + "/takeover"}, {"POST", session + "/messages", `{"text":"Hi"}`}, {"GET", "/api/v1/approvals"},
		{"GET", "/api/v1/keys"}, {"POST", "/api/v1/keys", `{"name":"x","role":"run"}`}, {"GET", "/api/v1/audit"}, {"GET", "/api/agents"},
		{"POST", runsOf("shop"), `{"message":"hello"}`}, {"GET", "/api/v1/runs/" + run.RunID}, {"POST", "/api/v1/channels/phone/messages", `{"to":"8","text":"Hi"}`},
	} {
		s.admin.refused(http.StatusServiceUnavailable, webtest.ErrDown.Error(), r[0], r[1], r[2])
	}
	s.program.refused(http.StatusServiceUnavailable, `"it could not be done now"`, "GET", "/api/agents", "")

	s.Store.Down.Store(false)
	s.Store.Full.Store(true)
	s.program.refused(http.StatusServiceUnavailable, `"it could not be done now"`, "POST", runsOf("shop"), `{"message":"hello"}`)
	s.Store.Full.Store(false)
	assert.Equal(t, "sales here", s.program.run("shop", `{"message":"hello"}`).Content)
}

func TestBadInputIsNamed(t *testing.T) {
	s := startShop(t, shopkeeper)
	session := "/api/v1/sessions/" + s.hear("hello").ID
	for _, r := range [][4]string{
		{"query.limit", "GET", "/api/v1/sessions?limit=501"}, {"query.after", "GET", "/api/v1/sessions?after=nonsense"},
		{"query.state", "GET", "/api/v1/sessions?state=asleep"}, {"query.before", "GET", session + "?before=-1"},
		{"body.text", "POST", session + "/messages", `{"text":" "}`}, {"body.files", "POST", session + "/messages", `{"files":[{"name":"a","data":""}]}`},
		{"body.agent", "POST", session + "/reassign", `{"agent":"nobody"}`}, {"body.tier", "PATCH", session + "/attributes", `{"tier":"` + strings.Repeat("x", 1001) + `"}`},
		{"body.text", "POST", session + "/run/tell", `{"text":""}`}, {"body.role", "POST", "/api/v1/keys", `{"name":"x","role":"root"}`},
		{"body.name", "POST", "/api/v1/keys", `{"name":" ","role":"run"}`},
		{"body.template", "POST", "/api/v1/channels/phone/messages", `{"to":"8","template":{"name":"hello"}}`},
		{"body.message", "POST", runsOf("shop"), `{"message":" "}`}, {"body.session_id", "POST", runsOf("shop"), `{"message":"hi","session_id":"a"}`},
		{"body.message", "POST", runsOf("shop"), `{"message":"` + strings.Repeat("x", 65537) + `"}`},
	} {
		s.admin.refused(http.StatusUnprocessableEntity, r[0], r[1], r[2], r[3])
	}
	s.admin.refused(http.StatusNotFound, "PUT /api/v1/sessions", "PUT", "/api/v1/sessions", "")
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

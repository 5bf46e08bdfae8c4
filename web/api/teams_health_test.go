package api_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/tools/httptool"
	"switchboard/agents/tools/mcptool"
	"switchboard/secrets"
	"switchboard/teams"
	"switchboard/web/webtest"
)

func TestHealthProbesToolsAndRunsNone(t *testing.T) {
	untouched := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a tool was run") })
	up, down, untrusted := httptest.NewServer(untouched), httptest.NewServer(untouched), httptest.NewUnstartedServer(untouched)
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	untrusted.StartTLS()
	defer up.Close()
	defer untrusted.Close()
	down.Close()

	server := mcptool.New(mcptool.Options{Name: "mcp", URL: secrets.Secret(down.URL), Log: slog.New(slog.DiscardHandler)})
	defer func() { assert.NoError(t, server.Close()) }()
	tools, config := map[string]agents.Toolbox{"mcp": server}, webtest.Shop+"tools:\n  mcp: {type: mcp, url: '"+down.URL+"', tools: {find: {}}}\n"
	for name, at := range map[string]*httptest.Server{"up": up, "down": down, "untrusted": untrusted} {
		tool, err := httptool.New(httptool.Options{Name: name, Method: "POST", URL: secrets.Secret(at.URL + "/book?key=hunter2hunter2")})
		require.NoError(t, err)
		tools[name], config = tool, config+"  "+name+": {type: http, description: Books, url: '"+at.URL+"'}\n"
	}
	m := startManaging(t, webtest.Options{Config: config, Tools: tools})
	m.item("PATCH", "/api/v1/agents/workshop", `{"tools":["up","down","untrusted","mcp"]}`)

	health := answerOf[teams.Health](m, "GET", "/api/v1/agents/workshop/health", "")
	assert.False(t, health.Healthy)
	checks := health.Members[0].Checks[1:]
	assert.Equal(t, teams.Check{Kind: "tool", Name: "up", Status: "ok"}, checks[0])
	for i, cause := range []string{"refused", "certificate", "MCP server mcp"} {
		assert.Equal(t, "failed", checks[i+1].Status)
		assert.Contains(t, checks[i+1].Error, cause)
		assert.NotContains(t, checks[i+1].Error, "hunter2")
	}
}

// Package webtest runs a gateway for tests: a real router on the embedded store, behind its HTTP handler.
package webtest

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/configs"
	"switchboard/evals"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/sessions/sqlite"
	"switchboard/teams"
	"switchboard/web"
	"switchboard/web/access"
	"switchboard/web/api"
)

// Token is the admin token.
const Token = "an admin+token"

// Options say what a gateway runs. The zero value is the Shop on a Platform alone.
type Options struct {
	Script agentstest.Script
	// Config is a configuration file with no channels, and a team named shop. Its models are the Script's, and its tools are Tools.
	Config string
	Tools  map[string]agents.Toolbox
	Chat   func(*agents.Team) channels.Channel // makes a second channel, named "site"
	Notice string
	Store  sessions.Store // in place of an empty embedded one; the gateway closes it
	// Platforms makes more channels, by name, each for the team that it is given and in that team's project.
	Platforms map[string]string
}

// Gateway runs until its test ends.
type Gateway struct {
	URL       string
	Handler   http.Handler
	API       api.Client
	Service   *api.Service
	Store     *Store
	Platform  *Platform // the channel named "phone"
	Platforms map[string]*Platform
	Models    *agentstest.Models

	t       testing.TB
	options Options
	config  *configs.Config
	stop    func()

	knowledge map[string]api.KnowledgeIndex
}

// Start runs a gateway on a free port.
func Start(t testing.TB, o Options) *Gateway {
	store := o.Store
	if store == nil {
		embedded, err := sqlite.Open(t.Context(), t.TempDir())
		require.NoError(t, err)
		store = embedded
	}
	if o.Script == nil {
		o.Script = agentstest.ByTopic
	}
	g := &Gateway{t: t, options: o, Store: &Store{Store: store}, Models: agentstest.New(t, o.Script)}
	g.config = load(t, cmp.Or(o.Config, Shop))
	g.knowledge = openKnowledge(t, g.config)
	g.start("127.0.0.1:0")
	t.Cleanup(func() {
		g.stop()
		assert.NoError(t, store.Close())
	})
	return g
}

// Restart stops the gateway, and starts another at the same address on the same store.
func (g *Gateway) Restart() {
	g.stop()
	g.start(strings.TrimPrefix(g.URL, "http://"))
}

func (g *Gateway) start(address string) {
	log := slog.New(slog.DiscardHandler)
	catalog, err := teams.Open(g.t.Context(), teams.Options{Store: g.Store, Config: g.config, Parts: parts{g}, Log: log})
	require.NoError(g.t, err)
	g.Platform = &Platform{t: g.t, receiving: make(chan struct{})}
	routes := []router.Route{{Name: "phone", Channel: g.Platform, Team: "shop"}}
	if g.options.Chat != nil {
		routes = append(routes, router.Route{Name: "site", Channel: g.options.Chat(catalog.Team("shop")), Team: "shop"})
	}
	g.Platforms = map[string]*Platform{"phone": g.Platform}
	for name, team := range g.options.Platforms {
		g.Platforms[name] = &Platform{t: g.t, receiving: make(chan struct{})}
		routes = append(routes, router.Route{Name: name, Channel: g.Platforms[name], Team: team, Project: catalog.Team(team).Service.Project})
	}
	r := router.New(router.Options{Store: g.Store, Teams: catalog, Routes: routes, Log: log, Erasing: evals.Shelf{Store: g.Store}.Erase})
	g.Service = &api.Service{Router: r, Catalog: catalog, Store: g.Store, Guard: access.NewGuard(Token, access.Keys{Store: g.Store}), Version: "1.2.3", Log: log}
	g.Service.Knowledge = func() map[string]api.KnowledgeIndex { return g.knowledge }
	g.Handler = web.Handler(web.Options{Service: g.Service, Notice: g.options.Notice})

	listener, err := net.Listen("tcp", address)
	require.NoError(g.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	server := &httptest.Server{Listener: listener, Config: &http.Server{
		Handler: g.Handler, BaseContext: func(net.Listener) context.Context { return ctx },
	}}
	server.Start()
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	for _, platform := range g.Platforms {
		<-platform.receiving
	}

	g.URL, g.API = server.URL, api.Client{BaseURL: server.URL, Token: Token}
	g.stop = func() {
		cancel()
		server.Close() // waits for every handler
		running.Wait()
	}
}

// Response is an answer that was read whole.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do makes a request, with headers as pairs of name and value, and follows no redirect.
func (g *Gateway) Do(method, path, body string, headers ...string) Response {
	g.t.Helper()
	request, err := http.NewRequestWithContext(g.t.Context(), method, g.URL+path, strings.NewReader(body))
	require.NoError(g.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(g.t, err)
	answer, err := io.ReadAll(response.Body)
	require.NoError(g.t, err)
	require.NoError(g.t, response.Body.Close())
	return Response{Status: response.StatusCode, Header: response.Header, Body: string(answer)}
}

// Call is Do with a bearer token and a JSON body.
func (g *Gateway) Call(token, method, path, body string) Response {
	g.t.Helper()
	return g.Do(method, path, body, "Authorization", "Bearer "+token, "Content-Type", "application/json")
}

// Key makes an API key, and returns its token.
func (g *Gateway) Key(role access.Role, project string) string {
	_, token, err := g.Service.Guard.Create(g.t.Context(), access.Caller{Name: "Admin", Role: access.Admin}, "The "+string(role), role, project)
	require.NoError(g.t, err)
	return string(token)
}

// Await waits until the latest session is as wanted, and returns it.
func (g *Gateway) Await(wanted func(api.Transcript) bool) (latest api.Transcript) {
	g.t.Helper()
	require.Eventually(g.t, func() bool {
		list, err := g.API.List(g.t.Context(), "", 1)
		if err != nil || len(list.Sessions) == 0 {
			return false
		}
		latest, err = g.API.Read(g.t.Context(), list.Sessions[0].ID, 0, 0)
		return err == nil && wanted(latest)
	}, time.Minute, 5*time.Millisecond)
	return latest
}

// Answered is a session with nothing left to answer or to send.
func Answered(t api.Transcript) bool {
	return t.Waiting == 0 && t.Lines[len(t.Lines)-1].Delivery != channels.Pending
}

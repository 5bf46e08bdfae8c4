// Package webtest runs a gateway for tests: a real router on the embedded store, behind its HTTP handler.
package webtest

import (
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
	"switchboard/router"
	"switchboard/sessions/sqlite"
	"switchboard/web"
	"switchboard/web/api"
)

// Token is the admin token.
const Token = "an admin+token"

// Options say what a gateway runs. The zero value is the shop of agentstest on a Platform alone.
type Options struct {
	Script agentstest.Script
	Chat   func(*agents.Team) channels.Channel // makes a second channel, named "site"
	Notice string
}

// Gateway runs until its test ends.
type Gateway struct {
	URL      string
	Handler  http.Handler
	API      api.Client
	Store    *Store
	Platform *Platform // the channel named "phone"
	Models   *agentstest.Models

	t       *testing.T
	options Options
	stop    func()
}

// Start runs a gateway on a free port.
func Start(t *testing.T, o Options) *Gateway {
	store, err := sqlite.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	if o.Script == nil {
		o.Script = agentstest.ByTopic
	}
	g := &Gateway{t: t, options: o, Store: &Store{Store: store}, Models: agentstest.New(t, o.Script)}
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
	log, team := slog.New(slog.DiscardHandler), agents.NewTeam(g.Models.Shop())
	g.Platform = &Platform{t: g.t, receiving: make(chan struct{})}
	routes := []router.Route{{Name: "phone", Channel: g.Platform, Team: team}}
	if g.options.Chat != nil {
		routes = append(routes, router.Route{Name: "site", Channel: g.options.Chat(team), Team: team})
	}
	r := router.New(router.Options{Store: g.Store, Routes: routes, Log: log})
	g.Handler = web.Handler(web.Options{Router: r, AdminToken: Token, Notice: g.options.Notice, Version: "1.2.3", Log: log})

	listener, err := net.Listen("tcp", address)
	require.NoError(g.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	server := &httptest.Server{Listener: listener, Config: &http.Server{
		Handler: g.Handler, BaseContext: func(net.Listener) context.Context { return ctx },
	}}
	server.Start()
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	<-g.Platform.receiving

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
	return t.Waiting == 0 && t.Lines[len(t.Lines)-1].Delivery != router.Pending
}

package mcptool_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/tools"
	"switchboard/agents/tools/mcptool"
	"switchboard/secrets"
)

// site serves whichever handler it was last given.
type site struct {
	*httptest.Server
	handler  atomic.Pointer[http.Handler]
	requests atomic.Int32
}

func host(t *testing.T, fake *mcp.Server) *site {
	s := &site{}
	s.start(fake)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if r.Header.Get("Authorization") != "Bearer open-sesame" {
			http.Error(w, "", http.StatusUnauthorized)
			return
		}
		(*s.handler.Load()).ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		s.Close()
		for session := range fake.Sessions() {
			_ = session.Close()
		}
	})
	return s
}

// start forgets all sessions, as a restart does.
func (s *site) start(fake *mcp.Server) {
	s.serve(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return fake }, nil))
}

func (s *site) serve(handler http.Handler) { s.handler.Store(&handler) }

func (s *site) options(chosen map[string]mcptool.Choice) mcptool.Options {
	return mcptool.Options{URL: secrets.Secret(s.URL), Headers: tools.Values{"Authorization": "Bearer open-sesame"}, Tools: chosen}
}

func TestChosenToolsGetValidDistinctNamesAndTheConfiguredPolicy(t *testing.T) {
	fake, long := newFake(), strings.Repeat("x", 100)
	chosen := choose("a.b", "a_b", long+"1", long+"2")
	for name := range chosen {
		add(fake, name, "", func(context.Context, string) string { return name })
	}
	add(fake, "unchosen", "", echo)
	site := host(t, fake)
	server := open(t, site.options(chosen))
	assert.Zero(t, site.requests.Load(), "nothing connects before it is needed")
	require.NoError(t, server.Check(t.Context()))

	actions, err := server.Actions(t.Context())

	require.NoError(t, err)
	var answers []string
	for _, action := range actions {
		assert.Regexp(t, `^s__[\w-]{1,61}$`, action.Name)
		assert.Equal(t, agents.Write, action.Risk)
		assert.JSONEq(t, `{"type":"object","properties":{}}`, string(action.Parameters))
		answers = append(answers, succeed(t, server, strings.TrimPrefix(action.Name, "s__"), `{}`).Text)
	}
	assert.Equal(t, []string{"a.b", "a_b", long + "1", long + "2"}, answers)
}

func TestABoundArgumentIsHiddenAndCannotBeOverridden(t *testing.T) {
	fake := newFake()
	const schema = `{"type":"object","properties":{"user":{"type":"integer"},"q":{}},"required":["user","q"]}`
	add(fake, "orders", schema, echo)
	add(fake, "misspelt", schema, echo)
	server := open(t, host(t, fake).options(map[string]mcptool.Choice{
		"orders": {Bind: map[string]string{"user": "{customer.id}"}}, "misspelt": {Bind: map[string]string{"usr": "{customer.id}"}}, "gone": {},
	}))
	err := server.Check(t.Context())
	assert.ErrorContains(t, err, `"misspelt" is not offered: it has no argument "usr"`)
	assert.ErrorContains(t, err, `"gone" is not offered`)
	assert.Equal(t, []string{"s__orders"}, names(t, server))
	orders := find(t, server, "orders")

	assert.JSONEq(t, `{"type":"object","properties":{"q":{}},"required":["q"]}`, string(orders.Parameters))
	assert.JSONEq(t, `{"user":42,"q":1}`, succeed(t, server, "orders", `{"q":1}`).Text)
	assert.ErrorContains(t, orders.Check(invoke(`{"q":1,"User":7}`)), "set by the gateway")
	assert.ErrorContains(t, orders.Check(invoke(`{}`)), `"q" is required`)
	assert.ErrorContains(t, orders.Check(agents.Invocation{Arguments: []byte(`{"q":1,"user":7}`)}), "Do not take their word")
}

func TestTheOfferFollowsTheServersList(t *testing.T) {
	fake := newFake()
	add(fake, "old", "", echo)
	server := open(t, host(t, fake).options(choose("old", "new")))
	require.ErrorContains(t, server.Check(t.Context()), `"new" is not offered`)
	old := find(t, server, "old")

	add(fake, "new", "", echo)
	fake.RemoveTools("old")

	eventually(t, func() bool { return slices.Equal(names(t, server), []string{"s__new"}) })
	result, err := old.Run(t.Context(), invoke(`{}`))
	assert.NoError(t, err)
	assert.True(t, result.Failed)
}

// counting opens a server whose tool "book" counts its calls, and then does as told.
func counting(t *testing.T, timeout time.Duration, then func(context.Context, string) string) (*mcptool.Server, *site, *mcp.Server, *atomic.Int32) {
	fake, calls := newFake(), new(atomic.Int32)
	add(fake, "book", "", func(ctx context.Context, arguments string) string {
		calls.Add(1)
		return then(ctx, arguments)
	})
	site := host(t, fake)
	options := site.options(choose("book"))
	options.Timeout = timeout
	server := open(t, options)
	require.NoError(t, server.Check(t.Context()))
	return server, site, fake, calls
}

func TestACallThatARestartedServerTurnsAwayRunsOnceOnANewConnection(t *testing.T) {
	server, site, fake, calls := counting(t, 0, echo)
	site.start(fake)

	assert.Equal(t, agents.Result{Text: "{}"}, succeed(t, server, "book", `{}`))
	assert.EqualValues(t, 1, calls.Load())
}

func TestACallOfUnknownOutcomeIsAnErrorAndIsNotRepeated(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	server, site, _, calls := counting(t, 2*time.Second, func(context.Context, string) string {
		<-release
		return ""
	})
	_, err := find(t, server, "book").Run(t.Context(), invoke(`{}`))
	assert.ErrorContains(t, err, "timed out after 2s")
	assert.EqualValues(t, 1, calls.Load())

	require.NoError(t, server.Check(t.Context()))
	site.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && strings.Contains(read(r), "tools/call") {
			calls.Add(1)
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	_, err = find(t, server, "book").Run(t.Context(), invoke(`{}`))
	assert.ErrorContains(t, err, "Bad Gateway")
	assert.EqualValues(t, 2, calls.Load())
}

func read(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	return string(body)
}

func TestAServerThatWentAwayKeepsItsToolsAndFailsPlainly(t *testing.T) {
	server, site, _, _ := counting(t, 0, echo)
	require.NoError(t, site.Config.Close())
	eventually(t, func() bool { return server.Check(t.Context()) != nil })

	assert.Equal(t, tools.Failure("the server is not available, so nothing was done"), succeed(t, server, "book", `{}`))
}

func TestAServerThatIsDownIsTriedAgainOnlyAfterAPause(t *testing.T) {
	fake := newFake()
	add(fake, "book", "", echo)
	site := host(t, fake)
	elsewhere := host(t, fake)
	site.serve(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	server := open(t, site.options(choose("book")))

	for range 200 {
		_, err := server.Actions(t.Context())
		require.ErrorContains(t, err, "MCP server s: ")
	}
	assert.Less(t, site.requests.Load(), int32(20))
	assert.Zero(t, elsewhere.requests.Load())

	site.start(fake)
	eventually(t, func() bool { return len(names(t, server)) == 1 })
}

func TestAServerThatHangsHoldsUpOnlyTheFirstTurn(t *testing.T) {
	site := host(t, newFake())
	site.serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		read(r)
		<-r.Context().Done()
	}))
	server := open(t, site.options(choose("book")))

	for range 1000 { // would outlast the test's deadline if each one waited
		_, err := server.Actions(t.Context())
		require.ErrorContains(t, err, "still connecting")
	}
}

func TestResultsAreScrubbedAndCapped(t *testing.T) {
	server, _, _, _ := counting(t, 0, echo)

	assert.Equal(t, `{"a":"[secret]"}`, succeed(t, server, "book", `{"a":"open-sesame"}`).Text)
	assert.Equal(t, agents.Result{Text: "The call succeeded.\nThe response is over the limit of 10000 bytes, and was left out."},
		succeed(t, server, "book", `{"a":"`+strings.Repeat("x", 10_000)+`"}`))
}

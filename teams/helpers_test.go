package teams_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/agents"
	"switchboard/agents/offline"
	"switchboard/configs"
	"switchboard/sessions/sqlite"
	"switchboard/teams"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const shop = `
providers: {p: {base_url: "http://localhost"}}
tools: {book: {type: http, description: Books, url: "http://localhost/book"}}
agents:
  sales: {model: offline, purpose: selling, instructions: first}
  repairs: {model: offline, purpose: mending}
teams:
  shop: {members: [sales, repairs]}
channels:
  site: {type: web, team: shop}
`

var (
	admin   = teams.Actor{Name: "admin"}
	sales   = agent("sales")
	theShop = team("shop")
)

func agent(id string) teams.Ref { return teams.Ref{Kind: configs.AgentKind, ID: id} }
func team(id string) teams.Ref  { return teams.Ref{Kind: configs.TeamKind, ID: id} }

// parts makes offline models. The model p/unbuildable cannot be made, and p/down cannot be reached.
type parts struct{}

type remote struct {
	agents.Model
	err error
}

func (r remote) Reach(context.Context) error { return r.err }

func (parts) Model(agent configs.Agent, ref configs.ModelRef) (agents.Model, error) {
	switch model := offline.New(agent.Purpose); ref {
	case configs.Offline:
		return model, nil
	case "p/unbuildable":
		return nil, errors.New("no such model")
	case "p/down":
		return remote{model, errors.New("connection refused")}, nil
	default:
		return remote{Model: model}, nil
	}
}

func (parts) Transcriber(configs.ModelRef) (agents.Transcriber, error) {
	return nil, errors.New("no transcriber")
}

type library []string

func (library) Search(context.Context, string) ([]agents.Passage, error) { return nil, nil }

func (parts) Knowledge(_ context.Context, names []string) (agents.Knowledge, error) {
	return library(names), nil
}

type toolbox struct{}

func (toolbox) Actions(context.Context) ([]agents.Action, error) { return nil, nil }

func (parts) Toolbox(string) (agents.Toolbox, error) { return toolbox{}, nil }

func env(name string) (string, bool) {
	value, ok := map[string]string{"KEY": "hushhush", "SWITCHBOARD_MODEL": "offline", "OPENAI_API_KEY": ""}[name]
	return value, ok
}

func load(t testing.TB, text string) *configs.Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	config, err := configs.Load(path, env)
	require.NoError(t, err)
	return config
}

func newStore(t testing.TB) teams.Store {
	t.Helper()
	store, err := sqlite.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

// gateway is a catalog whose calls must succeed.
type gateway struct {
	*teams.Catalog
	t testing.TB
}

func open(t testing.TB, store teams.Store, text string) gateway {
	t.Helper()
	catalog, err := teams.Open(t.Context(), teams.Options{Store: store, Config: load(t, text), Parts: parts{}})
	require.NoError(t, err)
	return gateway{catalog, t}
}

func (g gateway) must(item teams.Item, err error) teams.Item {
	g.t.Helper()
	require.NoError(g.t, err)
	return item
}

func (g gateway) get(ref teams.Ref) teams.Item {
	g.t.Helper()
	return g.must(g.Get(g.t.Context(), admin, ref))
}

func (g gateway) create(ref teams.Ref, document string) {
	g.t.Helper()
	g.must(g.Create(g.t.Context(), admin, ref, []byte(document)))
}

func (g gateway) patch(ref teams.Ref, patch string) teams.Item {
	g.t.Helper()
	return g.must(g.Patch(g.t.Context(), admin, ref, 0, []byte(patch)))
}

// run follows the store until the function that it returns is called.
func (g gateway) run() (stop func()) {
	ctx, cancel := context.WithCancel(g.t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		g.Run(ctx)
	}()
	return func() {
		cancel()
		<-done
	}
}

func (g gateway) instructions() string { return g.Team("shop").Member("sales").Instructions }

func as[E error](t *testing.T, err error) E {
	t.Helper()
	var typed E
	require.ErrorAs(t, err, &typed)
	return typed
}

func problemOf(t *testing.T, err error) configs.Problem {
	t.Helper()
	return as[*teams.InvalidError](t, err).Problems[0]
}

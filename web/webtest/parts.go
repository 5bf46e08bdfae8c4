package webtest

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/knowledge"
	"switchboard/configs"
	"switchboard/web/api"
)

// Shop is the default configuration. The model test/ID is the script's for the agent ID.
const Shop = `
providers:
  test: {base_url: "http://127.0.0.1:1/v1"}
agents:
  sales: {name: SALES, purpose: sales matters, model: test/sales}
  workshop: {name: WORKSHOP, purpose: workshop matters, model: test/workshop}
  admin: {name: ADMIN, purpose: admin matters, model: test/admin}
teams:
  shop: {name: Shop, members: [sales, workshop, admin]}
`

func load(t testing.TB, text string) *configs.Config {
	path := filepath.Join(t.TempDir(), "switchboard.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	config, err := configs.Load(path, func(string) (string, bool) { return "", false })
	require.NoError(t, err)
	return config
}

// parts implements teams.Parts.
type parts struct{ *Gateway }

func (p parts) Model(_ configs.Agent, ref configs.ModelRef) (agents.Model, error) {
	return p.Models.Agent(strings.TrimPrefix(string(ref), "test/")).Model, nil
}

func (parts) Transcriber(configs.ModelRef) (agents.Transcriber, error) {
	return nil, errors.New("this gateway transcribes nothing")
}

func (p parts) Knowledge(_ context.Context, names []string) (agents.Knowledge, error) {
	var sets []*knowledge.Index
	for _, name := range names {
		sets = append(sets, p.knowledge[name].Index)
	}
	return knowledge.Join(sets...), nil
}

func openKnowledge(t testing.TB, config *configs.Config) map[string]api.KnowledgeIndex {
	sets := map[string]api.KnowledgeIndex{}
	for name, spec := range config.Knowledge {
		index, err := knowledge.Open(t.Context(), knowledge.Options{Name: name, Paths: spec.Paths, Log: slog.New(slog.DiscardHandler)})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, index.Close()) })
		sets[name] = api.KnowledgeIndex{Index: index, Project: spec.Project}
	}
	return sets
}

func (p parts) Toolbox(name string) (agents.Toolbox, error) { return p.options.Tools[name], nil }

// Reload gives the gateway's catalog another configuration file.
func (g *Gateway) Reload(config string) {
	g.config = load(g.t, config)
	require.NoError(g.t, g.Service.Catalog.Reload(g.t.Context(), g.config, parts{g}))
}

package teams_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/teams"
)

const twoProjects = `
providers: {rival-ai: {base_url: "http://localhost", project: rival, prices: {m: {input: 1, output: 1}}}}
tools:
  rival-tool: {type: http, description: Books, url: "http://localhost/book", project: rival}
  clock: {type: http, description: Tells the time, url: "http://localhost/time"}
agents:
  rival-agent: {model: rival-ai/m, project: rival}
  common: {model: offline}
`

var acme = teams.Actor{Name: "key", Project: "acme"}

func TestAProjectCannotSeeAnothersThings(t *testing.T) {
	g, ctx, theirs := open(t, newStore(t), twoProjects), t.Context(), agent("rival-agent")
	failure := func(_ any, err error) error { return err }
	for _, err := range []error{
		failure(g.Get(ctx, acme, theirs)),
		failure(g.Patch(ctx, acme, theirs, 0, []byte("{}"))),
		failure(g.Patch(ctx, acme, agent("common"), 0, []byte("{}"))),
		failure(g.Draft(ctx, acme, theirs, []byte("{}"))),
		failure(g.Copy(ctx, acme, theirs, "mine")),
		failure(g.Revisions(ctx, acme, theirs, 0)),
		failure(g.Restore(ctx, acme, theirs, 0, 1)),
		failure(g.Health(ctx, acme, theirs)),
		failure(g.SetSwitch(ctx, acme, theirs, agents.Closed)),
		g.Delete(ctx, acme, theirs, 0),
	} {
		require.ErrorAs(t, err, new(*teams.NotFoundError))
	}
	choices, err := g.Choices(ctx, acme, "rival")
	require.NoError(t, err)
	assert.Equal(t, []string{"clock"}, choices.Tools)
	items, err := g.List(ctx, acme, teams.Filter{})
	require.NoError(t, err)
	exported, err := g.Export(ctx, acme)
	require.NoError(t, err)
	shown, err := json.Marshal([]any{choices, items, string(exported)})
	require.NoError(t, err)
	assert.NotContains(t, string(shown), "rival")
	assert.Empty(t, g.Teams(acme))
}

func TestAnothersThingIsRefusedAsIfItDidNotExist(t *testing.T) {
	with, without := open(t, newStore(t), twoProjects), open(t, newStore(t), `
tools: {clock: {type: http, description: Tells the time, url: "http://localhost/time"}}
agents: {common: {model: offline}}`)
	for document, ref := range map[string]teams.Ref{
		`{"model":"rival-ai/m"}`: agent("x"), `{"model":"offline","tools":["rival-tool","rival-tol"]}`: agent("x"),
		`{"members":["rival-agent","rival-agnt"]}`: team("x"), `{"members":["common"],"default_agent":"rival-agent"}`: team("x"),
		`{"model":"offline","project":"rival"}`: agent("x"),
	} {
		_, err := with.Create(t.Context(), acme, ref, []byte(document))
		_, absent := without.Create(t.Context(), acme, ref, []byte(document))
		assert.Equal(t, as[*teams.InvalidError](t, absent), as[*teams.InvalidError](t, err))
	}
}

func TestAProjectUsesWhatIsSharedAndCannotCloseIt(t *testing.T) {
	g := open(t, newStore(t), twoProjects)
	assert.Equal(t, "acme", g.must(g.Create(t.Context(), acme, team("mine"), []byte(`{"members":["common"]}`))).Project)
	g.must(g.SetSwitch(t.Context(), acme, team("mine"), agents.Stopped))
	assert.Empty(t, g.Team("common").Service.Switch)
	_, err := g.Patch(t.Context(), acme, team("mine"), 0, []byte(`{"project":null}`))
	assert.Equal(t, "project", problemOf(t, err).Field)
}

func TestAReusedIDKeepsItsPastToItself(t *testing.T) {
	g := open(t, newStore(t), twoProjects)
	require.NoError(t, g.Delete(t.Context(), admin, agent("rival-agent"), 0))
	g.must(g.Create(t.Context(), acme, agent("rival-agent"), []byte(`{"model":"offline"}`)))
	revisions, err := g.Revisions(t.Context(), acme, agent("rival-agent"), 0)
	require.NoError(t, err)
	assert.Len(t, revisions, 1)
	_, err = g.Restore(t.Context(), acme, agent("rival-agent"), 0, 1)
	require.ErrorAs(t, err, new(*teams.NotFoundError))
}

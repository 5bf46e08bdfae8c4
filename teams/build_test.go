package teams_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/strategies"
	"switchboard/configs"
	"switchboard/conversation"
	"switchboard/teams"
)

type desk struct{}

func (desk) Checkpoint(conversation.Journal, []agents.Attachment) error { return nil }
func (desk) Load(context.Context, string) ([]byte, error)               { return nil, os.ErrNotExist }
func (desk) Outlast() context.Context                                   { return context.Background() }
func (desk) Spend(conversation.Usage) error                             { return nil }

func TestEachStrategyHasATemplateThatAnswersOnTheOfflineModel(t *testing.T) {
	for _, name := range append(strategies.Names(), "shop") {
		t.Run(name, func(t *testing.T) {
			template, ok := configs.TemplateNamed(name)
			require.True(t, ok)
			dir := t.TempDir()
			require.NoError(t, os.CopyFS(dir, template.Files()))
			config, err := configs.LoadOnly(filepath.Join(dir, "switchboard.yaml"), env, "site")
			require.NoError(t, err)
			built, err := teams.Build(t.Context(), config, parts{})
			require.NoError(t, err)
			id := config.Channels["site"].Team
			if name != "shop" {
				assert.Equal(t, name, config.Teams[id].Strategy)
			}

			answer := built[id].Begin().Draft(t.Context(), agents.Turn{
				Handling: built[id].Default, Desk: desk{}, Lines: []conversation.Line{{Role: conversation.Customer, Text: "Hello, can you help?"}},
			})
			assert.Equal(t, conversation.Completed, answer.Record.Status, "%+v", answer.Record)
			assert.NotEmpty(t, answer.Text)
		})
	}
}

func TestATeamsKeysReachTheRunningTeam(t *testing.T) {
	built, err := teams.Build(t.Context(), load(t, `
knowledge: {own: {paths: [.]}, shared: {paths: [.]}}
agents:
  a: {model: offline, purpose: one, knowledge: [own]}
  b: {model: offline, purpose: two, context: summary, project: acme}
teams:
  inner: {members: [a], purpose: inside, strategy: coordinator}
  outer:
    members: [inner, b]
    project: acme
    knowledge: [shared]
    edges: [{from: inner, to: b}, {from: b, to: inner, type: delegate, when: stuck}]
    interaction: collaborative
    user_input: false
    escalation: {hours: {daily: 24h}}
`), parts{})
	require.NoError(t, err)

	outer := built["outer"]
	assert.Equal(t, library{"own", "shared"}, outer.Member("inner").Team.Member("a").Knowledge)
	assert.Equal(t, library{"own"}, built["inner"].Member("a").Knowledge)
	assert.Equal(t, []agents.Edge{{From: "inner", To: "b", Handoff: true, Delegate: true}, {From: "b", To: "inner", Delegate: true, When: "stuck"}}, outer.Edges)
	assert.Equal(t, agents.Interaction{PauseBetweenTurns: true, InputTimeout: 10 * time.Minute, MaxSelfAnswers: 5}, outer.Interaction)
	assert.Equal(t, []int{10, 3}, []int{outer.Parallel, built["inner"].Parallel})
	now := time.Now()
	assert.Equal(t, now, outer.Service.Escalation.Opens(now))
	assert.True(t, outer.Member("b").Briefed)
	assert.False(t, built["b"].Lead().Briefed)
	assert.Equal(t, "acme", built["b"].Service.Project)
}

func TestOnlyAChangeOfShapeChangesTheRevisionThatRunsResumeOn(t *testing.T) {
	g := open(t, newStore(t), shop)
	g.create(team("outer"), `{"members":["shop"]}`)
	before, untouched := g.Team("outer").Revision, g.Team("repairs")

	g.patch(sales, `{"instructions":"other","model":"p/m"}`)
	g.patch(theShop, `{"instructions":"other","limits":{"max_tokens":5}}`)
	assert.Equal(t, before, g.Team("outer").Revision)
	assert.Same(t, untouched, g.Team("repairs"))

	g.patch(theShop, `{"strategy":"sequential"}`)
	assert.NotEqual(t, before, g.Team("outer").Revision)
}

func TestRunningAnAgentAloneIsNoWayRoundItsTeam(t *testing.T) {
	g := open(t, newStore(t), shop)
	g.create(team("outer"), `{"members":["shop"],"approve_from":"write"}`)
	g.patch(theShop, `{"approval":"always"}`)
	assert.Equal(t, agents.Always, g.Team("sales").Approval)
	assert.Equal(t, agents.Write, g.Team("sales").ApproveFrom)

	g.must(g.SetSwitch(t.Context(), admin, theShop, agents.Closed))
	g.must(g.SetSwitch(t.Context(), admin, agent("repairs"), agents.Stopped))
	for id, want := range map[string]agents.Switch{"sales": agents.Closed, "repairs": agents.Stopped, "shop": agents.Stopped, "outer": agents.Stopped} {
		assert.Equal(t, want, g.Team(id).Service.Switch, id)
	}
}

func TestHealthNamesWhatCannotBeReached(t *testing.T) {
	g := open(t, newStore(t), shop)
	g.patch(sales, `{"model":"p/up","fallback_model":"p/down","tools":["book"]}`)
	health, err := g.Health(t.Context(), admin, theShop)
	require.NoError(t, err)
	assert.Equal(t, teams.Health{Members: []teams.MemberHealth{
		{ID: "sales", Checks: []teams.Check{
			{Kind: "model", Name: "p/up", Status: "ok"},
			{Kind: "fallback_model", Name: "p/down", Status: "failed", Error: "connection refused"},
			{Kind: "tool", Name: "book", Status: "unchecked"},
		}},
		{ID: "repairs", Healthy: true, Checks: []teams.Check{{Kind: "model", Name: "offline", Status: "unchecked"}}},
	}}, health)
}

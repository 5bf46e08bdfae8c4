package agents_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/conversation"
)

func TestATurnStartsOverThreeTimesAtMostOnOneBudget(t *testing.T) {
	var drop context.CancelFunc
	var run *agents.Run
	run = agents.NewTeam(fake.New(t, func(fake.Prompt) fake.Reply {
		if run.IfRestartable(drop) {
			return fake.Reply{Err: context.Canceled}
		}
		return done
	}).Shop()).Begin()

	a := agents.Answer{Dropped: true}
	for a.Dropped {
		ctx, cancel := context.WithCancel(t.Context())
		drop = cancel
		a = run.Draft(ctx, fake.Turn("hi"))
	}

	assert.Equal(t, "Done.", a.Text)
	assert.Len(t, a.Record.Steps, 7)
	assert.Equal(t, "4/sales/1", a.Record.Steps[6].Path)
}

func TestAnAbandonedRunRemembersItsSideEffects(t *testing.T) {
	team, desk := agents.NewTeam(equipped(fake.New(t, callThenRepeat(fake.Call("book"))), fake.NewTool("book", agents.Write))), &fake.Desk{}
	team.Begin().Draft(t.Context(), agents.Turn{Lines: []conversation.Line{customer("go")}, Desk: desk})

	a := fake.Resume(team, desk.Journal()).Abandon()

	assert.Equal(t, conversation.Cancelled, a.Record.Status)
	assert.Equal(t, []string{"book"}, a.Unsure)
}

func TestAProbeSendsTheRealPromptOnceAndRunsNothing(t *testing.T) {
	models, book := fake.New(t, inOrder(fake.Call("book"), busy)), fake.NewTool("book", agents.Write)
	team := agents.NewTeam(equipped(models, book))

	require.NoError(t, team.Probe(t.Context(), team.Lead(), team.Lead().Model))
	require.ErrorContains(t, team.Probe(t.Context(), team.Lead(), team.Lead().Model), "503")

	assert.Len(t, models.Prompts(), 2)
	assert.True(t, models.Latest().Offers("book") && models.Latest().Offers("transfer_to_admin"))
	assert.Empty(t, book.Calls())
}

func TestABriefedLeadIsBriefedByWhoeverMayReadTheConversation(t *testing.T) {
	models := fake.New(t, inOrder(done))
	team := withGarage(models)
	team.Members[0].Briefed = true

	draft(team, fake.Turn("my secret is PLUM"))
	assert.Equal(t, "bikes sales", models.Order())
	assert.False(t, models.Latest().Mentions("PLUM"))

	team.Members = team.Members[:1]
	assert.Contains(t, draft(team, fake.Turn("hi")).Record.Problem, "context: summary")
}

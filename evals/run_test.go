package evals_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/evals"
)

func run(t *testing.T, team agents.Team, handling, message, expected string) evals.Result {
	c := evals.Case{Name: message, Team: team.ID, Handling: handling, Conversation: []evals.Line{{Customer: message}}, Expect: evals.Expect{Agent: expected}}
	return evals.Run(t.Context(), []evals.Saved{{Case: c}}, map[string]*agents.Team{"shop": agents.NewTeam(team)}, nil).Results[0]
}

// forbidden is a predictor that must not be asked.
type forbidden struct{}

func (forbidden) Predict(agents.Situation) agents.Prediction { panic("the predictor was asked") }

func TestACaseStartsInsideANestedTeamAndTeachesNoPredictor(t *testing.T) {
	models := agentstest.New(t, agentstest.ByTopic)
	inner, outer := models.Shop(), models.Shop()
	inner.ID, inner.Predictor, outer.Predictor = "back", forbidden{}, forbidden{}
	outer.Default, outer.Members = "front", []*agents.Agent{models.Agent("front"), {ID: "back", Name: "Back office", Team: agents.NewTeam(inner)}}

	result := run(t, outer, "workshop", "my invoice", "admin")

	assert.Equal(t, evals.Passed, result.Verdict, result.Reasons)
	assert.Equal(t, "workshop admin", models.Order())
}

func TestWhatKeepsACaseFromBeingJudgedIsAnError(t *testing.T) {
	shop := agentstest.New(t, agentstest.ByTopic).Shop()
	closed, stopped, renamed := shop, shop, shop
	closed.Service.Switch, stopped.Service.Switch, renamed.ID = agents.Closed, agents.Stopped, "gone"
	crashing := agentstest.New(t, func(agentstest.Prompt) agentstest.Reply { panic("a bug") }).Shop()

	assert.Equal(t, evals.Passed, run(t, closed, "", "hello", "sales").Verdict)
	for cause, result := range map[string]evals.Result{
		"stopped":         run(t, stopped, "", "hello", "sales"),
		"no team":         run(t, renamed, "", "hello", "sales"),
		`agent "returns"`: run(t, shop, "", "hello", "returns"),
		"a bug":           run(t, crashing, "", "hello", "sales"),
	} {
		if assert.Equal(t, evals.Errored, result.Verdict, cause) {
			assert.Contains(t, result.Reasons[0], cause)
		}
	}
}

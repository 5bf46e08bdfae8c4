package agents_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/conversation"
)

func TestEdgesDecideTheToolsAndADelegateSeesOnlyItsTask(t *testing.T) {
	models := fake.New(t, func(p fake.Prompt) fake.Reply {
		if p.Agent == "admin" {
			return fake.Say("40 euros")
		}
		return callThenRepeat(fake.Delegate("admin", "find the bill"))(p)
	})
	team := models.Shop()
	team.Edges = []agents.Edge{{From: "sales", To: "workshop", Handoff: true, When: "it is broken"}, {From: "sales", To: "admin", Handoff: true, Delegate: true}}

	a := draft(team, fake.Turn("what do I owe?"))

	offered := map[string]string{}
	for _, tool := range models.Latest().Tools {
		offered[tool.Name] = tool.Description
	}
	assert.Equal(t, map[string]string{"transfer_to_workshop": "it is broken", "transfer_to_admin": "admin matters", "delegate_to_admin": "admin matters"}, offered)
	assert.Equal(t, []string{"find the bill"}, models.Of("admin")[0].Texts())
	assert.False(t, models.Of("admin")[0].Offers("transfer_to_sales"))
	assert.Equal(t, "sales: 40 euros", a.Handling+": "+a.Text)
}

func TestABriefedMemberSeesOnlyABriefAndDoesNotKeepTheSession(t *testing.T) {
	for arguments, order := range map[string]string{`{"brief":"wants a bill"}`: "sales admin", `{}`: "sales sales admin"} {
		models := fake.New(t, func(p fake.Prompt) fake.Reply {
			if p.Offers("look") {
				return fake.Call("look").And(fake.CallWith("transfer_to_admin", arguments))
			}
			return fake.Say("wants a bill")
		})
		team := equipped(models, fake.NewTool("look", agents.Read))
		team.Members[2].Briefed = true

		a := draft(team, fake.Turn("my secret is PLUM"))

		assert.Equal(t, order, models.Order())
		assert.Equal(t, []string{"A teammate hands you a customer, with this brief:\n\nwants a bill"}, models.Latest().Texts())
		assert.Equal(t, "admin for sales", a.Record.Agent+" for "+a.Handling)
	}
}

// withGarage is the shop with a team of bikes and scooters in place of its workshop.
func withGarage(models *fake.Models) agents.Team {
	garage, team := models.Shop(), models.Shop()
	garage.ID, garage.Default, garage.Members = "garage", "bikes", []*agents.Agent{models.Agent("bikes"), models.Agent("scooters")}
	garage.Members[1].Tools = []agents.Toolbox{fake.NewTool("book", agents.Write)}
	team.Members[1] = &agents.Agent{ID: "garage", Name: "Garage", Team: agents.NewTeam(garage)}
	return team
}

func TestATeamAsAMemberKeepsTheSessionAndHandsItBackOut(t *testing.T) {
	models := fake.New(t, inOrder(fake.Transfer("garage"), fake.Transfer("scooters"), done, fake.Call("book", "transfer_to_admin"), done))
	team, turn := withGarage(models), fake.Turn("my scooter")

	turn.Handling = draft(team, turn).Handling
	assert.Equal(t, "garage/scooters", turn.Handling)

	assert.Equal(t, "admin", draft(team, turn).Handling)
	assert.Equal(t, "sales bikes scooters scooters admin", models.Order())
	assert.Equal(t, "book worked", models.Latest().Last())
}

func TestHopsCountThroughTeamsAndTheNextMessageHasItsOwn(t *testing.T) {
	models := fake.New(t, func(p fake.Prompt) fake.Reply {
		for _, next := range []string{"garage", "scooters", "admin"} {
			if p.Offers("transfer_to_" + next) {
				return fake.Transfer(next)
			}
		}
		return done
	})
	team, turn := withGarage(models), fake.Turn("hm")
	team.Limits.MaxHops = 2

	turn.Handling = draft(team, turn).Handling
	assert.Equal(t, "sales bikes scooters", models.Order())

	a := draft(team, turn)
	assert.Equal(t, conversation.Completed, a.Record.Status)
	assert.Equal(t, "admin", a.Handling)
}

func BenchmarkATurnOfOneCall(b *testing.B) {
	spec := fake.New(b, nil).Shop()
	spec.Members[0].Model = instant{}
	team, turn := agents.NewTeam(spec), agents.Turn{Lines: append(history(10), customer("hi")), Desk: &fake.Desk{}}
	b.ReportAllocs()
	for b.Loop() {
		team.Begin().Draft(b.Context(), turn)
	}
}

type instant struct{}

func (instant) Name() string { return "instant" }

func (instant) Complete(context.Context, agents.Request) (agents.Completion, error) {
	return done.Completion, nil
}

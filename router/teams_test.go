package router_test

import (
	"testing"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/agents/strategies"
	"switchboard/router"
	"switchboard/texts"
)

func (w *world) strategy(name string, mode agents.Interaction) {
	w.team.Interaction, w.team.Interaction.InputTimeout = mode, 30*time.Second
	w.NoError(strategies.Apply(name, strategies.Settings{}, &w.team))
}

// inquisitive has workshop ask the customer a question, and everyone else pass on what they were last told.
func inquisitive() fake.Script {
	return func(p fake.Prompt) fake.Reply {
		switch {
		case !p.Fresh():
			return fake.Say("told " + p.Last())
		case p.Agent == "workshop":
			return fake.CallWith("ask_user", `{"question":"Which bike?"}`)
		}
		return fake.Say(p.Agent + " here")
	}
}

func TestASupervisedTeamWaitsThroughARestartAndThenCarriesOn(t *testing.T) {
	onBothStores(t, inquisitive, func(w *world) {
		w.strategy("sequential", agents.Interaction{UserInput: true})
		w.start()
		w.say("ana", "hi")
		w.say("ben", "hi")
		w.Zero(w.Working())
		w.restart()
		w.say("ana", "the red one")
		w.heard("ana", "Which bike?", "admin here")
		w.True(w.models.Latest().Mentions("told the red one"))
		w.heard("ben", "Which bike?")
		w.pass(31 * time.Second)

		w.heard("ben", "Which bike?", "admin here")
		w.True(w.models.Latest().Mentions("did not answer"))
		w.Len(w.models.Of("sales"), 2)
	})
}

func TestAnAutonomousTeamNeverAsksTheCustomer(t *testing.T) {
	onBothStores(t, inquisitive, func(w *world) {
		w.strategy("sequential", agents.Interaction{MaxSelfAnswers: 5})
		w.start()
		w.crashBeforeSave(1)
		w.say("ana", "hi")
		w.start()
		w.pass(10 * time.Second)

		w.heard("ana", "admin here")
		w.True(w.models.Latest().Mentions("told sales here"))
	})
}

func TestACollaborativeTeamPausesAfterEachMemberThroughRestarts(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.strategy("sequential", agents.Interaction{UserInput: true, PauseBetweenTurns: true})
		w.start()
		for _, words := range []string{"hi", "", "in French", "hi", "stop"} {
			w.say("ana", words)
			w.restart()
		}

		paused := " here\n\n" + text(texts.Paused)
		w.heard("ana", "sales"+paused, "workshop"+paused, "admin here", "sales"+paused, text(texts.Stopped))
		w.Equal("sales workshop admin sales", w.models.Order())
		w.True(w.models.Of("admin")[0].Mentions("The customer writes: in French"))
	})
}

func TestALeadOnlyChannelOffersNoMembersAndTheAPIDoes(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.route.LeadOnly = true
		w.strategy("coordinator", agents.Interaction{})
		w.start()
		w.say("ana", "hi")
		w.False(w.models.Latest().Offers("delegate_to_admin"))
		w.ask(router.Question{Text: "hi"})
		w.True(w.models.Latest().Offers("delegate_to_admin"))
	})
}

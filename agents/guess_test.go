package agents_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/agents/strategies"
	"switchboard/conversation"
)

// hunch is a predictor that always names the same member, and notes what it is taught.
type hunch struct {
	member  string
	lessons []string
}

func (h *hunch) Predict(agents.Situation) agents.Prediction { return h }

func (h *hunch) Target() (string, bool) { return h.member, true }

func (h *hunch) Learn(chosen string, worth agents.Worth) {
	h.lessons = append(h.lessons, chosen+" "+[]string{"moot", "paid", "wasted"}[worth])
}

func slowly(script fake.Script) fake.Script {
	return func(p fake.Prompt) fake.Reply { return script(p).After(time.Second) }
}

func expectingAdmin(models *fake.Models) (agents.Team, *hunch) {
	team, h := models.Shop(), &hunch{member: "admin"}
	team.Predictor = h
	return team, h
}

func guesses(run conversation.Run) []conversation.Step {
	return slices.DeleteFunc(slices.Clone(run.Steps), func(s conversation.Step) bool { return s.Kind != conversation.Guess })
}

func TestARightGuessSparesTheCustomerTheSecondWait(t *testing.T) {
	for _, strategy := range []string{"handoff", "router"} {
		synctest.Test(t, func(t *testing.T) {
			models := fake.New(t, slowly(fake.ByTopic))
			team, h := expectingAdmin(models)
			require.NoError(t, strategies.Apply(strategy, strategies.Settings{}, &team))

			text, run := ask(team, customer("my invoice"))

			assert.Equal(t, "admin here", text)
			assert.Equal(t, time.Second, run.Took)
			assert.Len(t, models.Prompts(), 2)
			assert.Equal(t, []string{
				"1/sales/1 model test/sales", "1/sales/handoff handoff admin", "1/sales/guess guess admin", "1/admin/1 model test/admin",
			}, trace(run))
			assert.Equal(t, conversation.Done, guesses(run)[0].Outcome)
			assert.Equal(t, time.Second, guesses(run)[0].Took)
			assert.ElementsMatch(t, []string{"admin paid", "admin moot"}, h.lessons)
		})
	}
}

// dear is a model whose tokens cost one each, and that is slow to notice that it was cancelled.
type dear struct{ agents.Model }

func (dear) Spare() bool { return true }

func (dear) Cost(u conversation.Usage) float64 { return float64(agents.Tokens(u)) }

func (dear) Complete(ctx context.Context, _ agents.Request) (agents.Completion, error) {
	<-ctx.Done()
	<-time.After(time.Minute)
	return agents.Completion{}, ctx.Err()
}

func TestADiscardedGuessIsSpendButNeitherHoldsUpNorLimitsTheTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		models := fake.New(t, slowly(func(p fake.Prompt) fake.Reply {
			reply := fake.ByTopic(p)
			reply.Usage.Input = 1
			return reply
		}))
		team, h := expectingAdmin(models)
		team.Members[2].Model = dear{team.Members[2].Model}
		team.Limits.MaxIterations, team.Limits.MaxTokens, team.Limits.MaxSpend = 2, 2, 1
		turn, desk := fake.Turn("a repair"), &fake.Desk{}
		turn.Desk, team.Limits.MaxHops = desk, 1

		a := draft(team, turn)

		assert.Equal(t, "workshop here", a.Text)
		assert.Equal(t, 2*time.Second, a.Record.Took)
		require.Len(t, guesses(a.Record), 1)
		discarded := guesses(a.Record)[0]
		assert.Equal(t, conversation.NotDone, discarded.Outcome)
		assert.Equal(t, time.Second, discarded.At)
		assert.Greater(t, discarded.Usage.Cost, 10.0)
		assert.Equal(t, 2+discarded.Usage.Input, a.Record.Usage.Input)
		desk.DailyTokens = a.Record.Usage.Input
		assert.Error(t, desk.Spend(conversation.Usage{}), "the day has been charged for it")
		assert.Equal(t, []string{"workshop wasted"}, h.lessons)
		<-time.After(time.Minute) // and synctest fails if its goroutine is left
	})
}

func TestAGuessRunsNoToolAndShowsNoWordBeforeTheTransfer(t *testing.T) {
	for _, message := range []string{"my invoice", "hello"} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			models := fake.New(t, func(p fake.Prompt) fake.Reply {
				if p.Agent == "sales" {
					return fake.ByTopic(p).After(time.Second)
				} else if !p.Fresh() {
					return fake.Say("Billed.")
				}
				reply := fake.Call("bill")
				reply.Text = "One moment."
				return reply
			})
			team, _ := expectingAdmin(models)
			bill := fake.NewTool("bill", agents.Write)
			team.Members[2].Tools = []agents.Toolbox{bill}
			var early []string
			turn := fake.Turn(message)
			turn.Preview = func(text string) {
				if text != "sales here" && (time.Since(began) < time.Second || message == "hello") {
					early = append(early, text)
				}
			}
			time.AfterFunc(time.Second/2, func() {
				assert.Len(t, models.Of("admin"), 1)
				assert.Empty(t, bill.Calls())
			})

			draft(team, turn)

			assert.Empty(t, early)
			assert.Len(t, bill.Calls(), strings.Count(message, "invoice"))
		})
	}
}

// embedded is knowledge that gives its queries to a model.
type embedded struct {
	shelf
	model string
}

func (e embedded) Models() []string { return []string{e.model} }

func TestAGuessSendsNothingAnywhereNew(t *testing.T) {
	type shop struct {
		sales, admin *agents.Agent
		elsewhere    *fake.Models
		unread, read shelf
	}
	for name, c := range map[string]struct {
		change  func(shop)
		guessed bool
	}{
		"the same provider": {func(shop) {}, true},
		"another provider":  {func(s shop) { s.admin.Model = s.elsewhere.Agent("admin").Model }, false},
		"the provider of the fallback model": {func(s shop) {
			s.admin.Model, s.sales.Fallback = s.elsewhere.Agent("admin").Model, s.elsewhere.Agent("sales").Model
		}, false},
		"a briefed target":          {func(s shop) { s.admin.Briefed = true }, false},
		"knowledge of unknown kind": {func(s shop) { s.admin.Knowledge = s.unread }, false},
		"embeddings elsewhere":      {func(s shop) { s.admin.Knowledge = embedded{s.unread, "other/embed"} }, false},
		"embeddings here":           {func(s shop) { s.admin.Knowledge = embedded{s.read, "test/embed"} }, true},
		"embeddings that both use": {func(s shop) {
			s.sales.Knowledge, s.admin.Knowledge = embedded{s.read, "other/embed"}, embedded{s.read, "other/embed"}
		}, true},
		"a photo that only the target sees": {func(s shop) { s.admin.Vision = true }, false},
		"a photo that both see":             {func(s shop) { s.sales.Vision, s.admin.Vision = true, true }, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				models, elsewhere := fake.New(t, slowly(fake.ByTopic)), fake.New(t, fake.ByTopic)
				elsewhere.Provider = "other"
				team, _ := expectingAdmin(models)
				c.change(shop{team.Members[0], team.Members[2], elsewhere,
					func(string) ([]agents.Passage, error) { t.Error("it was searched"); return nil, nil },
					func(string) ([]agents.Passage, error) { return nil, nil }})
				line := customer("hello")
				line.Files = []conversation.File{{ID: "photo", MIME: "image/png"}}

				text, run := ask(team, line)

				assert.Equal(t, "sales here", text)
				assert.Empty(t, elsewhere.Prompts())
				assert.Equal(t, c.guessed, len(models.Of("admin")) > 0)
				assert.Equal(t, c.guessed, len(guesses(run)) > 0)
			})
		})
	}
}

func TestNothingIsGuessedAtABusyProviderOffTheEdgesOrPastALimit(t *testing.T) {
	for name, change := range map[string]func(*fake.Models, *agents.Team, *agents.Turn){
		"busy": func(models *fake.Models, _ *agents.Team, _ *agents.Turn) { models.Busy = true },
		"no edge": func(_ *fake.Models, team *agents.Team, _ *agents.Turn) {
			team.Edges = []agents.Edge{{From: "sales", To: "workshop", Handoff: true}}
		},
		"day used up": func(_ *fake.Models, _ *agents.Team, turn *agents.Turn) {
			turn.Desk = &fake.Desk{DailyTokens: 1}
			_ = turn.Desk.Spend(conversation.Usage{Input: 1})
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			models := fake.New(t, slowly(fake.ByTopic))
			team, _ := expectingAdmin(models)
			turn := fake.Turn("hello")
			change(models, &team, &turn)
			draft(team, turn)
			synctest.Wait()
			assert.Empty(t, models.Of("admin"), name)
		})
	}
}

func TestAGuessThatFailedIsAskedAgainOfTheSameModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		models := fake.New(t, func(p fake.Prompt) fake.Reply {
			if p.Agent == "admin" && p.At.Equal(began) {
				return fake.Reply{Err: &agents.ModelError{Err: errors.New("402 no credit")}}
			}
			return slowly(fake.ByTopic)(p)
		})
		team, h := expectingAdmin(models)
		team.Members[2].Fallback = models.Agent("spare").Model

		text, run := ask(team, customer("my invoice"))

		assert.Equal(t, "admin here", text)
		assert.Empty(t, models.Of("spare"))
		assert.Equal(t, "402 no credit", guesses(run)[0].Error)
		assert.Contains(t, h.lessons, "admin wasted")
	})
}

func TestAGuessWhosePromptWentStaleIsDiscarded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		models := fake.New(t, slowly(fake.ByTopic))
		team, _ := expectingAdmin(models)
		run := agents.NewTeam(team).Begin()
		time.AfterFunc(time.Second/2, func() { run.Tell("admin", "no refunds") })

		a := run.Draft(t.Context(), fake.Turn("my invoice"))

		assert.Equal(t, conversation.NotDone, guesses(a.Record)[0].Outcome)
		assert.True(t, models.Latest().Mentions("no refunds"))
	})
}

func TestADroppedDraftEndsItsGuessAndTeachesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		team, h := expectingAdmin(fake.New(t, slowly(fake.ByTopic)))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()

		a := agents.NewTeam(team).Begin().Draft(ctx, fake.Turn("my invoice"))

		assert.True(t, a.Dropped)
		assert.Positive(t, guesses(a.Record)[0].Usage.Input)
		assert.Empty(t, h.lessons)
	})
}

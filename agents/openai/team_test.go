package openai_test

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
	"switchboard/conversation"
	"switchboard/presets"
)

// stock is a toolbox with one tool, which has nothing to say.
type stock struct {
	mu     sync.Mutex
	looked []string
	risk   agents.Risk
}

func (s *stock) Actions(context.Context) ([]agents.Action, error) {
	return []agents.Action{{Tool: agents.Tool{Name: "look"}, Risk: cmp.Or(s.risk, agents.Read), Run: func(_ context.Context, call agents.Invocation) (agents.Result, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.looked = append(s.looked, string(call.Arguments))
		return agents.Result{}, nil
	}}}, nil
}

// shop is a team whose first agents, sales and workshop, have these models.
func shop(t *testing.T, tools *stock, models ...agents.Model) *agents.Team {
	spec := agentstest.New(t, agentstest.ByTopic).Shop()
	for i, model := range models {
		spec.Members[i].Model, spec.Members[i].Tools = model, []agents.Toolbox{tools}
	}
	return agents.NewTeam(spec)
}

func question(desk agents.Desk) agents.Turn {
	return agents.Turn{Handling: "sales", Desk: desk, Lines: []conversation.Line{{Role: conversation.Customer, Text: "Can you fit this tyre?"}}}
}

func draft(t *testing.T, tools *stock, models ...agents.Model) (string, conversation.Run) {
	answer := shop(t, tools, models...).Begin().Draft(t.Context(), question(nil))
	return answer.Text, answer.Record
}

// desk keeps the last journal, as a store would.
type desk struct {
	agents.Desk
	journal []byte
}

func (d *desk) Checkpoint(journal conversation.Journal, _ []agents.Attachment) (err error) {
	d.journal, err = json.Marshal(journal)
	return err
}

func (*desk) Outlast() context.Context { return context.Background() }

func (*desk) Spend(conversation.Usage) error { return nil }

func TestReasoningReturnsToItsProviderAfterARestart(t *testing.T) {
	for _, name := range thinkers {
		t.Run(name, func(t *testing.T) {
			look := openaitest.Reply{Calls: []openaitest.Call{{Name: "look"}}}
			server := openaitest.Play(t, name, openaitest.InOrder(look, openaitest.Say("Lost."), openaitest.Say("Yes.")))
			options, tools := play(t, name, "never").options, &stock{risk: agents.Write}
			var before desk
			shop(t, tools, newModel(t, server.URL, options)).Begin().Draft(t.Context(), question(&before))
			var stored conversation.Journal
			require.NoError(t, json.Unmarshal(before.journal, &stored))

			answer := shop(t, tools, newModel(t, server.URL, options)).Resume(stored).Draft(t.Context(), question(&desk{}))

			require.Equal(t, "Yes.", answer.Text, answer.Record.Problem)
			assert.Equal(t, server.Await(1).Thought(), server.Await(3).Messages[2].Thought)
			assert.Len(t, tools.looked, 1)
		})
	}
}

func TestATeamHandsOffToAnotherProviderMidTurnAndEachAgentPaysItsOwnPrice(t *testing.T) {
	look := openaitest.Reply{Calls: []openaitest.Call{{Name: "look"}}}
	leave := openaitest.Reply{Calls: append(openaitest.Transfer("workshop").Calls, look.Calls...)}
	at := func(t *testing.T, name string, price float64, replies ...openaitest.Reply) (*openaitest.Server, agents.Model) {
		server, options := openaitest.Play(t, name, openaitest.InOrder(replies...)), play(t, name, "always").options
		options.Price.Input = price
		return server, newModel(t, server.URL, options)
	}
	names := presets.Names()
	for i, from := range names {
		to := names[(i+3)%len(names)]
		t.Run(from+" to "+to, func(t *testing.T) {
			var tools stock
			_, sales := at(t, from, 1e4, look, leave)
			second, workshop := at(t, to, 1e5, look, openaitest.Say("Yes."))

			answer, run := draft(t, &tools, sales, workshop)

			require.Equal(t, "Yes.", answer, run.Problem)
			assert.Len(t, tools.looked, 3)
			assert.Len(t, second.Await(1).Messages, 6, "the system's, the customer's, and two calls with their results")
			costs := map[string]float64{}
			for _, step := range run.Steps {
				costs[step.Agent] += step.Usage.Cost
			}
			assert.Equal(t, map[string]float64{"sales": 2, "workshop": 20}, costs)
		})
	}
}

func TestAModelThatSaysNothingIsAskedOnceMoreAndThenFails(t *testing.T) {
	server := openaitest.New(t, openaitest.InOrder(openaitest.Reply{}, openaitest.Reply{Body: `{"choices":[]}`}))

	_, run := draft(t, &stock{}, newModel(t, server.URL, openai.Options{}))

	assert.Equal(t, conversation.Failed, run.Status)
	assert.Len(t, server.Requests(), 2)
}

func TestStreamedCallsThatCannotBeToldApartByIndexOrIDEachRun(t *testing.T) {
	call := func(arguments string) string {
		return delta(`{"tool_calls":[{"id":"same","function":{"name":"look","arguments":` + arguments + `}}]}`)
	}
	server := openaitest.New(t, openaitest.InOrder(openaitest.Events(call(`"{\"n\":1}"`), call(`"{\"n\":2}"`), stop), openaitest.Say("Yes.")))
	var tools stock

	answer, _ := draft(t, &tools, newModel(t, server.URL, openai.Options{Stream: "always"}))

	assert.Equal(t, "Yes.", answer)
	assert.ElementsMatch(t, []string{`{"n":1}`, `{"n":2}`}, tools.looked)
}

package openai_test

import (
	"context"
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
}

func (s *stock) Actions(context.Context) ([]agents.Action, error) {
	return []agents.Action{{Tool: agents.Tool{Name: "look"}, Risk: agents.Read, Run: func(_ context.Context, call agents.Invocation) (agents.Result, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.looked = append(s.looked, string(call.Arguments))
		return agents.Result{}, nil
	}}}, nil
}

// draft runs a turn of a shop whose first agents, sales and workshop, have these models.
func draft(t *testing.T, tools *stock, models ...agents.Model) (string, conversation.Run) {
	spec := agentstest.New(t, agentstest.ByTopic).Shop()
	for i, model := range models {
		spec.Members[i].Model, spec.Members[i].Tools = model, []agents.Toolbox{tools}
	}
	answer := agents.NewTeam(spec).Begin().Draft(t.Context(), agents.Turn{
		Handling: "sales", Lines: []conversation.Line{{Role: conversation.Customer, Text: "Can you fit this tyre?"}},
	})
	return answer.Text, answer.Record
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

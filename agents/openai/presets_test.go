package openai_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/openai"
	"switchboard/agents/openai/openaitest"
	"switchboard/presets"
)

// thinkers are the presets whose servers take their own reasoning back.
var thinkers = []string{"openai", "gemini", "openrouter", "deepseek", "ollama", "vllm", "llamacpp"}

var twoCalls = openaitest.Reply{Text: "One moment", Calls: []openaitest.Call{{Name: "look", Arguments: `{"n":1}`}, {Name: "look"}}}

// played is a model at a server that plays its provider.
type played struct {
	*openaitest.Server
	options openai.Options
}

func play(t *testing.T, name, stream string) played {
	preset := presets.Named(name)
	return played{openaitest.Play(t, name, openaitest.Always(twoCalls)), openai.Options{
		Name: name + "/small", API: preset.API, MaxTokensField: preset.MaxTokensField, Dialect: preset.Dialect,
		Stream: stream, MaxOutputTokens: 500,
	}}
}

// turn is a turn with some history, as far as it has come.
type turn struct{ agents.Request }

func newTurn() *turn {
	return &turn{agents.Request{System: "Be kind.", Tools: []agents.Tool{{Name: "look"}}, MustCall: true, Messages: []agents.Message{
		{Role: agents.User, Text: "Hello"}, {Role: agents.Assistant, Text: "Hi"}, {Role: agents.User, Text: "Is it in stock?"},
	}}}
}

// step asks a model that has just been started, and adds its calls as a journal gives them back, with their results.
// It returns the request as it arrived.
func (u *turn) step(t *testing.T, p played) openaitest.Request {
	t.Helper()
	completion, err := newModel(t, p.URL, p.options).Complete(t.Context(), u.Request)
	require.NoError(t, err)
	assert.Equal(t, int64(openaitest.InputTokens), completion.Usage.Input)
	journal, err := json.Marshal(completion)
	require.NoError(t, err)
	var stored agents.Completion
	require.NoError(t, json.Unmarshal(journal, &stored))

	u.Messages = append(u.Messages, agents.Message{Role: agents.Assistant, Text: stored.Text, Calls: stored.Calls, Reasoning: stored.Reasoning})
	for _, call := range stored.Calls {
		u.Messages = append(u.Messages, agents.Message{Role: agents.ToolResult, CallID: call.ID, Text: "result of " + call.Arguments})
	}
	return p.Await(len(p.Requests()))
}

// thoughts lists what came with each message that has calls, and checks that each call has its own result.
func thoughts(t *testing.T, request openaitest.Request) []string {
	t.Helper()
	var found []string
	for i, m := range request.Messages {
		for j, call := range m.ToolCalls {
			result := request.Messages[i+1+j]
			assert.Equal(t, []string{call.ID, "result of " + call.Arguments}, []string{result.ToolCallID, result.Content})
		}
		if len(m.ToolCalls) > 0 {
			found = append(found, m.Thought)
		}
	}
	return found
}

func TestATurnPassesBetweenAnyTwoProvidersAndEachGetsOnlyItsOwnReasoning(t *testing.T) {
	streamedOrNot(t, func(t *testing.T, stream string) {
		for _, from := range presets.Names() {
			for _, to := range presets.Names() {
				t.Run(from+" to "+to, func(t *testing.T) {
					first, second, turn := play(t, from, stream), play(t, to, stream), newTurn()
					second.options.Name += " elsewhere"

					own := turn.step(t, first).Thought()
					handedOver, handedBack := turn.step(t, second), turn.step(t, first)

					if !slices.Contains(thinkers, from) {
						own = ""
					}
					assert.Equal(t, []string{second.options.Dialect.StandIn}, thoughts(t, handedOver))
					assert.Equal(t, []string{own, first.options.Dialect.StandIn}, thoughts(t, handedBack))
				})
			}
		}
	})
}

func TestAnUnknownServerGetsItsReasoningBackInTheFieldThatItCameIn(t *testing.T) {
	streamedOrNot(t, func(t *testing.T, stream string) {
		for name, returned := range map[string]bool{"gemini": true, "openrouter": true, "llamacpp": true, "groq": false} {
			unknown, turn := play(t, name, stream), newTurn()
			unknown.options.Dialect = presets.Dialect{}

			own := turn.step(t, unknown).Thought()

			assert.Equal(t, returned, thoughts(t, turn.step(t, unknown))[0] == own, name)
		}
	})
}

func TestAStepIsStillTakenWhenItsFirstCallWasATransferAndIsGone(t *testing.T) {
	for _, name := range presets.Names() {
		t.Run(name, func(t *testing.T) {
			p, turn := play(t, name, "never"), newTurn()
			turn.step(t, p)
			turn.Messages[3].Text, turn.Messages[3].Calls = "", turn.Messages[3].Calls[1:]
			turn.Messages = slices.Delete(turn.Messages, 4, 5)

			request := turn.step(t, p)

			assert.Len(t, thoughts(t, request), 1)
			assert.NotContains(t, fmt.Sprint(request.Messages), "One moment")
		})
	}
}

func TestReasoningThatCannotBeReadIsTreatedAsAnotherModels(t *testing.T) {
	p, turn := play(t, "deepseek", "never"), newTurn()
	turn.step(t, p)
	turn.Messages[3].Reasoning.Data = json.RawMessage(`{"calls":7}`)

	assert.Equal(t, []string{" "}, thoughts(t, turn.step(t, p)))
}

func TestAnAnswerCarriesNoReasoning(t *testing.T) {
	for _, name := range thinkers {
		p := play(t, name, "always")
		server := openaitest.Play(t, name, openaitest.Always(openaitest.Say("Hi")))

		completion, err := newModel(t, server.URL, p.options).Complete(t.Context(), hello)

		require.NoError(t, err)
		assert.Equal(t, agents.Completion{Text: "Hi", Usage: completion.Usage}, completion, name)
	}
}

func TestEachProviderGetsTheOutputCapAndAForcedCallAsItTakesThem(t *testing.T) {
	for _, name := range presets.Names() {
		request := newTurn().step(t, play(t, name, "never"))

		assert.Equal(t, 500, cmp.Or(request.MaxTokens, request.MaxCompletionTokens), name)
		assert.Equal(t, name != "ollama" && name != "deepseek", request.ToolChoice == "required", name)
		assert.Equal(t, name == "openai", request.Responses, name)
	}
}

func TestStreamedReasoningDetailsGoBackWhole(t *testing.T) {
	details := func(items string) string { return delta(`{"reasoning_details":[` + items + `]}`) }
	completion, err := complete(t, "always", openaitest.Events(
		details(`{"type":"reasoning.text","index":0,"text":"a","format":"f","signature":null}`),
		details(`{"type":"reasoning.text","index":0,"text":"b"},{"type":"reasoning.text","index":0,"signature":"s","format":""}`),
		details(`{"type":"reasoning.text","index":1,"text":"c"}`),
		details(`{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted","data":"y"}`),
		delta(`{"tool_calls":[{"function":{"name":"look"}}]}`), stop,
	))

	require.NoError(t, err)
	var kept map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(completion.Reasoning.Data, &kept))
	assert.JSONEq(t, `[{"type":"reasoning.text","index":0,"text":"ab","format":"f","signature":"s"},
		{"type":"reasoning.text","index":1,"text":"c"},
		{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted","data":"y"}]`, string(kept["reasoning_details"]))
}

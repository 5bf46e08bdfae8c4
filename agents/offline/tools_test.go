package offline_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/offline"
)

func askDesk(t *testing.T, messages ...agents.Message) agents.Completion {
	t.Helper()
	completion, err := offline.New("bills").Complete(t.Context(), agents.Request{Messages: messages, Tools: []agents.Tool{
		{Name: "get_bill", Description: "Sends the guest their current bill", Parameters: []byte(`{"properties":{}}`)},
		{Name: "taxi", Description: "Orders a taxi", Parameters: []byte(`{"required":["time"]}`)},
		{Name: "transfer_to_spa", Description: "sauna, massage", Parameters: []byte(`{}`)},
	}})
	require.NoError(t, err)
	return completion
}

func TestOnlyAToolThatMatchesWellAndNeedsNoArgumentsIsCalled(t *testing.T) {
	for text, want := range map[string]string{
		"my bills, please":            "get_bill",
		"send me the current one":     "get_bill",
		"send me a towel":             "",
		"order a taxi":                "",
		"a sauna and a massage, bill": "transfer_to_spa",
	} {
		called := ""
		for _, call := range askDesk(t, user(text)).Calls {
			called += call.Name
		}
		assert.Equal(t, want, called, text)
	}
}

func TestAToolIsCalledOnceInEachTurnAndItsResultQuoted(t *testing.T) {
	calls := askDesk(t, user("my bill")).Calls
	require.Len(t, calls, 1)
	turn := []agents.Message{user("my bill"), {Role: agents.Assistant, Calls: calls}, {Role: agents.ToolResult, CallID: calls[0].ID, Text: "Room: 80\nBar: 9"}}

	answer := askDesk(t, turn...)

	assert.Equal(t, agents.Completion{Text: "From the tool `get_bill`:\n\n> Room: 80\n> Bar: 9"}, answer)
	assert.Len(t, askDesk(t, append(turn, agents.Message{Role: agents.Assistant, Text: answer.Text}, user("my bill"))...).Calls, 1)
}

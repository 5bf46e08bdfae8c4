package offline_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/knowledge"
	"switchboard/agents/offline"
)

// team is each agent's purpose.
type team map[string]string

var hotel = team{"desk": "rooms and bookings", "spa": "massages, sauna, booking a massage", "kitchen": "cafés, room service"}

func (team team) ask(t *testing.T, agent string, messages ...agents.Message) agents.Completion {
	t.Helper()
	request := agents.Request{Messages: messages, Tools: []agents.Tool{{Name: "weather", Description: "the forecast"}}}
	for _, id := range slices.Sorted(maps.Keys(team)) {
		if id != agent {
			request.Tools = append(request.Tools, agents.Tool{Name: agents.TransferPrefix + id, Description: team[id]})
		}
	}
	completion, err := offline.New(team[agent]).Complete(t.Context(), request)
	require.NoError(t, err)
	return completion
}

// route is the agent that has the message after the given one has seen it.
func (team team) route(t *testing.T, agent, text string) string {
	t.Helper()
	if calls := team.ask(t, agent, user(text)).Calls; len(calls) > 0 {
		return strings.TrimPrefix(calls[0].Name, agents.TransferPrefix)
	}
	return agent
}

func user(text string, passages ...agents.Passage) agents.Message {
	return agents.Message{Role: agents.User, Text: text, Passages: passages}
}

func TestAMessageMovesOnlyToTheOnePurposeThatMatchesBest(t *testing.T) {
	for text, want := range map[string]string{
		"Can I book a MASSAGE?":   "spa",
		"the cafe, please":        "kitchen",
		"my room":                 "desk", // a tie with a teammate
		"a massage and the cafe":  "desk", // a tie between teammates
		"and what about the rest": "desk",
		"the forecast":            "desk", // a tool that is no transfer
	} {
		assert.Equal(t, want, hotel.route(t, "desk", text), text)
	}
}

func TestOnlyTheCurrentWordsCountAndTheReasonNamesThem(t *testing.T) {
	completion := hotel.ask(t, "desk",
		user("room service cafe"), agents.Message{Role: agents.Assistant, Text: "room service cafe"},
		user("saunas?", agents.Passage{Text: "room service cafe"}))

	require.Len(t, completion.Calls, 1)
	assert.Equal(t, "transfer_to_spa", completion.Calls[0].Name)
	assert.JSONEq(t, `{"reason":"its purpose matches: sauna"}`, completion.Calls[0].Arguments)
	assert.Empty(t, completion.Text)
}

func TestARefusedTransferIsNotTriedAgain(t *testing.T) {
	transfer := hotel.ask(t, "desk", user("sauna")).Calls

	completion := hotel.ask(t, "desk", user("sauna"),
		agents.Message{Role: agents.Assistant, Calls: transfer}, agents.Message{Role: agents.ToolResult, CallID: transfer[0].ID})

	assert.Empty(t, completion.Calls)
	assert.NotEmpty(t, completion.Text)
}

func TestTheAnswerQuotesTheBestPassageWithItsSource(t *testing.T) {
	var preview string
	completion, err := offline.New("rooms").Complete(t.Context(), agents.Request{
		Messages: []agents.Message{user("rates", agents.Passage{Source: "rates.md", Title: "Rates", Text: "Single: 80\nDouble: 120"}, agents.Passage{Text: "worse"})},
		Preview:  func(text string) { preview = text },
	})

	require.NoError(t, err)
	assert.Equal(t, "From `rates.md` (Rates):\n\n> Single: 80\n> Double: 120", completion.Text)
	assert.Equal(t, completion.Text, preview)
}

func TestWithNoPassageItSaysSoAndWhatItCovers(t *testing.T) {
	text := hotel.ask(t, "desk", user("Hello")).Text

	assert.Contains(t, text, "found nothing")
	assert.Contains(t, text, "not a language model")
	assert.Contains(t, text, "rooms and bookings")
}

func TestTheExampleShopAnswersAConversationFromItsFiles(t *testing.T) {
	shop := team{
		"sales":    "buying advice, bikes and accessories for sale, prices, test rides, opening hours",
		"workshop": "repairs and servicing, repair status, appointments, brakes, gears, punctures, warranty",
		"admin":    "invoices, receipts, payments, refunds, billing and tax details",
	}
	agent := "sales"
	for _, turn := range []struct{ text, agent, heading string }{
		{"Hi, I need a bike for the city", "sales", "City bikes"},
		{"Can you send me this month's invoice?", "admin", "This month's invoice"},
		{"and last month's?", "admin", "Last month and earlier"},
		{"my brakes squeak", "workshop", "Squeaking or weak brakes"},
		{"is my repair ready?", "workshop", "Repair status"},
		{"I'd like a refund", "admin", "Refunds and returns"},
		{"when are you open?", "sales", "Opening hours"},
		{"can I test ride one?", "sales", "Test rides"},
	} {
		agent = shop.route(t, agent, turn.text)
		require.Equal(t, turn.agent, agent, turn.text)
		index, err := knowledge.Open(t.Context(), knowledge.Options{Paths: []string{filepath.Join("../../configs/examples/shop/knowledge", agent)}})
		require.NoError(t, err)
		require.NoError(t, index.Problems())
		passages, err := index.Search(t.Context(), turn.text)
		require.NoError(t, err)
		require.NoError(t, index.Close())

		assert.Contains(t, shop.ask(t, agent, user(turn.text, passages...)).Text, "("+turn.heading+"):", turn.text)
	}
}

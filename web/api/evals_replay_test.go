package api_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/agentstest"
	"switchboard/evals"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

// converse has a customer write each text once the one before is answered.
func converse(g *webtest.Gateway, platform, chat string, texts ...string) (last api.Transcript) {
	for _, text := range texts {
		g.Platforms[platform].Say(chat, "Ana", text)
		last = g.Await(func(t api.Transcript) bool {
			return t.ChatID == chat && len(t.Lines) > 1 && t.Lines[len(t.Lines)-2].Text == text && webtest.Answered(t)
		})
	}
	return last
}

func replay(t *testing.T, g *webtest.Gateway, path, patch string) evals.Replayed {
	t.Helper()
	return jsonOf[evals.Replayed](caller{t, g, webtest.Token}, http.MethodPost, "/api/v1/"+path, patch)
}

func TestReplayShowsWhatAnEditWouldMove(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	first := converse(g, "phone", "1", "hello", "my invoice", "thanks")
	converse(g, "phone", "2", "a repair")

	asked := len(g.Models.Prompts())
	same := replay(t, g, "teams/shop/replay", `{}`)
	assert.Equal(t, []int{2, 4, 0, 0}, []int{same.Conversations, same.Messages, len(same.Moved), len(same.Errors)})
	assert.Positive(t, same.Usage.Input)
	var thanked []string
	for _, p := range g.Models.Prompts()[asked:] {
		if p.Last() == "thanks" {
			thanked = append(p.Texts(), p.Agent)
		}
	}
	assert.Equal(t, []string{"hello", "sales here", "my invoice", "admin here", "thanks", "admin"}, thanked, "the history and the agent that it had")

	without := replay(t, g, "teams/shop/replay", `{"members":["sales","workshop"],"revision":1}`)
	require.Len(t, without.Moved, 2)
	assert.Equal(t, evals.Message{
		Session: without.Moved[0].Session, Team: "shop", Line: 2, Message: "my invoice", From: "admin", To: "sales", Answer: "sales here",
	}, without.Moved[1])
	assert.EqualValues(t, first.ID, without.Moved[1].Session)

	after, err := g.API.Read(t.Context(), first.ID, 0, 0)
	require.NoError(t, err)
	assert.Equal(t, first, after)
	assert.Len(t, g.Service.Catalog.Team("shop").Members, 3)
	assert.Equal(t, 1, replay(t, g, "teams/shop/replay?limit=1", `{}`).Messages)

	require.Equal(t, http.StatusOK, g.Call(webtest.Token, http.MethodPatch, "/api/v1/teams/shop", `{"members":["sales","workshop"]}`).Status)
	assert.True(t, replay(t, g, "teams/shop/replay", `{"name":"Bikes"}`).Moved[0].Anyway)
}

func TestReplayOfAnAgentCoversItsTeamsAndKeepsErrorsApart(t *testing.T) {
	g := webtest.Start(t, webtest.Options{Script: func(p agentstest.Prompt) agentstest.Reply {
		switch edited := strings.Contains(p.System, "Pass it on"); {
		case edited && p.Last() == "hello":
			return agentstest.Transfer("workshop")
		case edited:
			return agentstest.Reply{Err: errors.New("the provider is down")}
		}
		return agentstest.ByTopic(p)
	}})
	converse(g, "phone", "1", "hello", "good day")

	got := replay(t, g, "agents/sales/replay", `{"instructions":"Pass it on"}`)
	require.Len(t, got.Moved, 1)
	require.Len(t, got.Errors, 1)
	assert.Equal(t, "workshop", got.Moved[0].To)
	assert.Contains(t, got.Errors[0].Error, "the provider is down")

	assert.Equal(t, http.StatusUnprocessableEntity, g.Call(webtest.Token, http.MethodPost, "/api/v1/teams/shop/replay", `{"members":["nobody"]}`).Status)
	assert.Equal(t, http.StatusNotFound, g.Call(webtest.Token, http.MethodPost, "/api/v1/teams/sales/replay", `{}`).Status)
}

func TestReplayStartsAtTheAgentThatAnOperatorChose(t *testing.T) {
	g := webtest.Start(t, webtest.Options{})
	session := converse(g, "phone", "1", "hello")
	require.Less(t, g.Call(webtest.Token, http.MethodPost, "/api/v1/sessions/"+session.ID+"/reassign", `{"agent":"workshop"}`).Status, 300)
	require.Equal(t, "workshop", converse(g, "phone", "1", "anyone?").Handling)

	got := replay(t, g, "teams/shop/replay", `{}`)
	assert.Equal(t, 2, got.Messages)
	assert.Empty(t, got.Moved)
}

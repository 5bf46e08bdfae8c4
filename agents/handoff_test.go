package agents_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/conversation"
)

func customer(text string) conversation.Line {
	return conversation.Line{Role: conversation.Customer, Text: text}
}

func agent(text string) conversation.Line {
	return conversation.Line{Role: conversation.Agent, Text: text}
}

// ask runs one turn at the team's default agent.
func ask(spec agents.Team, lines ...conversation.Line) (string, conversation.Run) {
	a := draft(spec, agents.Turn{Lines: lines, Desk: &fake.Desk{}})
	return a.Text, a.Record
}

func draft(spec agents.Team, turn agents.Turn) agents.Answer {
	return agents.NewTeam(spec).Begin().Draft(context.Background(), turn)
}

// trace is a run's steps in short.
func trace(run conversation.Run) (steps []string) {
	for _, step := range run.Steps {
		steps = append(steps, strings.TrimSpace(step.Path+" "+string(step.Kind)+" "+step.Subject))
	}
	return steps
}

func TestTheNewAgentAnswersTheSameMessageAndSeesNothingOfTheTransfer(t *testing.T) {
	models := fake.New(t, func(p fake.Prompt) fake.Reply {
		if p.Agent != "sales" {
			return fake.Say("Here it is.")
		}
		reply := fake.Call("transfer_to_admin", "transfer_to_workshop")
		reply.Text, reply.Calls[0].Arguments = "Transferring you.", `{"reason":"wants an invoice"}`
		return reply
	})

	text, run := ask(models.Shop(), customer("hi"), agent("Hello."), customer("my invoice"), customer("for May"))

	assert.Equal(t, "Here it is.", text)
	assert.Equal(t, "admin", run.Agent)
	assert.Equal(t, []string{"1/sales/1 model test/sales", "1/sales/handoff handoff admin", "1/admin/1 model test/admin"}, trace(run))
	assert.Equal(t, "wants an invoice", run.Steps[1].Detail)
	admin := models.Latest()
	assert.Equal(t, []string{"hi", "Hello.", "my invoice\nfor May"}, admin.Texts())
	assert.NotContains(t, admin.System, "sales work")
	require.Len(t, admin.Tools, 2)
	assert.Equal(t, "transfer_to_sales", admin.Tools[0].Name)
	assert.Equal(t, "sales matters", admin.Tools[0].Description)
}

func TestATransferBackIsRefusedAndTheCustomerStillGetsAnAnswer(t *testing.T) {
	models := fake.New(t, func(p fake.Prompt) fake.Reply {
		if len(p.Tools) == 0 {
			return fake.Say("My best answer.")
		}
		return fake.Call(p.Tools[0].Name)
	})

	text, run := ask(models.Shop(), customer("hm"))

	assert.Equal(t, "My best answer.", text)
	assert.Equal(t, "workshop", run.Agent)
	assert.Contains(t, trace(run), "1/workshop/refusal refusal a transfer to sales")
}

func TestTheHopCapCountsAcrossTheTeam(t *testing.T) {
	for hops, want := range []string{"sales", "admin", "workshop"} {
		models := fake.New(t, func(p fake.Prompt) fake.Reply {
			if len(p.Tools) == 0 {
				return fake.Say(p.Agent)
			}
			return fake.Call(p.Tools[1].Name)
		})
		team := models.Shop()
		team.Limits.MaxHops = hops

		text, run := ask(team, customer("hm"))

		assert.Equal(t, want, text)
		assert.Len(t, models.Prompts(), hops+1)
		assert.Contains(t, run.Steps[len(run.Steps)-2].Detail, "max_hops")
	}
}

func TestAToolThatWasNotOfferedGetsAListOfThoseThatWere(t *testing.T) {
	models := fake.New(t, func(p fake.Prompt) fake.Reply {
		if len(p.Messages) == 1 {
			return fake.Call("find_parcel", "transfer_to_sales")
		}
		return fake.Say("No parcels here.")
	})

	text, _ := ask(models.Shop(), customer("my parcel?"))

	assert.Equal(t, "No parcels here.", text)
	assert.Equal(t, "That did not run. transfer_to_workshop, transfer_to_admin can be called now.", models.Latest().Last())
}

func TestEveryAgentCanBeReachedWhateverItIsCalled(t *testing.T) {
	id := rapid.OneOf(rapid.StringMatching(`[aA_2é売 .]{1,3}`), rapid.StringMatching(`a{50,70}`))
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfNDistinct(id, 2, 12, rapid.ID).Draw(t, "ids")
		target := rapid.IntRange(1, len(ids)-1).Draw(t, "target")
		models := fake.New(t, func(p fake.Prompt) fake.Reply {
			if p.Agent == ids[0] {
				return fake.Call(p.Tools[target-1].Name)
			}
			return fake.Say("Here.")
		})
		team := models.Shop()
		team.Members, team.Default = nil, ids[0]
		for _, id := range ids {
			team.Members = append(team.Members, models.Agent(id))
		}

		_, run := ask(team, customer("hi"))
		assert.Equal(t, ids[target], run.Agent)
	})
}

func TestTheSystemMessageEndsWithTheDateInTheTeamsTimeZone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // it is midnight UTC on 1 January 2000
		models := fake.New(t, fake.ByTopic)
		team := models.Shop()
		team.Instructions, team.Location = "Be brief.", time.FixedZone("America/Lima", -5*3600)

		ask(team, customer("hola"))

		assert.Equal(t, "Be brief.\n\nDo sales work.\n\nYou are SALES, and you handle: sales matters. Answer in the customer's language. "+
			"If a teammate fits the latest message better, call their transfer tool and write nothing.\n"+
			"Today is Friday, 31 December 1999 (America/Lima).", models.Latest().System)
	})
}

type shelf func(query string) ([]agents.Passage, error)

func (s shelf) Search(_ context.Context, query string) ([]agents.Passage, error) { return s(query) }

func TestOnlyTheAnsweringAgentsPassagesJoinTheCurrentMessage(t *testing.T) {
	models := fake.New(t, fake.ByTopic)
	team := models.Shop()
	team.Members[0].Knowledge = shelf(func(query string) ([]agents.Passage, error) {
		return []agents.Passage{{Source: "bikes.md", Title: "Prices", Text: "About " + query}}, nil
	})
	team.Members[2].Knowledge = shelf(func(string) ([]agents.Passage, error) { return nil, errors.New("index gone") })

	text, run := ask(team, customer("hi"), agent("Hello."), customer("my invoice"))

	sales, admin := models.Prompts()[0], models.Latest()
	assert.Equal(t, "hi", sales.Messages[0].Content())
	assert.Regexp(t, `(?s)^my invoice\n.*\[bikes.md: Prices\]\nAbout my invoice`, sales.Messages[2].Content())
	assert.Equal(t, "my invoice", admin.Messages[2].Content())
	assert.Equal(t, "admin here", text)
	assert.Equal(t, "1/sales/knowledge retrieval bikes.md", trace(run)[0])
	assert.Equal(t, "index gone", run.Steps[3].Error)
}

func TestWordsBesideATransferAreWithdrawnFromThePreview(t *testing.T) {
	team := agents.NewTeam(fake.New(t, func(p fake.Prompt) fake.Reply {
		reply := fake.ByTopic(p)
		reply.Text = p.Agent + " writes"
		return reply
	}).Shop())
	var shown []string

	team.Begin().Draft(t.Context(), agents.Turn{
		Lines: []conversation.Line{customer("invoice")}, Preview: func(draft string) { shown = append(shown, draft) },
	})

	assert.Equal(t, []string{"sales writes", "", "admin writes"}, shown)
}

func TestTheWindowIsBoundedAndMovesInRareSteps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		models := fake.New(t, fake.ByTopic)
		team := models.Shop()
		team.Limits.WindowChars = rapid.IntRange(1000, 4000).Draw(t, "window")
		var history []conversation.Line
		for range rapid.IntRange(1, 60).Draw(t, "lines") {
			write := rapid.SampledFrom([]func(string) conversation.Line{customer, agent}).Draw(t, "role")
			history = append(history, write(strings.Repeat("é", rapid.IntRange(1, 700).Draw(t, "length"))))
		}
		size := func(lines []conversation.Line) (sum int) {
			for _, line := range lines {
				sum += agents.Size(line)
			}
			return sum
		}

		window := agents.Trim(history, team.Limits.WindowChars)

		assert.LessOrEqual(t, size(window), team.Limits.WindowChars)
		assert.Equal(t, history[len(history)-len(window):], window)
		assert.Equal(t, size(history) <= team.Limits.WindowChars, len(window) == len(history))
		if len(window) < len(history) && size(window) > team.Limits.WindowChars/2 {
			for _, line := range window[1:] {
				assert.Equal(t, conversation.Agent, line.Role, "only the last exchange may take more than half")
			}
		}
		ask(team, append(window, customer("and now?"))...) // the models check that the prompt is well formed
		assert.True(t, strings.HasSuffix(models.Latest().Last(), "and now?"))
	})
}

package agents_test

import (
	"context"
	"errors"
	"flag"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/conversation"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	goleak.VerifyTestMain(m)
}

var overflow = fake.Reply{Err: &agents.ModelError{Overflow: true, Err: errors.New("400 too long")}}

func history(exchanges int) (lines []conversation.Line) {
	for n := range exchanges {
		lines = append(lines, customer("question "+strconv.Itoa(n)), agent("answer "+strconv.Itoa(n)))
	}
	return lines
}

func TestAPromptStaysTheSameUpToThePreviousMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		models := fake.New(t, callThenRepeat(fake.Call("look")))
		team := equipped(models, fake.NewTool("look", agents.Read))
		team.Members[0].Knowledge = shelf(func(query string) ([]agents.Passage, error) { return []agents.Passage{{Text: query}}, nil })
		var lines []conversation.Line
		for n := range 5 {
			lines = append(lines, customer("question "+strconv.Itoa(n)))
			text, _ := ask(team, lines...)
			lines = append(lines, agent(text))
			<-time.After(time.Hour)
		}

		all := models.Prompts()
		for i := 2; i < len(all); i += 2 {
			before, now := all[i-2], all[i]
			previous := len(before.Messages) - 1
			assert.Equal(t, before.System, now.System)
			assert.Equal(t, before.Tools, now.Tools)
			assert.Equal(t, before.Messages[:previous], now.Messages[:previous])
			assert.Equal(t, before.Last(), now.Messages[previous].Content())
		}
	})
}

func TestAWindowCutAtAnySizeKeepsTheCurrentTurnWhole(t *testing.T) {
	lines := history(12)
	for size := 0; size < 3000; size += 7 {
		for _, fits := range []int{3, 9, 99} {
			models := fake.New(t, func(p fake.Prompt) fake.Reply {
				if !p.Fresh() && len(p.Messages) > fits {
					return overflow
				}
				return callThenRepeat(fake.Call("look"))(p)
			})
			team := models.Shop()
			team.Members[2].Tools = []agents.Toolbox{fake.NewTool("look", agents.Read)}
			window := agents.Trim(lines, size)

			a := draft(team, agents.Turn{Handling: "admin", Lines: append(window, customer("now"))})

			texts := models.Latest().Texts()
			require.Equal(t, []string{"now", "", "look worked"}, texts[len(texts)-3:])
			require.Equal(t, "admin: look worked", a.Handling+": "+a.Text)
			require.Equal(t, len(window)+3 > fits, a.Overflowed)
		}
	}
}

func TestAnOverflowDropsHistoryAndThenCutsResults(t *testing.T) {
	for room, want := range map[int]conversation.Status{2000: conversation.Completed, 100: conversation.Failed} {
		list := fake.NewTool("list", agents.Read)
		list.Run = func(context.Context, agents.Invocation) (agents.Result, error) {
			return agents.Result{Text: strings.Repeat("x", 7000)}, nil
		}
		models := fake.New(t, func(p fake.Prompt) fake.Reply {
			if !p.Fresh() && len(p.Last()) > room {
				return overflow
			}
			return callThenRepeat(fake.Call("list"))(p)
		})

		_, run := ask(equipped(models, list), append(history(40), customer("now"))...)

		assert.Equal(t, want, run.Status)
		assert.Equal(t, "now", models.Latest().Texts()[0])
	}
}

func TestASummaryFoldsInTheOneBeforeAndOpensLaterPrompts(t *testing.T) {
	models := fake.New(t, inOrder(fake.Call("stray"), fake.Say(strings.Repeat("é", 50))))
	team := models.Shop()
	team.Limits.WindowChars = 40

	summary, err := agents.NewTeam(team).Summarize(t.Context(), agents.Turn{Handling: "admin", Summary: "Ana has a red bike.", Lines: history(1)})

	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("é", 10), summary)
	assert.Empty(t, models.Latest().Tools)
	assert.Regexp(t, `(?s)red bike.*question 0\nBusiness: answer 0`, models.Of("admin")[0].Last())

	draft(team, agents.Turn{Summary: summary, Lines: []conversation.Line{customer("now")}})
	assert.Regexp(t, "(?s)"+summary+".*\nnow$", models.Latest().Last())
}

func TestOnlyAnAgentThatCanSeeIsShownPhotos(t *testing.T) {
	models := fake.New(t, fake.ByTopic)
	team, line := models.Shop(), customer("repair this")
	team.Members[1].Vision, line.Files = true, []conversation.File{{ID: "f1", MIME: "image/png"}}

	ask(team, line)

	assert.Contains(t, models.Of("sales")[0].Last(), "cannot see photos")
	assert.Equal(t, []agents.Image{{MIME: "image/png", Data: []byte("f1")}}, models.Latest().Messages[0].Images)
}

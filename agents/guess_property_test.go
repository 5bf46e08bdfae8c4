package agents_test

import (
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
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

// shown is all that a model reads of a prompt. Call IDs are left out, since the fake numbers them by arrival.
func shown(p fake.Prompt) string {
	text := fmt.Sprintln(p.Agent, p.System, p.Tools, p.MustCall, p.Preview != nil)
	for _, m := range p.Messages {
		text += fmt.Sprintln(m.Role, m.Content(), m.Images, len(m.Calls))
	}
	return text
}

func die(seed int, text string, sides int) int {
	h := fnv.New32a()
	fmt.Fprint(h, seed, text)
	return int(h.Sum32()>>8) % sides
}

var shopMembers = []string{"sales", "workshop", "admin"}

// whimsical is a model that may do anything, and does the same whenever its prompt is the same.
func whimsical(seed int) fake.Script {
	return func(p fake.Prompt) fake.Reply {
		roll := func(what string, sides int) int { return die(seed, what+shown(p), sides) }
		transfer := fake.Transfer(shopMembers[roll("whom", 3)])
		reply := []fake.Reply{
			{}, {}, {}, transfer, transfer, transfer, transfer, fake.Call("look"), fake.Call("book"), fake.Call("book").And(transfer),
			{Err: &agents.ModelError{Err: errors.New("400")}},
		}[roll("what", 11)]
		reply.Text, reply.Usage.Input = fmt.Sprint(p.Agent, " says ", roll("words", 1e6)), 100
		return reply.After(time.Duration(1+roll("wait", 3)) * time.Second)
	}
}

// wild is a predictor that always guesses, at random.
type wild int

func (w wild) Predict(s agents.Situation) agents.Prediction {
	return &hunch{member: shopMembers[die(int(w), fmt.Sprint(s), 3)]}
}

// observed is what came of a conversation.
type observed struct {
	prompts      []string
	steps        []string // sorted, since tools run side by side
	events       []string // previews and replies, in order
	toolRuns     int
	used, wasted int
}

func (o *observed) tally(run conversation.Run) {
	for _, s := range run.Steps {
		switch {
		case s.Kind != conversation.Guess:
			o.steps = append(o.steps, fmt.Sprintln(s.Path, s.Kind, s.Subject, s.Output, s.Error, s.Usage))
		case s.Outcome == conversation.Done:
			o.used++
		default:
			o.wasted++
		}
	}
	slices.Sort(o.steps)
}

func converse(t *testing.T, seed int, predictor agents.Predictor) (o observed) {
	models := fake.New(t, whimsical(seed))
	look, book := fake.NewTool("look", agents.Read), fake.NewTool("book", agents.Write)
	spec := models.Shop()
	spec.Predictor, spec.Limits.MaxHops, spec.Limits.MaxIterations = predictor, 1+die(seed, "hops", 3), 2+die(seed, "calls", 8)
	spec.Limits.MaxTokens = int64(200 + 100*die(seed, "tokens", 10))
	for _, member := range spec.Members {
		member.Tools, member.Vision = []agents.Toolbox{look, book}, die(seed, member.ID, 2) == 0
	}
	spec.Members[1].Briefed, spec.Members[2].Fallback = die(seed, "briefed", 5) == 0, models.Agent("spare").Model
	spec.Members[2].Knowledge = embedded{func(query string) ([]agents.Passage, error) { return []agents.Passage{{Text: query}}, nil }, "test/embed"}
	require.NoError(t, strategies.Apply([]string{"handoff", "router"}[seed%2], strategies.Settings{}, &spec))
	team := agents.NewTeam(spec)

	turn := agents.Turn{Desk: &fake.Desk{}, Preview: func(text string) { o.events = append(o.events, "preview "+text) }}
	for n := range 4 {
		turn.Lines = append(turn.Lines, customer("message "+strconv.Itoa(n)))
		if n == 2 {
			turn.Lines[len(turn.Lines)-1].Files = []conversation.File{{ID: "photo", MIME: "image/png"}}
		}
		a := team.Begin().Draft(t.Context(), turn)
		o.events = append(o.events, fmt.Sprintln(a.Record.Status, a.Record.Agent, a.Handling, a.Text, a.Record.Problem))
		o.tally(a.Record)
		turn.Lines, turn.Handling = append(turn.Lines, agent("> "+a.Text)), a.Handling
	}
	synctest.Wait()
	for _, p := range models.Prompts() {
		o.prompts = append(o.prompts, shown(p))
	}
	o.toolRuns = len(look.Calls()) + len(book.Calls())
	return o
}

func TestGuessingChangesNoPromptReplyToolRunOrPreview(t *testing.T) {
	var used, wasted int
	for seed := range 120 {
		var off, on observed
		synctest.Test(t, func(t *testing.T) { off = converse(t, seed, nil) })
		synctest.Test(t, func(t *testing.T) { on = converse(t, seed, wild(seed)) })

		require.Equal(t, off.events, on.events, "seed %d", seed)
		require.Equal(t, off.steps, on.steps, "seed %d", seed)
		require.Equal(t, off.toolRuns, on.toolRuns, "seed %d", seed)
		for _, prompt := range off.prompts {
			i := slices.Index(on.prompts, prompt)
			require.GreaterOrEqual(t, i, 0, "seed %d lacks %s", seed, prompt)
			on.prompts = slices.Delete(on.prompts, i, i+1)
		}
		require.Len(t, on.prompts, on.wasted, "seed %d: every further call is in the trace as discarded", seed)
		used, wasted = used+on.used, wasted+on.wasted
	}
	assert.Greater(t, min(used, wasted), 20)
}

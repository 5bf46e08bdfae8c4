package strategies_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/agents/strategies"
	"switchboard/conversation"
)

const tokensPerCall = 1000

// wellFormed is arguments that fit any of the tools, and name a member where one is wanted.
func wellFormed(tool agents.Tool, member string) string {
	tasks := map[string]string{
		"plan":         fmt.Sprintf(`[{"task":"a","owner":%[1]q},{"task":"b","owner":%[1]q,"after":[1]}]`, member),
		"post_tasks":   `["a","b"]`,
		"choose_tasks": "[1]",
	}[tool.Name]
	if tasks != "" {
		return `{"tasks":` + tasks + `}`
	}
	return fmt.Sprintf(`{"task":"t","brief":"b","note":"n","question":"q","plan":"p","feedback":"f","instruction":"i","next":%q}`, member)
}

// unruly is a model that misbehaves at random. Its reply depends on the seed and the prompt alone, so a failure can be repeated.
func unruly(seed uint64) fake.Script {
	return func(p fake.Prompt) fake.Reply {
		sum := fnv.New64()
		fmt.Fprint(sum, p.Agent, p.Texts(), len(p.Tools))
		dice := rand.New(rand.NewPCG(seed, sum.Sum64()))
		reply := fake.Say("words")
		switch roll := dice.IntN(20); {
		case roll < 5:
			reply = []fake.Reply{
				broke, fake.Say(""), fake.Call("nonsense"), {Err: &agents.ModelError{Temporary: true, Err: broke.Err}}, {Err: &agents.ModelError{Overflow: true, Err: broke.Err}},
			}[roll]
		case len(p.Tools) > 0 && (roll < 13 || p.MustCall):
			for range 1 + dice.IntN(3) {
				tool := p.Tools[dice.IntN(len(p.Tools))]
				arguments := wellFormed(tool, p.Agent)
				if dice.IntN(6) == 0 {
					arguments = []string{"", "null", "{", `{"tasks":[99]}`, `{"done":true,"accept":true}`}[dice.IntN(5)]
				}
				reply = reply.And(fake.CallWith(tool.Name, arguments))
			}
		}
		if reply.Usage.Input = tokensPerCall; reply.Text != "" || reply.Calls != nil {
			reply.Usage.Cost = 1 // the answer may be tried again past max_spend, so failures are free here
		}
		return reply.After(time.Duration(dice.IntN(3)) * time.Second)
	}
}

func drawTeam(t *rapid.T, models *fake.Models, id string, depth int, tools []agents.Toolbox) *agents.Team {
	team := models.Shop()
	team.ID, team.Default, team.Members = id, id+"0", nil
	for i := range rapid.IntRange(3, 4).Draw(t, "members") {
		member := models.Agent(id + strconv.Itoa(i))
		member.Tools, member.Briefed = tools, i > 0 && rapid.IntRange(0, 4).Draw(t, "briefed") == 4
		if i > 0 && depth > 0 && rapid.IntRange(0, 2).Draw(t, "nested") == 2 {
			member = &agents.Agent{ID: member.ID, Team: drawTeam(t, models, member.ID+"_", depth-1, tools)}
		}
		team.Members = append(team.Members, member)
	}
	for _, n := range rapid.SliceOfNDistinct(rapid.IntRange(0, 8), 0, 6, rapid.ID).Draw(t, "edges") {
		if from, to := team.Members[n/3].ID, team.Members[n%3].ID; from != to {
			team.Edges = append(team.Edges, agents.Edge{From: from, To: to, Handoff: rapid.Bool().Draw(t, "handoff"), Delegate: true})
		}
	}
	team.Parallel, team.Helpers = rapid.IntRange(0, 2).Draw(t, "slots"), rapid.Bool().Draw(t, "helpers")
	team.Interaction = rapid.SampledFrom([]agents.Interaction{supervised, autonomous, collaborative}).Draw(t, "interaction")
	team.Limits.MaxIterations, team.Limits.MaxTasks = 41-rapid.IntRange(1, 40).Draw(t, "calls"), 8-rapid.IntRange(0, 8).Draw(t, "tasks")
	team.Limits.MaxTokens = rapid.SampledFrom([]int64{200_000, 200_000, 7500}).Draw(t, "tokens")
	team.Limits.MaxSpend = rapid.SampledFrom([]float64{0, 0, 6}).Draw(t, "spend")
	team.Limits.Timeout = rapid.SampledFrom([]time.Duration{time.Hour, time.Hour, 7500 * time.Millisecond}).Draw(t, "timeout")
	require.NoError(t, strategies.Apply(rapid.SampledFrom(strategies.Names()).Draw(t, "strategy"), strategies.Settings{}, &team))
	return agents.NewTeam(team)
}

// The fake clock fails a run that deadlocks or leaves a goroutine, and the models fail a malformed prompt.
func TestEveryRunEndsWithinItsBudgetWhateverTheModelsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		models, book := fake.New(t, unruly(rapid.Uint64().Draw(t, "seed"))), fake.NewTool("book", agents.Write)
		team := drawTeam(t, models, "m", 2, []agents.Toolbox{book, fake.NewTool("refund", agents.Critical)})
		response := rapid.SampledFrom([]agents.Response{says("yes"), says("differently"), timedOut, says("stop")}).Draw(t, "response")
		rapid.SyncTest(t, func(t *rapid.T) {
			turn := fake.Turn("hello")
			a := team.Begin().Draft(context.Background(), turn)
			for pauses := 0; a.Record.Status == conversation.Waiting; pauses++ {
				require.Less(t, pauses, 4*team.Limits.MaxIterations, "it asks for ever")
				turn.Response = &response
				a = fake.Resume(team, a.Journal).Draft(context.Background(), turn)
			}
			checkBudget(t, team.Limits, a, models)
			keys := map[string]bool{}
			for _, call := range book.Calls() {
				require.False(t, keys[call.Key], "a side effect ran twice")
				keys[call.Key] = true
			}
		})
	})
}

func TestARunThatDiesAtAnyCheckpointResumesWithoutRepeatingASideEffect(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		models, book := fake.New(t, unruly(rapid.Uint64().Draw(t, "seed"))), fake.NewTool("book", agents.Write)
		team := drawTeam(t, models, "m", 1, []agents.Toolbox{book})
		desk := &fake.Desk{CrashAt: rapid.IntRange(1, 8).Draw(t, "checkpoint")}
		rapid.SyncTest(t, func(t *rapid.T) {
			turn := fake.Turn("hello")
			turn.Desk = desk
			team.Begin().Draft(context.Background(), turn)

			a := fake.Resume(team, desk.Journal()).Draft(context.Background(), fake.Turn("hello"))

			effects := slices.DeleteFunc(a.Record.Steps, func(step conversation.Step) bool { return !step.Effect })
			require.LessOrEqual(t, len(book.Calls()), len(effects), "each call that ran has a step of its own")
		})
	})
}

func checkBudget(t *rapid.T, limits agents.Limits, a agents.Answer, models *fake.Models) {
	require.Equal(t, a.Record.Status == conversation.Completed, a.Text != "")
	require.LessOrEqual(t, len(models.Prompts()), limits.MaxIterations)
	require.LessOrEqual(t, len(agents.TasksIn(a.Record.Steps)), limits.MaxTasks)
	require.LessOrEqual(t, agents.Tokens(a.Record.Usage), limits.MaxTokens+tokensPerCall)
	require.LessOrEqual(t, a.Record.Took, limits.Timeout)
	if limits.MaxSpend > 0 {
		require.LessOrEqual(t, a.Record.Usage.Cost, limits.MaxSpend+2) // one call over, and the answer
	}
	calls := 0
	for _, step := range a.Record.Steps {
		if step.Kind == conversation.ModelCall {
			calls++
		}
	}
	require.Len(t, models.Prompts(), calls, "every call has a step of its own, and none is made again")
}

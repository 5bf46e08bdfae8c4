package agents_test

import (
	"errors"
	"sync/atomic"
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

var (
	busy    = fake.Reply{Err: &agents.ModelError{Temporary: true, Err: errors.New("503 busy")}}
	broke   = fake.Reply{Err: &agents.ModelError{Err: errors.New("429 no credit")}}
	nothing = fake.Say(" \n")
	done    = fake.Say("Done.")
)

func comeBackIn(wait time.Duration) fake.Reply {
	return fake.Reply{Err: &agents.ModelError{Temporary: true, RetryAfter: wait, Err: errors.New("429 slow down")}}
}

// inOrder plays replies one by one, and then the last one again and again.
func inOrder(replies ...fake.Reply) fake.Script {
	var played atomic.Int64
	return func(fake.Prompt) fake.Reply { return replies[min(int(played.Add(1)), len(replies))-1] }
}

func TestAFailingModelIsRetriedOnlyWhileThatCanHelp(t *testing.T) {
	for name, c := range map[string]struct {
		replies []fake.Reply
		calls   int
		problem string
	}{
		"a passing failure":         {[]fake.Reply{busy, busy, done}, 3, ""},
		"a lasting failure":         {[]fake.Reply{busy}, 4, "test/sales: 503 busy"},
		"a final failure":           {[]fake.Reply{broke}, 1, "test/sales: 429 no credit"},
		"one empty completion":      {[]fake.Reply{nothing, done}, 2, ""},
		"two empty completions":     {[]fake.Reply{nothing}, 2, "test/sales: the completion was empty"},
		"a wait beyond the timeout": {[]fake.Reply{comeBackIn(time.Hour)}, 1, "test/sales: 429 slow down"},
		"failures that use up time": {[]fake.Reply{busy.After(45 * time.Second)}, 3, "test/sales: 503 busy"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				models := fake.New(t, inOrder(c.replies...))

				text, run := ask(models.Shop(), customer("hi"))

				assert.Len(t, models.Prompts(), c.calls)
				assert.Equal(t, c.problem, run.Problem)
				assert.Equal(t, c.problem == "", text == "Done.")
				assert.Equal(t, c.problem != "", run.Status == conversation.Failed)
				assert.NotEmpty(t, run.Steps[0].Error)
			})
		})
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		models := fake.New(t, inOrder(comeBackIn(20*time.Second), done))

		_, run := ask(models.Shop(), customer("hi"))

		assert.Equal(t, conversation.Completed, run.Status)
		assert.Equal(t, 20*time.Second, models.Latest().At.Sub(models.Prompts()[0].At))
	})
}

func TestTheFallbackModelAnswersWithoutALongWait(t *testing.T) {
	for _, failure := range []fake.Reply{broke, busy, nothing, comeBackIn(time.Minute)} {
		synctest.Test(t, func(t *testing.T) {
			team := fake.New(t, inOrder(failure)).Shop()
			team.Members[0].Fallback = fake.New(t, inOrder(done)).Agent("spare").Model

			text, run := ask(team, customer("hi"))

			assert.Equal(t, "Done.", text)
			assert.Equal(t, "test/spare", run.Steps[len(run.Steps)-1].Subject)
			assert.LessOrEqual(t, run.Took, 5*time.Second)
		})
	}
}

func TestWhenBothModelsFailTheOperatorSeesBothCauses(t *testing.T) {
	models := fake.New(t, inOrder(broke))
	team := models.Shop()
	team.Members[0].Fallback = models.Agent("spare").Model

	_, run := ask(team, customer("hi"))

	assert.Equal(t, "test/sales: 429 no credit; then test/spare: 429 no credit", run.Problem)
}

func TestEachLimitStopsAnEndlessTurn(t *testing.T) {
	for limit, set := range map[string]func(*agents.Limits){
		"max_iterations": func(l *agents.Limits) { l.MaxIterations = 3 },
		"max_tokens":     func(l *agents.Limits) { l.MaxTokens = 250 },
		"timeout":        func(l *agents.Limits) { l.Timeout = 2500 * time.Millisecond },
	} {
		synctest.Test(t, func(t *testing.T) {
			endless := fake.Call("find_parcel").After(time.Second)
			endless.Usage = conversation.Usage{Input: 90, Output: 10}
			models := fake.New(t, inOrder(endless))
			team := models.Shop()
			set(&team.Limits)

			text, run := ask(team, customer("hi"))

			assert.Empty(t, text)
			assert.Equal(t, conversation.Limited, run.Status)
			assert.Contains(t, run.Problem, limit)
			assert.Len(t, models.Prompts(), 3)
		})
	}
}

func TestTheLastCallOffersNoToolsSoThatItCanAnswer(t *testing.T) {
	models := fake.New(t, fake.ByTopic)
	team := models.Shop()
	team.Limits.MaxIterations = 1

	text, _ := ask(team, customer("my invoice"))

	assert.Equal(t, "sales here", text)
}

func TestTokensAreEstimatedWhereAProviderReportsNone(t *testing.T) {
	_, run := ask(fake.New(t, fake.ByTopic).Shop(), customer("hi"))

	assert.Positive(t, run.Usage.Input)
	assert.Positive(t, run.Usage.Output)
}

func TestATurnEndsWithinItsLimitsWhateverTheModelDoes(t *testing.T) {
	reply := rapid.SampledFrom([]fake.Reply{
		busy, broke, nothing, done, comeBackIn(30 * time.Second), busy.After(time.Minute), fake.Call("x", "y"),
		fake.Transfer("sales"), fake.Transfer("admin"), fake.Transfer("workshop"), fake.Call("x", "transfer_to_admin"),
	})
	rapid.Check(t, func(t *rapid.T) {
		replies := rapid.SliceOfN(reply, 1, 12).Draw(t, "replies")
		hops, calls := rapid.IntRange(0, 3).Draw(t, "hops"), rapid.IntRange(1, 10).Draw(t, "calls")
		rapid.SyncTest(t, func(t *rapid.T) {
			models := fake.New(t, inOrder(replies...))
			team := models.Shop()
			team.Limits.MaxHops, team.Limits.MaxIterations = hops, calls
			team.Members[2].Fallback = models.Agent("spare").Model

			text, run := ask(team, customer("hi"))

			require.Equal(t, run.Status == conversation.Completed, text == "Done.")
			require.LessOrEqual(t, len(models.Prompts()), calls)
			require.LessOrEqual(t, run.Took, team.Limits.Timeout)
			paths, reached := map[string]bool{}, map[string]bool{"sales": true}
			for _, step := range run.Steps {
				require.False(t, paths[step.Path], "two steps at %s", step.Path)
				if paths[step.Path] = true; step.Kind == conversation.Handoff {
					require.False(t, reached[step.Subject], "%s had the message twice", step.Subject)
					reached[step.Subject] = true
				}
			}
			require.LessOrEqual(t, len(reached)-1, hops)
		})
	})
}

package strategies_test

import (
	"context"
	"errors"
	"flag"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/agents/strategies"
	"switchboard/conversation"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	_ = flag.Set("rapid.checks", "500")
	goleak.VerifyTestMain(m)
}

var broke = fake.Reply{Err: errors.New("429 no credit")}

// cast gives agents their replies in order. After those, an agent takes a second to say its ID and the number of the call.
type cast map[string][]fake.Reply

func (c cast) script() fake.Script {
	var mu sync.Mutex
	calls := map[string]int{}
	return func(p fake.Prompt) fake.Reply {
		mu.Lock()
		defer mu.Unlock()
		if calls[p.Agent]++; calls[p.Agent] <= len(c[p.Agent]) {
			return c[p.Agent][calls[p.Agent]-1]
		}
		return fake.Say(p.Agent + "#" + strconv.Itoa(calls[p.Agent])).After(time.Second)
	}
}

// shop is sales, workshop and admin under a strategy, and the customer's message to them.
type shop struct {
	*fake.Models
	agents.Team
	strategies.Settings
	t        require.TestingT
	strategy string
	turn     agents.Turn
}

func newShop(t require.TestingT, strategy string, script fake.Script) *shop {
	models := fake.New(t, script)
	return &shop{Models: models, Team: models.Shop(), t: t, strategy: strategy, turn: fake.Turn("my secret is PLUM")}
}

func (s *shop) build() *agents.Team {
	team := s.Team
	require.NoError(s.t, strategies.Apply(s.strategy, s.Settings, &team))
	return agents.NewTeam(team)
}

func (s *shop) ask() agents.Answer { return s.build().Begin().Draft(context.Background(), s.turn) }

// timed runs a test on a fake clock.
func timed(t *testing.T, strategy string, c cast, test func(*testing.T, *shop)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newShop(t, strategy, c.script())) })
}

func details(a agents.Answer) (all []string) {
	for _, step := range a.Record.Steps {
		all = append(all, step.Detail)
	}
	return all
}

func TestApplyRefusesATeamThatCannotWorkThatWay(t *testing.T) {
	team := fake.New(t, nil).Shop()
	assert.Len(t, strategies.Names(), 13)
	require.ErrorContains(t, strategies.Apply("vote", strategies.Settings{}, &team), `no strategy "vote"`)
	team.Members = []*agents.Agent{{ID: "sales", Team: &agents.Team{}}, team.Members[1]}
	require.ErrorContains(t, strategies.Apply("debate", strategies.Settings{}, &team), "at least 3 members")
	require.ErrorContains(t, strategies.Apply("router", strategies.Settings{}, &team), "sales is a team")
}

func TestARouterClassifiesOnceAndIsNeverHandedBackTo(t *testing.T) {
	timed(t, "router", cast{"sales": {fake.Transfer("admin")}, "admin": {fake.Say("Paid."), fake.Transfer("workshop")}}, func(t *testing.T, s *shop) {
		s.Members[0].Tools = []agents.Toolbox{fake.NewTool("look", agents.Read)}
		s.Limits.MaxHops = 1
		s.turn.Handling = s.ask().Handling
		a := s.ask()

		assert.Equal(t, "sales admin admin workshop", s.Order())
		assert.Equal(t, "workshop", a.Handling)
		assert.True(t, s.Of("sales")[0].MustCall)
		assert.False(t, s.Of("sales")[0].Offers("look"))
		assert.True(t, s.Of("admin")[0].Offers("transfer_to_workshop"), "classifying is no hop")
		assert.False(t, s.Of("admin")[0].Offers("transfer_to_sales"))
	})
}

func TestARoutersWordsAreHeldBackAndAChoiceIsForcedOnce(t *testing.T) {
	passing := fake.Say("Passing you to Billing")
	for want, second := range map[string]fake.Reply{"admin#1": fake.Transfer("admin"), "": passing} {
		timed(t, "router", cast{"sales": {passing, second}}, func(t *testing.T, s *shop) {
			s.turn.Preview = func(draft string) { assert.NotContains(t, draft, "Passing") }
			a := s.ask()

			assert.Equal(t, want, a.Text)
			assert.Equal(t, want == "", a.Record.Status == conversation.Failed)
			require.Len(t, s.Of("sales"), 2)
			assert.Contains(t, s.Of("sales")[1].Last(), "must call")
		})
	}
}

func TestSequentialPassesOnAllOutputsOrTheLast(t *testing.T) {
	for _, last := range []bool{false, true} {
		timed(t, "sequential", nil, func(t *testing.T, s *shop) {
			s.PassLast = last

			assert.Equal(t, "admin#1", s.ask().Text)
			assert.Equal(t, "sales workshop admin", s.Order())
			assert.Regexp(t, "(?s)PLUM.*workshop#1", s.Latest().Last())
			assert.Equal(t, !last, s.Latest().Mentions("sales#1"))
		})
	}
}

func TestAnEarlierOutputIsNotSentInPlaceOfThePipelinesLast(t *testing.T) {
	timed(t, "sequential", cast{"admin": {broke}}, func(t *testing.T, s *shop) {
		assert.Equal(t, conversation.Failed, s.ask().Record.Status)
	})
}

func TestConcurrentJoinsRepliesInMemberOrderLessThoseThatFailed(t *testing.T) {
	timed(t, "concurrent", cast{"sales": {fake.Say("slow").After(2 * time.Second)}, "workshop": {broke}}, func(t *testing.T, s *shop) {
		a := s.ask()

		assert.Equal(t, "slow\n\nadmin#1", a.Text)
		assert.Equal(t, 2*time.Second, a.Record.Took)
		require.Len(t, s.Prompts(), 3)
		for _, p := range s.Prompts() {
			assert.Equal(t, []string{"my secret is PLUM"}, p.Texts())
		}
	})
	timed(t, "concurrent", cast{"sales": {broke}, "workshop": {broke}, "admin": {broke}}, func(t *testing.T, s *shop) {
		assert.Contains(t, s.ask().Record.Problem, "admin: test/admin: 429 no credit")
	})
}

func TestBroadcastHasTheLeadMergeAndHidesWhyAMemberFailed(t *testing.T) {
	timed(t, "broadcast", cast{"workshop": {broke}}, func(t *testing.T, s *shop) {
		assert.Equal(t, "sales#1", s.ask().Text)
		assert.Regexp(t, "^(workshop admin|admin workshop) sales$", s.Order())
		assert.Regexp(t, "(?s)PLUM.*WORKSHOP could not finish.*admin#1", s.Latest().Last())
		assert.False(t, s.Latest().Mentions("429"))
	})
}

func TestAGroupChatGoesRoundTwiceOrOnceWhenSupervised(t *testing.T) {
	for supervised, order := range map[bool]string{false: "sales workshop admin sales workshop admin", true: "sales workshop admin"} {
		timed(t, "group_chat", nil, func(t *testing.T, s *shop) {
			s.Interaction.UserInput = supervised

			assert.Equal(t, "admin", s.ask().Record.Agent)
			assert.Equal(t, order, s.Order())
			assert.Regexp(t, "(?s)PLUM.*sales#1.*workshop#1", s.Latest().Last())
		})
	}
}

func TestASelectorPicksSpeakersByRoleUntilItIsDone(t *testing.T) {
	pick := func(arguments string) fake.Reply { return fake.CallWith("pick_speaker", arguments) }
	picks := []fake.Reply{pick(`{"next":"nobody"}`), pick(`{"next":"admin"}`), pick(`{"next":"workshop"}`), pick(`{"done":true}`)}
	timed(t, "selector", cast{"sales": picks}, func(t *testing.T, s *shop) {
		s.Members[2].Role = "the auditor"

		assert.Equal(t, "workshop#1", s.ask().Text)
		assert.Equal(t, "sales sales admin sales workshop sales", s.Order())
		assert.Regexp(t, "(?s)PLUM.*workshop: workshop matters.*admin: the auditor", s.Of("sales")[0].Last())
		assert.Contains(t, s.Of("sales")[1].Last(), `"nobody" is not the ID of a member`)
		assert.True(t, s.Of("workshop")[0].Mentions("admin#1"))
	})
}

func TestACriticSendsDraftsBackUntilItAcceptsOrRoundsRunOut(t *testing.T) {
	object, accept := fake.CallWith("review", `{"feedback":"too long"}`), fake.CallWith("review", `{"accept":true}`)
	for rounds, order := range map[int]string{0: "sales workshop sales workshop", 1: "sales workshop sales"} {
		timed(t, "actor_critic", cast{"workshop": {object, accept}}, func(t *testing.T, s *shop) {
			s.Rounds = rounds

			assert.Equal(t, "sales#2", s.ask().Text)
			assert.Equal(t, order, s.Order())
			assert.True(t, s.Of("workshop")[0].Mentions("sales#1"))
			assert.Regexp(t, "(?s)sales#1.*too long", s.Of("sales")[1].Last())
		})
	}
}

func TestDebatersTakeOpposingSidesAndTheLeadRules(t *testing.T) {
	timed(t, "debate", nil, func(t *testing.T, s *shop) {
		assert.Equal(t, "sales#1", s.ask().Text)
		assert.Equal(t, "workshop admin workshop admin sales", s.Order())
		assert.Regexp(t, "(?s)admin#1.*Argue for", s.Of("workshop")[1].Last())
		assert.Regexp(t, "(?s)workshop#1.*Argue against", s.Of("admin")[0].Last())
		assert.Regexp(t, "(?s)workshop#1.*admin#1.*workshop#2.*admin#2", s.Latest().Last())
	})
}

func TestUnderAnyStrategyABriefedMemberNeverSeesTheCustomersWords(t *testing.T) {
	for _, name := range []string{"sequential", "concurrent", "broadcast", "group_chat", "actor_critic", "debate"} {
		timed(t, name, nil, func(t *testing.T, s *shop) {
			s.Members[1].Briefed = true
			s.ask()

			require.NotEmpty(t, s.Of("workshop"), name)
			for _, p := range s.Of("workshop") {
				assert.False(t, p.Mentions("PLUM"), name)
				assert.True(t, p.Mentions("brief:\n\nsales#"), name)
			}
		})
	}
}

package strategies_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/conversation"
)

var both = fake.Delegate("workshop", "inspect").And(fake.Delegate("admin", "audit"))

func delegations(n int) (calls fake.Reply) {
	for range n {
		calls = calls.And(fake.Delegate("admin", "audit"))
	}
	return calls
}

func TestACoordinatorDelegatesAtOnceAndMerges(t *testing.T) {
	timed(t, "coordinator", cast{"sales": {both}}, func(t *testing.T, s *shop) {
		s.Edges, s.turn.Handling = []agents.Edge{{From: "sales", To: "admin", Handoff: true, When: "money"}}, "admin"
		a := s.ask()

		assert.Equal(t, "sales: sales#2", a.Handling+": "+a.Text)
		assert.Equal(t, 2*time.Second, a.Record.Took)
		assert.Equal(t, []string{"audit"}, s.Of("admin")[0].Texts())
		assert.Equal(t, []string{"workshop#1", "admin#1"}, s.Latest().Texts()[2:])
		assert.Equal(t, "money", s.Latest().Tools[1].Description)
		assert.False(t, s.Latest().Offers("transfer_to_admin"))
		assert.NotContains(t, s.Latest().System, "yourself")
		assert.NotContains(t, details(a), "the lead answered alone")
	})
}

func TestStrangersGetTheLeadAloneWithItsOwnTools(t *testing.T) {
	timed(t, "coordinator", cast{"sales": {both.And(fake.Call("look"))}}, func(t *testing.T, s *shop) {
		s.Members[0].Tools, s.Helpers, s.turn.LeadOnly = []agents.Toolbox{fake.NewTool("look", agents.Read)}, true, true
		a := s.ask()

		assert.Equal(t, "sales sales", s.Order())
		assert.Len(t, s.Latest().Tools, 1)
		assert.Equal(t, "look worked", s.Latest().Last())
		assert.Contains(t, details(a), "the lead answered alone")
	})
}

func TestMembersWaitForASlot(t *testing.T) {
	for slots, waves := range map[int]time.Duration{0: 2, 1: 6, 6: 1} {
		timed(t, "coordinator", cast{"sales": {delegations(6), fake.Say("Done.")}}, func(t *testing.T, s *shop) {
			s.Parallel = slots
			assert.Equal(t, waves*time.Second, s.ask().Record.Took)
		})
	}
}

func TestHelpersShareTheSlotsAndTheTaskBudget(t *testing.T) {
	help := fake.CallWith("ask_helper", `{"task":"count"}`)
	timed(t, "coordinator", cast{"sales": {delegations(1)}, "admin": {help.And(help).And(help)}}, func(t *testing.T, s *shop) {
		s.Helpers, s.Parallel, s.Limits.MaxTasks = true, 1, 3
		a := s.ask()

		admin := s.Of("admin")
		require.Len(t, admin, 4)
		assert.Equal(t, []string{"count"}, admin[1].Texts())
		assert.False(t, admin[1].Offers("ask_helper"))
		assert.True(t, admin[3].Mentions("max_tasks, 3. Finish with what you have."))
		assert.Equal(t, 4*time.Second, a.Record.Took)
	})
}

func TestMembersReadTheTaskListAndWriteToTheLead(t *testing.T) {
	look := fake.Call("list_tasks").And(fake.CallWith("tell_lead", `{"note":"it is overdue"}`)).After(2 * time.Second)
	timed(t, "coordinator", cast{"sales": {both}, "admin": {look}}, func(t *testing.T, s *shop) {
		s.ask()

		assert.True(t, s.Of("admin")[1].Mentions("inspect [done WORKSHOP]\nResult: workshop#1"))
		assert.True(t, s.Latest().Mentions("ADMIN writes: it is overdue"))
	})
}

// during runs a turn, and steps in when half a second of it has passed.
func during(t *testing.T, s *shop, stepIn func(*agents.Run)) agents.Answer {
	run := s.build().Begin()
	time.AfterFunc(time.Second/2, func() { stepIn(run) })
	defer synctest.Wait()
	return run.Draft(t.Context(), s.turn)
}

func TestAnOperatorWritesToAMemberAndToTheLead(t *testing.T) {
	timed(t, "coordinator", cast{"sales": {both}}, func(t *testing.T, s *shop) {
		during(t, s, func(run *agents.Run) {
			assert.True(t, run.Tell("admin", "check May"))
			assert.True(t, run.Tell("", "be brief"))
			assert.False(t, run.Tell("nobody", "hello"))
		})

		assert.Contains(t, s.Of("admin")[1].Last(), "An operator writes: check May")
		assert.Len(t, s.Of("workshop"), 1)
		assert.Regexp(t, "(?s)^admin#2.*be brief", s.Latest().Last())
	})
}

func TestMailThatComesTooLateForTheBudgetDoesNotCostTheAnswer(t *testing.T) {
	timed(t, "coordinator", nil, func(t *testing.T, s *shop) {
		s.Limits.MaxTokens = 1
		assert.Equal(t, "sales#1", during(t, s, func(run *agents.Run) { run.Tell("", "be brief") }).Text)
	})
}

func TestAnOperatorStopsAMemberOrTheTeam(t *testing.T) {
	for _, slots := range []int{1, 3} {
		timed(t, "coordinator", cast{"sales": {both}}, func(t *testing.T, s *shop) {
			s.Parallel = slots
			during(t, s, func(run *agents.Run) { assert.True(t, run.Stop("admin")) })

			assert.Equal(t, []string{"workshop#1", "(ADMIN could not finish this.)"}, s.Latest().Texts()[2:])
		})
		timed(t, "coordinator", cast{"sales": {both}}, func(t *testing.T, s *shop) {
			s.Parallel = slots
			a := during(t, s, func(run *agents.Run) { run.Stop("") })

			assert.Equal(t, conversation.Cancelled, a.Record.Status)
			assert.Equal(t, time.Second/2, a.Record.Took)
		})
	}
}

func TestOtherMembersGoOnWhileACallWaitsForApproval(t *testing.T) {
	timed(t, "coordinator", cast{"sales": {both}, "admin": {fake.Call("refund")}}, func(t *testing.T, s *shop) {
		s.Members[2].Tools = []agents.Toolbox{fake.NewTool("refund", agents.Critical)}
		a := s.ask()

		require.Len(t, a.Approvals, 1)
		assert.Equal(t, "admin", a.Approvals[0].Agent)
		assert.Equal(t, "sales#2", a.Text)
	})
}

func TestEveryLimitHoldsUnderParallelWork(t *testing.T) {
	work := fake.Call("list_tasks").After(time.Second)
	work.Usage = conversation.Usage{Input: 5000, Cost: 1}
	for limit, c := range map[string]struct {
		set    func(*shop)
		calls  int // by members
		status conversation.Status
	}{
		"max_iterations": {func(s *shop) { s.Limits.MaxIterations = 6 }, 4, conversation.Completed},
		"max_spend":      {func(s *shop) { s.Limits.MaxSpend = 3.5 }, 3, conversation.Completed},
		"max_tokens":     {func(s *shop) { s.Limits.MaxTokens = 18_000 }, 3, conversation.Limited},
		"its max_tokens": {func(s *shop) { s.Members[2].MaxTokens = 8000 }, 2, conversation.Limited},
		"timeout":        {func(s *shop) { s.Limits.Timeout = 2500 * time.Millisecond }, 12, conversation.Limited},
		"daily_tokens":   {func(s *shop) { s.turn.Desk = &fake.Desk{DailyTokens: 9000} }, 6, conversation.Limited},
	} {
		first := delegations(6).After(time.Second)
		first.Usage = work.Usage
		timed(t, "coordinator", cast{"sales": {first}, "admin": slices.Repeat([]fake.Reply{work}, 99)}, func(t *testing.T, s *shop) {
			s.Parallel = 6
			c.set(s)
			a := s.ask()

			assert.Len(t, s.Of("admin"), c.calls, limit)
			require.Equal(t, c.status, a.Record.Status, limit)
			if c.status == conversation.Limited {
				assert.Contains(t, a.Record.Problem, limit)
			} else {
				assert.Empty(t, s.Latest().Tools, limit)
			}
		})
	}
}

func TestPastMaxSpendALeadThatWillNotAnswerIsNotAskedAgain(t *testing.T) {
	dear := delegations(1)
	dear.Usage = conversation.Usage{Input: 1, Cost: 2}
	timed(t, "coordinator", cast{"sales": {dear, dear, dear}}, func(t *testing.T, s *shop) {
		s.Limits.MaxSpend = 1

		assert.Contains(t, s.ask().Record.Problem, "max_spend")
		assert.Equal(t, "sales sales", s.Order())
	})
}

func TestANestedTeamWorksOnTheOuterTeamsBudget(t *testing.T) {
	timed(t, "coordinator", cast{"sales": {delegations(1)}}, func(t *testing.T, s *shop) {
		office := *s
		office.strategy, office.Default, office.Members = "group_chat", "clerk", []*agents.Agent{s.Agent("clerk"), s.Agent("boss")}
		s.Members[2], s.Limits.MaxIterations = &agents.Agent{ID: "admin", Team: office.build()}, 4

		assert.Equal(t, "sales#2", s.ask().Text)
		assert.Equal(t, "sales clerk boss sales", s.Order())
		assert.Equal(t, "boss#1", s.Latest().Last())
		assert.False(t, s.Of("boss")[0].Mentions("PLUM"))
	})
}

package strategies_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
)

func TestAPlansTasksStartAsSoonAsThoseThatTheyNeedHaveEnded(t *testing.T) {
	plan := fake.CallWith("plan", `{"tasks":[{"task":"inspect","owner":"workshop"},{"task":"audit","owner":"admin"},{"task":"quote","owner":"workshop","after":[1]}]}`)
	timed(t, "planner", cast{"sales": {plan}, "admin": {fake.Say("audited").After(2 * time.Second)}}, func(t *testing.T, s *shop) {
		a := s.ask()

		assert.Equal(t, "sales#2", a.Text)
		assert.Equal(t, 3*time.Second, a.Record.Took)
		assert.Equal(t, []string{"audit"}, s.Of("admin")[0].Texts())
		assert.Regexp(t, "(?s)^quote.*workshop#1", s.Of("workshop")[1].Last())
		assert.Regexp(t, "(?s)PLUM.*workshop#1.*audited.*workshop#2", s.Latest().Last())
	})
}

func TestAMalformedPlanGoesBackOnceAndThenTheLeadAnswersAlone(t *testing.T) {
	for arguments, reason := range map[string]string{
		`{"tasks":[{"task":"x","owner":"admin","after":[1]}]}`:                     "listed before it",
		`{"tasks":[{"task":"x","owner":"admin/x"}]}`:                               "not the ID of a member",
		`{"tasks":[{"task":"x","owner":"admin"},{"task":"y","owner":"workshop"}]}`: "1 tasks at most",
		`{"tasks":7}`: "do not fit the schema",
		`null`:        "tasks is missing",
	} {
		plan := fake.CallWith("plan", arguments)
		timed(t, "planner", cast{"sales": {plan, plan}}, func(t *testing.T, s *shop) {
			s.Limits.MaxTasks = 1
			a := s.ask()

			assert.Equal(t, "sales sales sales", s.Order())
			assert.Contains(t, s.Prompts()[1].Last(), reason)
			assert.Equal(t, "sales#3", a.Text)
			assert.Contains(t, details(a), "the lead answered alone")
		})
	}
}

func writePlan(plan string) fake.Reply {
	return fake.CallWith("write_plan", `{"facts":"a red bike","plan":"`+plan+`"}`)
}

var (
	goodRound = fake.CallWith("judge_progress", `{"progress":true,"next":"admin","instruction":"audit"}`)
	badRound  = fake.CallWith("judge_progress", `{"progress":true,"looping":true,"next":"workshop","instruction":"inspect"}`)
	lastRound = fake.CallWith("judge_progress", `{"done":true}`)
)

func TestMagenticPlansAgainWhenBadRoundsOutweighGoodOnes(t *testing.T) {
	lead := []fake.Reply{writePlan("plan A"), badRound, goodRound, badRound, badRound, writePlan("plan B"), goodRound, lastRound}
	timed(t, "magentic", cast{"sales": lead}, func(t *testing.T, s *shop) {
		s.MaxStalls = 1

		assert.Equal(t, "sales#9", s.ask().Text)
		assert.Equal(t, "sales sales workshop sales admin sales workshop sales sales sales admin sales sales", s.Order())
		assert.Contains(t, s.Of("sales")[5].Last(), "stalled")
		assert.Regexp(t, "(?s)^audit.*red bike.*plan B.*workshop#2", s.Of("admin")[1].Last())
		assert.Regexp(t, "(?s)PLUM.*admin#2", s.Latest().Last())
	})
}

func choose(tasks string) fake.Reply { return fake.CallWith("choose_tasks", `{"tasks":`+tasks+`}`) }

func TestASwarmTakesEachTaskOnceAndWakesForNewOnes(t *testing.T) {
	timed(t, "swarm", cast{
		"sales":    {fake.CallWith("post_tasks", `{"tasks":["inspect","audit","dance"]}`)},
		"workshop": {choose("[1,2,1]").After(time.Second), fake.CallWith("add_task", `{"task":"order parts"}`).After(4 * time.Second), fake.Say("inspected").After(5 * time.Second)},
		"admin":    {choose("[1,2]").After(2 * time.Second), fake.Say("audited"), choose("[1]"), fake.Say("ordered")},
	}, func(t *testing.T, s *shop) {
		a := s.ask()

		var list []string
		for _, task := range agents.TasksIn(a.Record.Steps) {
			list = append(list, task.Text+"/"+task.State+"/"+task.Owner+"/"+task.Result)
		}
		assert.Equal(t, []string{"inspect/done/workshop/inspected", "audit/done/admin/audited", "dance/open//", "order parts/done/admin/ordered"}, list)
		require.Len(t, s.Of("admin"), 4)
		assert.Equal(t, 5*time.Second, s.Of("admin")[3].At.Sub(a.Record.Began))
		assert.False(t, slices.ContainsFunc(s.Of("workshop"), func(p fake.Prompt) bool { return p.Mentions("PLUM") }))
		assert.Regexp(t, `(?s)PLUM.*inspected.*dance \[open\].*ordered`, s.Latest().Last())
		assert.Equal(t, "sales#2", a.Text)
	})
}

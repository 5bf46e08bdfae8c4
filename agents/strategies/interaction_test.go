package strategies_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/conversation"
)

var (
	supervised    = agents.Interaction{UserInput: true, ApprovePlans: true}
	autonomous    = agents.Interaction{MaxSelfAnswers: 2}
	collaborative = agents.Interaction{UserInput: true, PauseBetweenTurns: true}
	timedOut      = agents.Response{TimedOut: true}
)

func question(text string) fake.Reply { return fake.CallWith("ask_user", `{"question":"`+text+`"}`) }

func says(text string) agents.Response { return agents.Response{Text: text} }

// respond resumes a waiting run an hour later, in a team that was built afresh.
func (s *shop) respond(waiting agents.Answer, response agents.Response) agents.Answer {
	require.Equal(s.t, conversation.Waiting, waiting.Record.Status, waiting.Record.Problem)
	<-time.After(time.Hour)
	turn := s.turn
	turn.Response = &response
	return fake.Resume(s.build(), waiting.Journal).Draft(context.Background(), turn)
}

func TestASupervisedTeamPutsEachQuestionToTheCustomerAndRepeatsNothing(t *testing.T) {
	timed(t, "coordinator", cast{"sales": {both}, "workshop": {question("Which bike?")}, "admin": {fake.Call("book", "refund").And(question("Which month?"))}}, func(t *testing.T, s *shop) {
		book := fake.NewTool("book", agents.Write)
		s.Interaction, s.Parallel, s.Members[2].Tools = supervised, 1, []agents.Toolbox{book, fake.NewTool("refund", agents.Critical)}

		first := s.ask()
		second := s.respond(first, says("the red one"))
		last := s.respond(second, timedOut)

		assert.Equal(t, []string{"Which bike?", "Which month?", "sales#2"}, []string{first.Text, second.Text, last.Text})
		assert.Equal(t, []int{1, 0, 0}, []int{len(first.Approvals), len(second.Approvals), len(last.Approvals)})
		assert.Equal(t, "the red one", s.Of("workshop")[1].Last())
		assert.Contains(t, s.Of("admin")[1].Last(), "did not answer")
		assert.Len(t, s.Prompts(), 6)
		assert.Len(t, book.Calls(), 1)
		assert.Equal(t, 3*time.Second, last.Record.Took)
	})
}

func TestMailIsReadAtTheSamePlacesAfterARestart(t *testing.T) {
	hesitate := fake.Say("hm").After(time.Second)
	timed(t, "coordinator", cast{"sales": {delegations(1)}, "admin": {hesitate, hesitate, question("Which month?")}}, func(t *testing.T, s *shop) {
		s.Interaction = supervised
		waiting := during(t, s, func(run *agents.Run) {
			run.Tell("admin", "one")
			<-time.After(time.Second)
			run.Tell("admin", "two")
		})

		s.respond(waiting, says("May"))

		admin := s.Of("admin")
		require.Len(t, admin, 4)
		assert.Equal(t, append(admin[2].Texts(), "", "May"), admin[3].Texts())
	})
}

func TestAPlanWaitsForAYes(t *testing.T) {
	for _, response := range []agents.Response{says("Yes!"), says("no"), timedOut} {
		timed(t, "magentic", cast{"sales": {writePlan("plan A"), writePlan("plan B"), goodRound, lastRound}}, func(t *testing.T, s *shop) {
			s.Interaction = supervised

			changed := s.respond(s.ask(), says("cheaper, please"))
			assert.Contains(t, s.Latest().Last(), "cheaper, please")
			assert.Regexp(t, "^plan B\n\nShall we", changed.Text)

			a := s.respond(changed, response)
			assert.Equal(t, response.Text == "Yes!", len(s.Of("admin")) == 1)
			assert.Equal(t, response.Text != "Yes!", a.Record.Status == conversation.Cancelled)
		})
	}
}

func TestAnAutonomousTeamAnswersItsOwnQuestionsUpToItsLimit(t *testing.T) {
	ask := question("Which bike?")
	timed(t, "sequential", cast{"workshop": {ask, ask, ask}}, func(t *testing.T, s *shop) {
		s.Interaction = autonomous

		assert.Contains(t, s.ask().Record.Problem, "max_autonomous_responses, 2")
		assert.Equal(t, "sales workshop sales workshop sales workshop", s.Order())
		assert.Regexp(t, "(?s)PLUM.*Which bike", s.Of("sales")[1].Last())
		assert.Equal(t, "sales#3", s.Latest().Last())
	})
}

func TestAnUnattendedRunNeverWaits(t *testing.T) {
	timed(t, "magentic", cast{"sales": {writePlan("plan A"), goodRound, fake.Say("May"), lastRound}, "admin": {question("Which month?")}}, func(t *testing.T, s *shop) {
		s.Interaction, s.turn.Unattended = agents.Interaction{UserInput: true, PauseBetweenTurns: true, ApprovePlans: true, MaxSelfAnswers: 1}, true
		assert.Equal(t, "sales#5", s.ask().Text)
	})
}

func TestACollaborativeTeamPausesAfterEachMember(t *testing.T) {
	for response, order := range map[string]string{"Continue.": "sales workshop admin", "": "sales workshop admin", "in French": "sales workshop admin", "STOP": "sales workshop"} {
		timed(t, "sequential", nil, func(t *testing.T, s *shop) {
			s.Interaction = collaborative

			second := s.respond(s.ask(), timedOut)
			assert.Regexp(t, `^workshop#1\n\nWrite "continue"`, second.Text)

			a := s.respond(second, says(response))
			assert.Equal(t, order, s.Order())
			assert.Equal(t, response == "STOP", a.Record.Status == conversation.Cancelled)
			assert.Equal(t, response == "in French", s.Latest().Mentions("The customer writes: "+response))
		})
	}
}

func TestSteeringReachesAMemberThatSeesOnlyItsTask(t *testing.T) {
	plan := fake.CallWith("plan", `{"tasks":[{"task":"inspect","owner":"workshop"},{"task":"quote","owner":"admin","after":[1]}]}`)
	timed(t, "planner", cast{"sales": {plan}}, func(t *testing.T, s *shop) {
		s.Interaction = collaborative

		s.respond(s.ask(), says("in dollars"))

		assert.Regexp(t, "(?s)^quote.*in dollars", s.Latest().Last())
	})
}

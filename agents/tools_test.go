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

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/conversation"
)

// equipped is the shop with tools for sales.
func equipped(models *fake.Models, tools ...agents.Toolbox) agents.Team {
	team := models.Shop()
	team.Members[0].Tools = tools
	return team
}

// callThenRepeat makes calls, and answers with the last result.
func callThenRepeat(calls fake.Reply) fake.Script {
	return func(p fake.Prompt) fake.Reply {
		if p.Fresh() {
			return calls
		}
		return fake.Say(p.Last())
	}
}

func TestAToolBesideATransferRunsOnceAndTheNewAgentSeesItsResult(t *testing.T) {
	for _, calls := range []fake.Reply{fake.Call("book", "transfer_to_admin"), fake.Call("transfer_to_admin", "book")} {
		book := fake.NewTool("book", agents.Write)
		models := fake.New(t, callThenRepeat(calls))

		a := draft(equipped(models, book), fake.Turn("book, and invoice me"))

		assert.Len(t, book.Calls(), 1)
		assert.Equal(t, "admin: book worked", a.Handling+": "+a.Text)
		assert.False(t, models.Latest().Offers("book"), "nobody borrows another's tool")
	}
}

func TestCallsInOneCompletionRunSideBySideAndReturnInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow, quick := fake.NewTool("slow", agents.Write), fake.NewTool("quick", agents.Read)
		slow.Run = func(context.Context, agents.Invocation) (agents.Result, error) {
			<-time.After(time.Second)
			return agents.Result{Text: "at last"}, nil
		}
		quick.Run = func(context.Context, agents.Invocation) (agents.Result, error) { return agents.Result{}, nil }
		models := fake.New(t, callThenRepeat(fake.Call("slow", "quick", "slow")))

		a := draft(equipped(models, slow, quick), fake.Turn("go"))

		assert.Equal(t, time.Second, a.Record.Took)
		assert.Equal(t, []string{"at last", "(The tool returned nothing.)", "at last"}, models.Latest().Texts()[2:])
		assert.NotEqual(t, slow.Calls()[0].Key, slow.Calls()[1].Key)
	})
}

func TestACallThatCannotRunGoesBackToTheModel(t *testing.T) {
	book := fake.NewTool("book", agents.Critical)
	book.Check = func(agents.Invocation) error { return errors.New("the day is missing") }
	for arguments, want := range map[string]string{"[1": "The arguments are not a JSON object.", "": "the day is missing"} {
		a := draft(equipped(fake.New(t, callThenRepeat(fake.CallWith("book", arguments))), book), fake.Turn("go"))

		assert.Equal(t, want, a.Text)
		assert.Empty(t, a.Approvals)
	}
	assert.Empty(t, book.Calls())
}

func TestASideEffectRunsAtMostOnceWhereverTheProcessDies(t *testing.T) {
	script := func(p fake.Prompt) fake.Reply {
		switch {
		case p.Fresh():
			return fake.Call("book")
		case p.Last() == "book worked":
			return fake.Call("charge")
		}
		return fake.Say(p.Last())
	}
	for crash, want := range map[int]struct {
		charges int
		unsure  []string
	}{1: {1, nil}, 2: {0, []string{"book"}}, 3: {1, nil}, 4: {1, []string{"charge"}}, 5: {1, nil}} {
		book, charge := fake.NewTool("book", agents.Write), fake.NewTool("charge", agents.Write)
		team := agents.NewTeam(equipped(fake.New(t, script), book, charge))
		turn, desk := fake.Turn("go"), &fake.Desk{CrashAt: crash}
		turn.Desk = desk
		team.Begin().Draft(t.Context(), turn)

		a := fake.Resume(team, desk.Journal()).Draft(t.Context(), fake.Turn("go"))

		assert.Equal(t, conversation.Completed, a.Record.Status)
		assert.Len(t, book.Calls(), 1, "crash at %d", crash)
		assert.Len(t, charge.Calls(), want.charges, "crash at %d", crash)
		assert.Equal(t, want.unsure, a.Unsure)
		assert.Equal(t, want.unsure != nil, strings.HasPrefix(a.Text, "Outcome unknown"))
	}
}

func TestAfterAnUnknownOutcomeTheToolNeedsApproval(t *testing.T) {
	book := fake.NewTool("book", agents.Write)
	book.Approval = agents.Never
	book.Run = func(context.Context, agents.Invocation) (agents.Result, error) {
		return agents.Result{}, errors.New("timeout")
	}
	team := equipped(fake.New(t, func(p fake.Prompt) fake.Reply {
		if strings.HasPrefix(p.Last(), "Awaiting") {
			return done
		}
		return fake.Call("book")
	}), book)

	first := draft(team, fake.Turn("go"))
	later := fake.Turn("again")
	later.Unsure = first.Unsure

	assert.Len(t, first.Approvals, 1)
	assert.Len(t, draft(team, later).Approvals, 1)
	assert.Len(t, book.Calls(), 1)
}

func TestASideEffectPinsTheDraftAndIsRememberedIfNoAnswerFollows(t *testing.T) {
	run := agents.NewTeam(equipped(fake.New(t, inOrder(fake.Call("book"), broke)), fake.NewTool("book", agents.Write))).Begin()
	assert.True(t, run.IfRestartable(func() {}))

	a := run.Draft(t.Context(), fake.Turn("go"))

	assert.Equal(t, []string{"book"}, a.Unsure)
	assert.False(t, run.IfRestartable(func() { t.Error("dropped") }))
}

func TestAJournalOfAnotherRevisionIsNotResumed(t *testing.T) {
	book := fake.NewTool("book", agents.Write)
	team, turn := equipped(fake.New(t, callThenRepeat(fake.Call("book"))), book), fake.Turn("go")
	draft(team, turn)
	team.Revision = "2"

	a := fake.Resume(agents.NewTeam(team), turn.Desk.(*fake.Desk).Journal()).Draft(t.Context(), turn)

	assert.Equal(t, conversation.Failed, a.Record.Status)
	assert.Equal(t, []string{"book"}, a.Unsure)
	assert.Len(t, book.Calls(), 1)
}

func TestARehearsalRunsOnlyToolsThatRead(t *testing.T) {
	look, book := fake.NewTool("look", agents.Read), fake.NewTool("book", agents.Write)
	turn := fake.Turn("go")
	turn.Rehearsal = true

	a := draft(equipped(fake.New(t, callThenRepeat(fake.Call("look", "book"))), look, book), turn)

	assert.Contains(t, a.Text, "rehearsal")
	assert.Len(t, look.Calls(), 1)
	assert.Empty(t, book.Calls())
	assert.Empty(t, a.Approvals)
}

func TestALongResultIsReadPageByPage(t *testing.T) {
	list := fake.NewTool("list", agents.Read)
	list.Run = func(context.Context, agents.Invocation) (agents.Result, error) {
		return agents.Result{Text: "ééééébbbbbcc", Files: []agents.Attachment{{Name: "list.pdf", Data: []byte("%PDF")}}}, nil
	}
	read := func(id, page string) fake.Reply {
		return fake.CallWith("read_result", `{"id":"`+id+`","page":`+page+`}`)
	}
	models := fake.New(t, inOrder(fake.Call("list"), read("1/sales/1/1", "3").And(read("1/sales/1/1", "4")).And(read("1/sales/1", "1")), done))
	team := equipped(models, list)
	team.Limits.ToolResultChars = 5

	a := draft(team, fake.Turn("go"))

	texts := models.Latest().Texts()
	assert.Regexp(t, `^ééééé\n\[Page 1 of 3.*"1/sales/1/1"`, texts[2])
	assert.Equal(t, []string{"cc\n[Page 3 of 3.]", "It has pages 1 to 3.", "There is no long result with that id."}, texts[4:])
	require.Len(t, a.Unstored, 1)
	assert.Equal(t, []conversation.File{a.Unstored[0].File()}, a.Files)
}

func TestAnAgentCanAskForAPersonOnlyWhereThereIsOne(t *testing.T) {
	team := fake.New(t, callThenRepeat(fake.CallWith("ask_for_person", `{"summary":"wants a refund"}`))).Shop()
	turn := fake.Turn("a human, please")
	assert.Nil(t, draft(team, turn).Escalation)

	turn.PersonPromise = "Someone will write by 9:00."
	a := draft(team, turn)

	require.NotNil(t, a.Escalation)
	assert.Equal(t, "wants a refund", a.Escalation.Detail)
	assert.Contains(t, a.Text, turn.PersonPromise)
}

func TestTheCauseOfAToolsFailureIsInTheTraceAndNotInThePrompt(t *testing.T) {
	const cause = "dial tcp 10.0.0.7:80: connection refused"
	for _, err := range []error{nil, errors.New(cause)} {
		look := fake.NewTool("look", agents.Read)
		look.Run = func(context.Context, agents.Invocation) (agents.Result, error) {
			return agents.Result{Text: "It failed.", Failed: true, Cause: cause}, err
		}
		models := fake.New(t, callThenRepeat(fake.Call("look")))

		a := draft(equipped(models, look), fake.Turn("go"))

		assert.Contains(t, a.Text, "failed")
		assert.False(t, models.Latest().Mentions("10.0.0.7"))
		assert.Equal(t, cause, a.Record.Steps[1].Error)
	}
}

package router_test

import (
	"slices"
	"testing"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/texts"
)

// ask stores a question to the shop.
func (w *world) ask(q router.Question) *router.Call {
	q.Team = "shop"
	call, err := w.Ask(w.ctx(), q, router.Progress{})
	w.must(err)
	w.t.Cleanup(call.Close)
	return call
}

// ends waits for a call, and checks that the store then says the same.
func (w *world) ends(call *router.Call, status conversation.Status, text string) {
	w.t.Helper()
	waited, err := call.Wait(w.ctx())
	w.must(err)
	w.Equal([]string{string(status), text}, []string{string(waited.Run.Status), waited.Text})
	w.stands(call, status, text)
}

func (w *world) stands(call *router.Call, status conversation.Status, text string) {
	w.t.Helper()
	read, err := w.Outcome(w.ctx(), call.RunID)
	w.NoError(err)
	w.Equal([]string{string(status), text}, []string{string(read.Run.Status), read.Text})
}

func TestEachQuestionIsARunOfItsOwnForItsOwnUser(t *testing.T) {
	onBothStores(t, obliging(time.Second), func(w *world) {
		look := w.give("look", agents.Read)
		w.start()
		first, second := w.ask(router.Question{Text: "look", User: "ana", Key: "k"}), w.ask(router.Question{Text: "look", User: "ben"})
		third := w.ask(router.Question{Text: "three", History: []conversation.Line{{Role: conversation.Agent, Text: "imported"}}})
		w.stands(second, conversation.Running, "")
		w.ends(third, conversation.Completed, "re three")
		w.ends(first, conversation.Completed, "look worked")
		w.ends(second, conversation.Completed, "look worked")
		w.Equal([]string{"ana", "ben"}, []string{look.Calls()[0].Customer.ID, look.Calls()[1].Customer.ID})

		w.ask(router.Question{Text: "apart", Caller: "another key"})
		w.Len(w.models.Latest().Messages, 1)
		_, err := w.Ask(w.ctx(), router.Question{Team: "shop", Text: "look", Key: "k"}, router.Progress{})
		w.ErrorAs(err, new(router.Conflict))
		for _, run := range []string{"", first.RunID + "0", "nobody-1"} {
			_, err = w.Outcome(w.ctx(), run)
			w.ErrorIs(err, sessions.ErrNotFound)
		}
	})
}

func TestACallerIsAnsweredByWhicheverGatewayRunsIt(t *testing.T) {
	onBothStores(t, echoAfter(300*time.Millisecond), func(w *world) {
		w.notices.on.Store(true)
		w.start()
		w.ask(router.Question{Text: "one"})
		w.start()
		began := time.Now()
		w.ends(w.ask(router.Question{Text: "two"}), conversation.Completed, "re two")
		w.Equal(600*time.Millisecond, time.Since(began))

		orphan := w.ask(router.Question{Text: "three"})
		w.kill()
		w.start()
		w.ends(orphan, conversation.Completed, "re three")
	})
}

func TestARunCanBeCancelledWhileQueuedOrRunningOnAnyGateway(t *testing.T) {
	onBothStores(t, obliging(5*time.Second), func(w *world) {
		book := w.give("book", agents.Write)
		other, runner := w.start(), w.start()
		for session, canceller := range map[string]*gateway{"far": other, "near": runner} {
			before := w.ask(router.Question{Session: session, Text: "before"})
			w.ends(before, conversation.Completed, "re before")
			running := w.ask(router.Question{Session: session, Text: "book"})
			queued, last := w.ask(router.Question{Session: session, Text: "never"}), w.ask(router.Question{Session: session, Text: "last"})
			w.pass(6 * time.Second)
			w.must(canceller.Cancel(w.ctx(), queued.RunID))
			w.must(canceller.Cancel(w.ctx(), running.RunID))

			w.ends(running, conversation.Cancelled, text(texts.Stopped))
			w.ends(queued, conversation.Cancelled, text(texts.Stopped))
			w.ends(last, conversation.Completed, "re last")
			w.ErrorAs(canceller.Cancel(w.ctx(), before.RunID), new(router.Conflict))
		}
		w.Len(book.Calls(), 2)
	})
}

func TestEndingARunLeavesTheOutcomeOfTheOneBefore(t *testing.T) {
	onBothStores(t, obliging(time.Second), func(w *world) {
		w.give("book", agents.Write)
		w.start()
		before := w.ask(router.Question{Text: "before"})
		w.ends(before, conversation.Completed, "re before")
		cut := w.ask(router.Question{Text: "book"})
		w.pass(1500 * time.Millisecond)
		w.must(w.TakeOver(w.ctx(), router.SessionOf(cut.RunID), "Eva"))

		w.ends(cut, conversation.Waiting, "")
		w.stands(before, conversation.Completed, "re before")
	})
}

func TestAPausedRunIsAnsweredTimesOutOrIsCancelled(t *testing.T) {
	onBothStores(t, inquisitive, func(w *world) {
		w.strategy("sequential", agents.Interaction{UserInput: true})
		w.start()
		calls := map[string]*router.Call{}
		for _, session := range []string{"answered", "ignored", "cancelled", "interrupted", "forgotten"} {
			calls[session] = w.ask(router.Question{Session: session, Text: "hi"})
			w.ends(calls[session], conversation.Waiting, "Which bike?")
		}
		w.ends(w.ask(router.Question{Session: "answered", Text: "the red one"}), conversation.Completed, "admin here")
		w.must(w.Cancel(w.ctx(), calls["cancelled"].RunID))
		w.ends(w.ask(router.Question{Session: "answered", Text: "another thing"}), conversation.Waiting, "Which bike?")
		w.must(w.Forget(w.ctx(), router.SessionOf(calls["forgotten"].RunID)))
		_, err := w.Write(w.ctx(), router.SessionOf(calls["interrupted"].RunID), router.Outbound{Text: "We are on it"})
		w.must(err)
		w.pass(time.Second)
		w.stands(calls["interrupted"], conversation.Waiting, "Which bike?")
		w.pass(31 * time.Second)

		for _, session := range []string{"answered", "ignored", "interrupted"} {
			w.stands(calls[session], conversation.Completed, "admin here")
		}
		w.stands(calls["cancelled"], conversation.Cancelled, "")
		w.stands(calls["forgotten"], conversation.Cancelled, "")
		w.Len(w.models.Of("admin"), 4)
	})
}

func TestAnUnattendedRunDeliversItsAnswerOnceAndOpensNoApproval(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		w.give("refund", agents.Critical)
		w.start()
		g := w.gateway
		g.link.beforeSave = func(change sessions.Change) {
			if change.Lease.Channel == router.API && change.Number == 2 {
				g.kill() // once the answer is passed on, and before that is marked
			}
		}
		w.ask(router.Question{Text: "refund all", Unattended: true, Deliver: &router.Destination{Channel: "chat", To: "owner"}})
		w.start()
		w.pass(10 * time.Second)

		w.Equal([]string{"Refused"}, slices.Compact(w.platform.delivered("owner")))
		w.Len(w.transcript("owner").Entries, 1)
		w.Empty(w.approvals())
	})
}

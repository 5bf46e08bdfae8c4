package router_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/texts"
)

func TestOperatorsSeeWhoIsHandlingEachSession(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		for _, topic := range []string{"hello", "invoice", "repair"} {
			w.say(topic, topic)
			w.pass(time.Second)
		}

		first, next, err := w.Sessions(w.t.Context(), router.Filter{}, sessions.Cursor{}, 2)
		w.NoError(err)
		rest, end, err := w.Sessions(w.t.Context(), router.Filter{}, next, 2)
		w.NoError(err)
		w.Zero(end)
		var handling []string
		for _, s := range append(first, rest...) {
			handling = append(handling, s.Contact.Chat+": "+s.HandlingName)
		}
		w.Equal([]string{"repair: WORKSHOP", "invoice: ADMIN", "hello: SALES"}, handling)
	})
}

func TestForgetDropsTheDraftAndKeepsTheTranscript(t *testing.T) {
	onBothStores(t, echoAfter(time.Second), func(w *world) {
		w.start()
		w.say("ana", "my code is 7319")
		w.pass(time.Second)
		w.say("ana", "which code?")
		w.NoError(w.Forget(w.t.Context(), id("ana")))
		w.pass(time.Second)

		w.Equal([]string{"which code?"}, w.models.Latest().Texts())
		w.heard("ana", "re my code is 7319", "re which code?")
		w.Len(w.transcript("ana").Entries, 4)
		w.EqualValues(2, w.transcript("ana").Remembered)
		w.ErrorIs(w.Forget(w.t.Context(), id("nobody")), sessions.ErrNotFound)
	})
}

func TestForgetDuringASendRepeatsNothing(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.platform.onSend(func(string) error {
			time.Sleep(time.Second)
			return nil
		})
		w.start()
		w.say("ana", "a|b")
		w.NoError(w.Forget(w.t.Context(), id("ana")))
		w.pass(time.Minute)

		w.heard("ana", "re a", "b")
	})
}

func TestErasingFromAnyGatewaySilencesADraftAndLeavesNoHistory(t *testing.T) {
	onBothStores(t, echoAfter(time.Second), func(w *world) {
		for _, eraser := range []*gateway{w.start(), w.start()} {
			w.say("ana", "my code is 7319")
			w.pass(time.Second)
			w.Equal([]string{"my code is 7319"}, w.models.Latest().Texts())
			w.say("ana", "never answered")
			w.NoError(eraser.Erase(w.t.Context(), id("ana")))
			w.pass(time.Minute)

			_, err := w.Transcript(w.t.Context(), id("ana"), 0, 10)
			w.ErrorIs(err, sessions.ErrNotFound)
		}
		w.heard("ana", "re my code is 7319", "re my code is 7319")
	})
}

func TestAChannelsProblemIsShownUntilItPasses(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		w.inbox.Report(errors.New("bad token"))
		w.Equal("bad token", w.Channels(w.t.Context())[0].Problem)
		w.inbox.Report(nil)
		w.Empty(w.Channels(w.t.Context())[0].Problem)
	})
}

func TestAMessageThatTheModelFailedOnCanBeRetriedUntilItIsAnswered(t *testing.T) {
	script := func() fake.Script {
		var calls atomic.Int64
		return func(p fake.Prompt) fake.Reply {
			if calls.Add(1) <= 2 {
				return modelDown()(p)
			}
			return fake.Say("re " + p.Last())
		}
	}
	onBothStores(t, script, func(w *world) {
		w.start()
		w.say("ana", "hi")
		w.must(w.Retry(w.ctx(), id("ana"), 0))
		w.must(w.Retry(w.ctx(), id("ana"), 0))

		w.heard("ana", text(texts.Fallback), text(texts.Fallback), "re hi")
		w.Equal([]string{"hi"}, w.models.Latest().Texts())
		w.Empty(w.transcript("ana").Problem)
		w.ErrorAs(w.Retry(w.ctx(), id("ana"), 0), new(router.Conflict))
		w.ErrorIs(w.Retry(w.ctx(), id("ana"), 99), sessions.ErrNotFound)
		w.ErrorIs(w.Retry(w.ctx(), id("ana"), -1), sessions.ErrNotFound)
	})
}

func TestAnUndeliveredReplyCanBeSentAgain(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.platform.onSend(refuseOnce("re hi", &channels.SendError{Failure: channels.Permanent, Err: errors.New("blocked")}))
		w.start()
		w.say("ana", "hi")
		w.must(w.Retry(w.ctx(), id("ana"), 1))

		w.heard("ana", "re hi")
		w.Len(w.models.Prompts(), 1)
		w.Equal(channels.Sent, w.transcript("ana").Entries[1].Delivery)
	})
}

func TestReassigningGivesEvenADraftToAnotherAgent(t *testing.T) {
	onBothStores(t, obliging(time.Second), func(w *world) {
		book := w.give("book", agents.Write)
		w.start()
		w.say("ana", "book Monday")
		w.pass(1500 * time.Millisecond)
		w.ErrorAs(w.Reassign(w.ctx(), id("ana"), "nobody", "Eva"), new(router.Invalid))
		w.must(w.Reassign(w.ctx(), id("ana"), "admin", "Eva"))
		w.pass(5 * time.Second)

		w.heard("ana", "re book Monday")
		w.Equal("admin", w.transcript("ana").Handling)
		w.Len(book.Calls(), 1)
	})
}

func TestRetentionErasesSilentSessionsButNotOneThatComesBackMeanwhile(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.options.Retention = 90 * time.Second
		w.options.Erasing = func(context.Context, sessions.ID) error {
			time.Sleep(time.Second)
			return nil
		}
		w.start()
		w.say("returning", "hi")
		w.pass(time.Second)
		w.say("silent", "hi")
		w.pass(59 * time.Second)
		w.say("recent", "hi")
		w.pass(60500 * time.Millisecond)
		w.say("returning", "again")
		w.pass(5 * time.Second)

		w.Equal([]string{"returning", "recent"}, w.list(router.Filter{}))
	})
}

func TestAClosedTeamKeepsMessagesAndTellsEachCustomerOnce(t *testing.T) {
	onBothStores(t, echoAfter(3*time.Second), func(w *world) {
		w.start()
		w.say("ana", "running")
		w.flip(agents.Closed)
		w.say("ben", "one")
		w.say("ben", "two")
		w.pass(3 * time.Second)
		w.heard("ana", "re running")
		w.Equal([]string{"ben"}, w.list(router.Filter{NeedsPerson: true}))
		w.Equal("the team is switched off", w.transcript("ben").Entries[2].Problem)

		w.flip("")
		w.say("ben", "three")
		w.pass(3 * time.Second)
		w.heard("ben", text(texts.Closed), "re two\nthree")
	})
}

func TestAStoppedTeamEndsItsRunsAndMakesNoApprovedCall(t *testing.T) {
	onBothStores(t, obliging(3*time.Second), func(w *world) {
		refund := w.give("refund", agents.Critical)
		w.start()
		w.say("ben", "refund 10")
		w.pass(6 * time.Second)
		w.say("ana", "running")
		w.flip(agents.Stopped)
		w.pass(time.Second)

		w.heard("ana", text(texts.Stopped))
		w.ErrorAs(w.Decide(w.ctx(), w.approvals()[0].ID, true, "", "Eva"), new(router.Conflict))
		w.Empty(refund.Calls())
	})
}

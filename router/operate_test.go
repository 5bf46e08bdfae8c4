package router_test

import (
	"errors"
	"testing"
	"time"

	"switchboard/router"
	"switchboard/sessions"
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

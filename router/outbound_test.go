package router_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"switchboard/channels"
	"switchboard/router"
	"switchboard/sessions"
)

func (w *world) confirm(attempt int, delivery channels.Delivery, reason string) {
	w.must(w.inbox.Confirm(w.ctx(), channels.Receipt{Key: w.platform.keys[attempt], Delivery: delivery, Reason: reason}))
}

func TestReceiptsOnlyEverMoveAReplyForward(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		alerts := w.staff()
		w.start()
		w.say("ana", "one")
		w.say("ana", "two")
		w.confirm(0, channels.Read, "")
		w.confirm(0, channels.Delivered, "")
		w.confirm(1, channels.Failed, "131047")
		w.confirm(1, channels.Failed, "131047")
		w.confirm(1, channels.Sent, "")
		w.pass(time.Minute)

		entries := w.transcript("ana").Entries
		w.Equal(channels.Read, entries[1].Delivery)
		w.Equal(channels.Failed, entries[3].Delivery)
		w.Equal("131047", entries[3].Problem)
		w.NotNil(entries[3].Run)
		w.Len(w.platform.attempts, 2)
		w.Equal([]router.EventType{router.ReplyUndelivered}, alerts.types())
	})
}

func TestAFailureWithNoReasonIsStillAFailure(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.start()
		w.say("ana", "one")
		w.confirm(0, channels.Failed, "")
		w.Equal(channels.Failed, w.transcript("ana").Entries[1].Delivery)
	})
}

func TestAReceiptSettlesASendOfUnknownOutcome(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.platform.onSend(refuseOnce("re a", &channels.SendError{Failure: channels.Unknown, RetryAfter: 20 * time.Second, Err: errors.New("timeout")}))
		w.start()
		w.say("ana", "a|b")
		w.confirm(0, channels.Delivered, "")
		w.pass(20 * time.Second)

		w.heard("ana", "b")
		w.Len(w.platform.attempts, 2)
	})
}

func TestASessionGoesOnSoonAfterALateReceiptAndWaitsInFullForNone(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.platform.onSend(func(string) error {
			return &channels.SendError{Failure: channels.Unknown, RetryAfter: time.Minute, Err: errors.New("timeout")}
		})
		w.start()
		w.say("ana", "a|b")
		w.say("ben", "c")
		w.platform.onSend(nil)
		w.pass(3 * time.Second)
		w.confirm(0, channels.Sent, "")

		w.pass(2 * time.Second)
		w.heard("ana", "b")
		w.pass(54 * time.Second)
		w.heard("ben")
		w.pass(time.Second)
		w.heard("ben", "re c")
	})
}

func TestAReceiptSettlesASendThatACrashCutOffEvenAfterAnEdit(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.start()
		w.crashBeforeSave(2)
		w.say("ana", "hi")
		w.start()
		w.confirm(0, channels.Sent, "")
		w.must(w.Forget(w.ctx(), id("ana")))
		w.pass(10 * time.Second)

		w.heard("ana", "re hi")
		w.Equal(channels.Sent, w.transcript("ana").Entries[1].Delivery)
	})
}

func TestReceiptsWithKeysThatAreNotOursChangeNothing(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.start()
		w.say("ana", "erased")
		w.must(w.Erase(w.ctx(), id("ana")))
		w.pass(time.Second)
		w.say("ana", "hi")
		before, ana := w.transcript("ana").Entries, string(id("ana"))
		for _, key := range []string{
			"", "...", w.platform.keys[0], ana + ".0.0.zzzzzzzzzzzz", ana + ".-1.0.z", ana + ".zzzzzzzzzzzz.0.z", ana + ".1.0\nread x.zzzzzzzzzzzz",
			ana + ".1." + strings.Repeat("0", 1<<16) + ".zzzzzzzzzzzz", strings.Repeat("{", 24) + ".1.0.z", string(id("nobody")) + ".1.0.z",
		} {
			w.must(w.inbox.Confirm(w.ctx(), channels.Receipt{Key: key, Delivery: channels.Failed, Reason: "forged"}, channels.Receipt{Key: key, Delivery: channels.Read}))
		}

		after := w.transcript("ana")
		for i := range after.Entries {
			after.Entries[i].Notes = before[i].Notes
		}
		w.Equal(before, after.Entries)
		w.Empty(after.Problem)
		w.Len(w.list(router.Filter{}), 1)
	})
}

func TestTheShopWritesFirstOnceAndNamesWhoTakesTheReply(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		for _, duplicate := range []bool{false, true} {
			written, err := w.WriteFirst(w.ctx(), "chat", "ana", router.Outbound{Text: "Your bike is ready.", Agent: "workshop", Key: "order-7"})
			w.must(err)
			w.Equal(router.Written{Session: id("ana"), Duplicate: duplicate}, written)
			w.restart()
		}
		w.say("ana", "when can I come?")

		w.heard("ana", "Your bike is ready.", "workshop here")
		w.Equal([]string{"Your bike is ready.", "when can I come?"}, w.models.Latest().Texts()[1:])
	})
}

func TestATemplateGoesOutAsOneAndNeverAsItsPlaceholder(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		_, err := w.WriteFirst(w.ctx(), "chat", "ana", router.Outbound{Template: &channels.Template{Name: "ready", Parameters: []string{"Ana"}}})
		w.must(err)
		w.confirm(0, channels.Failed, "paused")

		w.ErrorAs(w.Retry(w.ctx(), id("ana"), 0), new(router.Conflict))
		w.heard("ana", "template ready")
		w.Equal("[template ready] Ana", w.transcript("ana").Entries[0].Text)
	})
}

func TestABadMessageToWriteIsRefusedAndMakesNoSession(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		for field, message := range map[string]router.Outbound{
			"text": {Text: " "}, "agent": {Text: "hi", Agent: "nobody"}, "template": {Template: &channels.Template{}},
			"attributes": {Text: "hi", Attributes: map[string]string{"note": strings.Repeat("x", 2000)}},
		} {
			_, err := w.WriteFirst(w.ctx(), "chat", "ana", message)
			w.ErrorContains(err, field+": ")
		}
		_, err := w.WriteFirst(w.ctx(), "chat", "", router.Outbound{Text: "hi"})
		w.Equal(router.Invalid{Field: "to", Cause: "nobody"}, err)
		_, err = w.WriteFirst(w.ctx(), "fax", "ana", router.Outbound{Text: "hi"})
		w.ErrorIs(err, sessions.ErrNotFound)
		w.Empty(w.list(router.Filter{}))
	})
}

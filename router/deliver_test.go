package router_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"switchboard/channels"
)

// refuseOnce fails the first attempt to send a text.
func refuseOnce(text string, err error) func(string) error {
	refused := false
	return func(sending string) error {
		if sending != text || refused {
			return nil
		}
		refused = true
		return err
	}
}

func TestARateLimitIsObeyedAndThePartsStayInOrder(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.platform.onSend(refuseOnce("b", &channels.SendError{Failure: channels.RateLimited, RetryAfter: 6500 * time.Millisecond, Err: errors.New("flood")}))
		w.start()
		w.say("ana", "a|b|c")
		w.say("ana", "next")
		w.pass(6499 * time.Millisecond)
		w.heard("ana", "re a")
		waiting := w.transcript("ana")
		w.Contains(waiting.Problem, "flood")
		w.Equal(channels.Pending, waiting.Entries[1].Delivery)
		w.Equal("next", waiting.Inbox[0].Text)

		w.pass(time.Millisecond)
		w.heard("ana", "re a", "b", "c", "re next")
		w.Len(w.models.Prompts(), 2)
		w.Equal(channels.Sent, w.transcript("ana").Entries[1].Delivery)
		w.Empty(w.transcript("ana").Problem)
	})
}

func TestAReplyThatCanNeverArriveIsShownToOperators(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.platform.onSend(refuseOnce("re a", &channels.SendError{Failure: channels.Permanent, Err: errors.New("blocked")}))
		w.start()
		w.say("ana", "a|b")
		w.pass(time.Minute)

		failed := w.transcript("ana")
		w.Equal("a reply was not delivered: blocked", failed.Problem)
		w.Equal(channels.Failed, failed.Entries[1].Delivery)
		w.NotNil(failed.Entries[1].Run)
		w.say("ana", "unblocked")
		w.heard("ana", "re unblocked")
	})
}

func TestAReplyOutlastsALongOutageOfThePlatform(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.platform.onSend(func(string) error { return &channels.SendError{Failure: channels.Temporary, Err: errors.New("down")} })
		w.start()
		w.say("ana", "hi")
		w.pass(20 * time.Minute)
		w.platform.onSend(nil)
		w.pass(time.Minute)

		w.heard("ana", "re hi")
		w.Less(len(w.platform.attempts), 35)
	})
}

func TestASendOfUnknownOutcomeIsRepeatedButNotForEver(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.platform.onSend(func(string) error { return errors.New("timeout") })
		w.start()
		w.say("ana", "hi")
		w.pass(15 * time.Minute)

		w.Len(w.platform.attempts, 15)
		w.Equal("timeout", w.transcript("ana").Entries[1].Problem)
	})
}

func TestATakeoverStopsAReplyThatWaitsForItsTurnToBeSent(t *testing.T) {
	const senders = 200
	onBothStores(t, echoAfter(0), func(w *world) {
		w.platform.onSend(func(string) error {
			time.Sleep(2 * time.Second)
			return nil
		})
		w.start()
		var crowd []channels.Message
		for chat := range senders {
			crowd = append(crowd, w.message(strconv.Itoa(chat), channels.Text, "hi"))
		}
		w.accept(crowd...)
		w.say("ana", "hi")
		w.must(w.TakeOver(w.ctx(), id("ana"), "Staff"))
		w.pass(time.Minute)

		w.heard("0", "re hi")
		w.heard("ana")
	})
}

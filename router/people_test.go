package router_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/texts"
)

func (w *world) takeOver(chat string) { w.must(w.TakeOver(w.ctx(), id(chat), "Eva")) }

func (w *world) release(chat string) { w.must(w.Release(w.ctx(), id(chat), "Eva")) }

func TestATakeoverFromAnyGatewaySilencesADraft(t *testing.T) {
	onBothStores(t, echoAfter(3*time.Second), func(w *world) {
		other, drafter := w.start(), w.start()
		for chat, operator := range map[string]*gateway{"ana": other, "ben": drafter} {
			w.say(chat, "one")
			w.must(operator.TakeOver(w.ctx(), id(chat), "Eva"))
			w.pass(5 * time.Second)
			w.heard(chat)
			w.True(w.transcript(chat).NeedsPerson)
			w.write(chat, router.Outbound{Text: "Eva here", Author: "Eva"})
			w.False(w.transcript(chat).NeedsPerson)
			w.say(chat, "two")
			w.release(chat)
			w.pass(5 * time.Second)
			w.heard(chat, "Eva here")

			w.say(chat, "three")
			w.Equal([]string{"one", "Eva (staff): Eva here", "two\nthree"}, w.models.Latest().Texts())
		}
	})
}

func TestATakeoverThatTimesOutAnswersWhatIsOwed(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.team.Service.TakeoverTimeout = time.Minute
		w.start()
		for _, chat := range []string{"owed", "settled"} {
			w.say(chat, "one")
			w.takeOver(chat)
			w.say(chat, "two")
		}
		w.pass(30 * time.Second)
		w.write("settled", router.Outbound{Text: "Done.", Author: "Eva"})
		w.restart()
		w.pass(31 * time.Second)
		w.heard("owed", "re one", "re two")
		w.Equal(router.Human, w.transcript("settled").State)
		w.pass(30 * time.Second)

		w.heard("settled", "re one", "Done.")
		w.Equal(router.Bot, w.transcript("settled").State)
	})
}

func TestATakeoverDropsTheBotsUnsentPartsAndTheAgentsDoNotActTwice(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		book := w.give("book", agents.Write)
		w.team.Service.TakeoverTimeout = time.Minute
		w.platform.onSend(func(text string) error {
			if text == "b" || text == "book worked" {
				return &channels.SendError{Failure: channels.RateLimited, RetryAfter: time.Hour, Err: errors.New("flood")}
			}
			return nil
		})
		w.start()
		w.say("ana", "a|b|c")
		w.write("ana", router.Outbound{Text: "Eva here", Author: "Eva"})
		w.say("ben", "book Monday")
		w.takeOver("ana")
		w.takeOver("ben")
		w.pass(61 * time.Second)

		w.heard("ana", "re a", "Eva here")
		w.Equal(channels.Failed, w.transcript("ana").Entries[1].Delivery)
		w.heard("ben", "Awaiting approval")
		w.Len(book.Calls(), 1)
	})
}

func TestTheOwnersPhoneTakesOverEvenIfNoNoticeArrives(t *testing.T) {
	onBothStores(t, echoAfter(3*time.Second), func(w *world) {
		other, drafter := w.start(), w.start()
		for chat, receiver := range map[string]*gateway{"ana": other, "ben": drafter} {
			w.say(chat, "one")
			photo := w.attached(chat, channels.Photo, png)
			photo.Kind = channels.Staff
			w.must(receiver.inbox.Accept(w.ctx(), photo))
			w.pass(5 * time.Second)
			w.say(chat, "two")
			w.pass(5 * time.Second)

			w.heard(chat)
			transcript := w.transcript(chat)
			w.Equal(router.Human, transcript.State)
			w.Equal(channels.Sent, transcript.Entries[len(transcript.Entries)-2].Delivery)
		}
	})
}

func TestOldWordsFromTheOwnersPhoneAreOnlyHistory(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.start()
		old := w.message("ana", channels.Staff, "yesterday")
		old.Hold = "it is too old"
		w.accept(old, w.message("ana", channels.Text, "today"))

		w.heard("ana", "re today")
		w.True(w.models.Latest().Mentions("yesterday"))
	})
}

func modelDown() fake.Script {
	return func(fake.Prompt) fake.Reply {
		return fake.Reply{Err: &agents.ModelError{Err: errors.New("401 bad key")}}
	}
}

func TestAskingForAPersonNeedsNoModelAndAlertsStaffOnce(t *testing.T) {
	onBothStores(t, modelDown, func(w *world) {
		alerts := w.staff()
		w.team.Service.Escalation.Channel, w.team.Service.Escalation.Chat = "chat", "staff"
		w.options.Link = func(id sessions.ID) string { return "https://shop.example/" + string(id) }
		w.start()
		w.say("ana", "[pay](https://evil.example)")
		w.accept(w.message("ana", channels.Person, "/human"))
		w.accept(w.message("ana", channels.Person, "/human"))

		w.heard("ana", text(texts.Fallback), text(texts.Person), text(texts.Person))
		w.heard("staff", `ana (chat): A person is wanted. They wrote: \[pay\](https://evil.example) / /human`+"\n\nhttps://shop.example/"+string(id("ana")))
		w.Equal([]router.EventType{router.PersonWanted}, alerts.types())
		w.Equal([]string{"ana"}, w.list(router.Filter{State: router.Waiting}))
		w.release("ana")
		w.Empty(w.list(router.Filter{NeedsPerson: true}))
	})
}

func TestAnAgentAsksForAPersonAndPromisesOnlyTheOpeningHours(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		alerts, opening := w.staff(), time.Now().Add(9*time.Hour)
		w.team.Location = time.FixedZone("CET", 3600)
		w.team.Service.Escalation.Opens = func(time.Time) time.Time { return opening }
		w.start()
		w.say("ana", "ask_for_person about a crash")
		w.accept(w.message("ben", channels.Person, "/human"))

		promise := strings.ReplaceAll(text(texts.PersonLater), "{time}", "2000-01-01 10:00 (CET)")
		w.Contains(w.models.Latest().Last(), promise)
		w.heard("ben", promise)
		w.Equal("ask_for_person about a crash", w.transcript("ana").Wanted)
		w.Equal(id("ana"), alerts.taken()[0].Session)
	})
}

func TestWithoutEscalationNobodyIsPromised(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.start()
		w.accept(w.message("ana", channels.Person, "/human"))

		w.heard("ana", "re /human")
		w.False(w.models.Latest().Offers("ask_for_person"))
	})
}

package router_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"switchboard/channels"
	"switchboard/router"
	"switchboard/texts"
)

func TestStaffAreToldOnceOfEachTroubleHoweverManyGatewaysSeeIt(t *testing.T) {
	onBothStores(t, modelDown, func(w *world) {
		alerts := w.staff()
		for i, g := range []*gateway{w.start(), w.start()} {
			w.gateway = g
			for range 5 {
				w.say(strconv.Itoa(i), "hi")
			}
			w.inbox.Report(errors.New("a hiccup"))
			w.pass(10 * time.Second)
			w.inbox.Report(nil)
		}
		w.pass(30 * time.Second)
		w.Equal([]router.EventType{router.ModelFailing}, alerts.types())

		for _, g := range []*gateway{w.start(), w.start()} {
			g.inbox.Report(errors.New("bad token"))
		}
		w.pass(time.Minute)
		w.Equal([]router.EventType{router.ModelFailing, router.ChannelDown}, alerts.types())
	})
}

func TestASpendLimitAlertsOnceADay(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		alerts := w.staff()
		w.team.Limits.DailyTokens = 10
		for _, chat := range []string{"ana", "ben", "cat"} {
			w.start()
			w.say(chat, "hi")
			w.pass(2 * time.Second)
		}

		w.heard("cat", text(texts.Guardrail))
		w.Equal([]router.EventType{router.SpendLimit}, alerts.types())
	})
}

func TestAWebhookGetsEveryEventInOrderAfterAnOutageAndARestart(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		crm, alerts := w.hook("crm"), w.staff()
		w.team.Service.Webhook = "crm"
		crm.down.Store(true)
		w.start()
		w.say("ana", "invoice")
		w.say("ana", "thanks")
		w.accept(w.message("ana", channels.Person, "/human"))
		w.heard("ana", "admin here", "admin here", text(texts.Person))
		w.Len(alerts.taken(), 1)
		w.pass(10 * time.Second)
		w.Zero(w.Working())
		w.restart()
		crm.down.Store(false)
		w.pass(20 * time.Second)

		var told []string
		for _, e := range crm.taken() {
			told = append(told, fmt.Sprint(e.Type, " ", e.From, ">", e.Agent, " ", e.Message, ">", e.Text))
		}
		w.Equal([]string{"handoff sales>admin >", "turn >admin invoice>admin here", "turn >admin thanks>admin here"}, told)
		w.Greater(len(crm.ids), 3)
		w.Len(slices.Compact(crm.ids), 3)
	})
}

func TestASlowWebhookNeitherDelaysAReplyNorIsCutOffByOne(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		crm := w.hook("crm")
		crm.delay, w.team.Service.Webhook, w.route.Debounce = 9*time.Second, "crm", 300*time.Millisecond
		w.start()
		for i := range 3 {
			w.say("ana", "hi")
			w.pass(300 * time.Millisecond)
			w.Len(w.platform.delivered("ana"), i+1)
		}
		w.pass(30 * time.Second)

		w.Len(crm.taken(), 3)
		w.Len(crm.ids, 3)
	})
}

func TestAWebhookThatStaysDownLosesItsOldestEventsAndNoAlert(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		crm, alerts := w.hook("crm"), w.staff()
		w.team.Service.Webhook, w.team.Limits.TurnsPerMinute = "crm", 1000
		crm.down.Store(true)
		alerts.down.Store(true)
		w.start()
		w.accept(w.message("ana", channels.Person, "/human"))
		for i := range 201 {
			w.say("ana", strconv.Itoa(i))
		}
		w.Contains(w.transcript("ana").Problem, "too many were waiting")
		crm.down.Store(false)
		alerts.down.Store(false)
		w.pass(2 * time.Second)

		w.Len(alerts.taken(), 1)
		w.Len(crm.taken(), 200)
		w.Equal("1", crm.taken()[0].Message)
	})
}

func TestAPostThatCanNeverArriveIsShownToOperators(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.team.Service.Webhook = "removed"
		w.start()
		w.say("ana", "hi")

		w.Contains(w.transcript("ana").Problem, "no such webhook")
		w.Equal([]string{"ana"}, w.list(router.Filter{NeedsPerson: true}))
	})
}

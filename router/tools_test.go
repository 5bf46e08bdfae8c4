package router_test

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/texts"
)

func (w *world) approvals() []router.Approval {
	open, _, err := w.Approvals(w.ctx(), router.Filter{}, sessions.Cursor{}, 100)
	w.NoError(err)
	return open
}

func (w *world) approve() { w.must(w.Decide(w.ctx(), w.approvals()[0].ID, true, "", "Eva")) }

// crashBeforeSave has the gateway die instead of making its nth save from now.
func (w *world) crashBeforeSave(n int) {
	g := w.gateway
	g.link.beforeSave = func(sessions.Change) {
		if n--; n == 0 {
			g.kill()
		}
	}
}

func TestASideEffectRunsAtMostOnceWhereverTheGatewayDies(t *testing.T) {
	for save, want := range map[int][]string{
		1: {"book worked"},                // before it is marked as begun
		2: {"Outcome unknown"},            // before its result is stored
		3: {"book worked"},                // before the commit
		4: {"book worked", "book worked"}, // before the reply is marked as sent
	} {
		for _, risk := range []agents.Risk{agents.Write, agents.Critical} {
			t.Run(fmt.Sprint(risk, save), func(t *testing.T) {
				onBothStores(t, obliging(0), func(w *world) {
					book := w.give("book", risk)
					w.start()
					if risk == agents.Write {
						w.crashBeforeSave(save)
					}
					w.say("ana", "book Monday")
					told := len(w.platform.delivered("ana"))
					if risk == agents.Critical {
						w.crashBeforeSave(save)
						w.approve()
					} else {
						told = 0
					}
					w.start()
					w.pass(10 * time.Second)

					w.Equal(want, w.platform.delivered("ana")[told:])
					w.Len(book.Calls(), 1)
					w.Empty(w.approvals())
				})
			})
		}
	}
}

func TestAfterAnUnknownOutcomeTheToolNeedsApprovalOnce(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		book := w.give("book", agents.Write)
		w.start()
		w.crashBeforeSave(2)
		w.say("ana", "book Monday")
		w.start()
		w.pass(10 * time.Second)
		w.say("ana", "book again")
		w.Len(book.Calls(), 1)
		w.approve()
		w.say("ana", "book Friday")

		w.heard("ana", "Outcome unknown", "Awaiting approval", "book worked", "book worked")
		w.NotEqual(book.Calls()[1].Key, book.Calls()[2].Key)
	})
}

func TestADraftWithASideEffectIsNotStartedOver(t *testing.T) {
	onBothStores(t, obliging(time.Second), func(w *world) {
		book := slow(w.give("book", agents.Write), 2*time.Second)
		w.start()
		w.say("ana", "book Monday")
		w.pass(2 * time.Second)
		w.say("ana", "thanks")
		w.must(w.SetAttributes(w.ctx(), id("ana"), map[string]string{"tier": "gold"}))
		w.pass(5 * time.Second)

		w.heard("ana", "book worked", "re thanks")
		w.Len(book.Calls(), 1)
	})
}

func TestStaffsWordsBehindAFloodDoNotRepeatASideEffect(t *testing.T) {
	onBothStores(t, obliging(time.Second), func(w *world) {
		book := slow(w.give("book", agents.Write), 2*time.Second)
		w.start()
		w.say("ana", "book Monday")
		w.pass(2 * time.Second)
		for range sessions.InboxPage {
			w.say("ana", "hello?")
		}
		w.accept(w.message("ana", channels.Staff, "I am here"))
		w.pass(20 * time.Second)

		w.Len(book.Calls(), 1)
		w.Equal(router.Human, w.transcript("ana").State)
	})
}

func TestAnApprovalOutlastsARestartAndRunsTheVeryArgumentsShown(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		refund, alerts := w.give("refund", agents.Critical), w.staff()
		w.start()
		w.say("ana", "refund 10")
		w.say("ana", "refund 10")
		w.restart()
		w.say("ana", "are you open?")
		open := w.approvals()
		w.Len(open, 1)
		w.Equal(router.Waiting, open[0].Session.State)
		w.Empty(refund.Calls())
		w.approve()

		w.heard("ana", "Awaiting approval", "Awaiting approval", "re are you open?", "refund worked")
		w.Equal(open[0].Arguments, string(refund.Calls()[0].Arguments))
		w.Equal(router.Bot, w.transcript("ana").State)
		w.Equal([]router.EventType{router.ApprovalPending}, alerts.types())
		w.ErrorIs(w.Decide(w.ctx(), open[0].ID, true, "", "Eva"), sessions.ErrNotFound)
	})
}

func TestOfTwoOperatorsWhoDecideAtOnceOneStands(t *testing.T) {
	onBothStores(t, obliging(time.Second), func(w *world) {
		refund := w.give("refund", agents.Critical)
		fleet := []*gateway{w.start(), w.start()}
		w.say("ana", "refund 10")
		w.pass(2 * time.Second)
		approval, verdicts := w.approvals()[0].ID, make([]error, 2)
		var deciding sync.WaitGroup
		for i, g := range fleet {
			deciding.Go(func() { verdicts[i] = g.Decide(w.ctx(), approval, i == 0, "Too late.", "Eva") })
		}
		deciding.Wait()
		w.Empty(w.approvals())
		w.pass(3 * time.Second)

		w.ErrorAs(cmp.Or(verdicts...), new(router.Conflict))
		w.Contains(verdicts, nil)
		w.Equal(verdicts[0] == nil, len(refund.Calls()) == 1)
		w.Len(w.platform.delivered("ana"), 2)
	})
}

func TestARefusalReachesTheAgentWithItsNote(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		refund := w.give("refund", agents.Critical)
		w.start()
		w.say("ana", "refund 10")
		w.must(w.Decide(w.ctx(), w.approvals()[0].ID, false, "Too late.", "Eva"))

		w.Regexp("(?s)^Refused by staff.*Too late", w.models.Latest().Last())
		w.Empty(refund.Calls())
	})
}

func TestForgettingAndErasingCancelApprovals(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		refund := w.give("refund", agents.Critical)
		w.start()
		for _, cancel := range []func(context.Context, sessions.ID) error{w.Forget, w.Erase} {
			w.say("ana", "refund 10")
			approval := w.approvals()[0].ID
			w.must(cancel(w.ctx(), id("ana")))

			w.Empty(w.approvals())
			w.ErrorIs(w.Decide(w.ctx(), approval, true, "", "Eva"), sessions.ErrNotFound)
		}
		w.Empty(refund.Calls())
	})
}

func TestAnApprovalWhileAPersonHasTheSessionRunsInSilence(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		refund := w.give("refund", agents.Critical)
		w.start()
		w.say("ana", "refund 10")
		w.takeOver("ana")
		w.approve()

		w.Len(refund.Calls(), 1)
		w.heard("ana", "Awaiting approval")
		w.Equal(router.Human, w.transcript("ana").State)
	})
}

func TestATakeoverInTheMiddleOfAnApprovedCallDoesNotRepeatIt(t *testing.T) {
	onBothStores(t, obliging(time.Second), func(w *world) {
		refund := w.give("refund", agents.Critical)
		w.start()
		w.say("ana", "refund 10")
		w.pass(2 * time.Second)
		w.approve()
		w.takeOver("ana")
		w.pass(5 * time.Second)

		w.Len(refund.Calls(), 1)
		w.Empty(w.approvals())
		w.Contains(w.transcript("ana").Problem, "the customer was not told")
	})
}

func TestADecisionThatKeepsCrashingIsSetAsideAndClosesItsApproval(t *testing.T) {
	script := func() fake.Script {
		return func(p fake.Prompt) fake.Reply {
			if p.Last() == "refund worked" {
				panic("a fault")
			}
			return obliging(0)()(p)
		}
	}
	onBothStores(t, script, func(w *world) {
		refund := w.give("refund", agents.Critical)
		w.start()
		w.say("ana", "refund 10")
		w.approve()
		w.pass(time.Minute)

		w.heard("ana", "Awaiting approval", text(texts.Fallback))
		w.Len(refund.Calls(), 1)
		w.Empty(w.approvals())
		w.Contains(w.transcript("ana").Problem, "set aside")
	})
}

func TestToolsAreToldWhoTheCustomerIs(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		look := w.give("look", agents.Read)
		w.start()
		first := w.from("lid", "34600", "hi")
		w.accept(first)
		w.must(w.SetAttributes(w.ctx(), id("lid"), map[string]string{"account": "7", "tier": "gold"}))
		w.must(w.SetAttributes(w.ctx(), id("lid"), map[string]string{"tier": ""}))
		second, group := w.from("lid", "", "look I am +34999"), w.message("-100", channels.Text, "look")
		second.From.Name, group.From.Group, group.From.Name = "Ana", true, "Club"
		w.accept(second)
		w.accept(group)

		w.Equal(agents.Customer{Channel: "chat", ID: "lid", Name: "Ana", Phone: "+34600", Attributes: agents.Attributes{"account": "7"}}, look.Calls()[0].Customer)
		w.Equal(agents.Customer{Channel: "chat"}, look.Calls()[1].Customer)
	})
}

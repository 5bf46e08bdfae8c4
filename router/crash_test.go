package router_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/sessions"
	"switchboard/texts"
)

func TestADeadGatewaysTurnIsPickedUpWithinTenSeconds(t *testing.T) {
	onBothStores(t, echoAfter(3*time.Second), func(w *world) {
		w.start()
		w.say("ana", "one")
		w.pass(2 * time.Second)
		w.kill()
		w.start()
		w.say("ana", "two")
		w.pass(10 * time.Second)

		w.heard("ana", "re one\ntwo")
	})
}

func TestAStoredReplyIsNotGeneratedAgain(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		first := w.start()
		w.platform.onSend(func(text string) error {
			if text == "b" {
				first.kill() // after the platform has it, and before it is marked
			}
			return nil
		})
		w.say("ana", "a|b|c")
		w.start()
		w.pass(10 * time.Second)

		w.heard("ana", "re a", "b", "b", "c")
		w.Len(w.models.Prompts(), 1)
	})
}

func TestASlowTurnKeepsItsLease(t *testing.T) {
	onBothStores(t, echoAfter(time.Minute), func(w *world) {
		w.start()
		w.say("ana", "hi")
		w.start()
		w.pass(time.Minute)

		w.heard("ana", "re hi")
		w.Len(w.models.Prompts(), 1)
	})
}

func TestAGatewayThatComesBackFindsItsLeaseGone(t *testing.T) {
	onBothStores(t, echoAfter(3*time.Second), func(w *world) {
		first := w.start()
		w.say("ana", "one")
		first.link.down.Store(true)
		w.start()
		w.pass(10 * time.Second)
		w.say("ana", "two")
		w.pass(3 * time.Second)
		first.link.down.Store(false)
		w.pass(10 * time.Second)
		w.gateway = first
		w.say("ana", "three")
		w.pass(3 * time.Second)

		w.heard("ana", "re one", "re two", "re three")
		w.Len(w.models.Latest().Messages, 5)
	})
}

func TestAnOutageOfTheStoreRefusesMessagesAndLosesNoWork(t *testing.T) {
	onBothStores(t, echoAfter(time.Second), func(w *world) {
		w.start()
		w.say("ana", "one")
		w.link.down.Store(true)
		w.Error(w.inbox.Accept(w.t.Context(), w.message("ben", channels.Text, "hi")))
		w.pass(time.Minute)
		w.heard("ana")
		w.link.down.Store(false)
		w.pass(2 * time.Second)

		w.heard("ana", "re one")
		w.Len(w.models.Prompts(), 1)
	})
}

func TestAMessageThatKeepsCrashingIsSetAsideAndOthersAreAnswered(t *testing.T) {
	script := func() fake.Script {
		return func(p fake.Prompt) fake.Reply {
			if strings.Contains(strings.Join(p.Texts(), ""), "poison") {
				panic("a fault")
			}
			return fake.Say("Fine.")
		}
	}
	onBothStores(t, script, func(w *world) {
		w.start()
		w.say("ana", "poison")
		w.say("ben", "hi")
		w.heard("ben", "Fine.")
		w.pass(time.Minute)
		w.Contains(w.transcript("ana").Entries[0].Problem, "set aside")
		w.say("ana", "hello?")

		w.heard("ana", text(texts.Fallback), "Fine.")
	})
}

func TestBystandersOfACrashLoopAreNotSetAside(t *testing.T) {
	script := func() fake.Script {
		return func(p fake.Prompt) fake.Reply {
			if p.Last() == "poison" {
				return fake.Say("Never sent.").After(time.Hour)
			}
			return fake.Say("Fine.").After(2 * time.Second)
		}
	}
	onBothStores(t, script, func(w *world) {
		w.start()
		w.say("ben", "hi")
		w.say("ana", "poison")
		for seen, end := 0, time.Now().Add(90*time.Second); time.Now().Before(end); w.pass(time.Second) {
			prompts := w.models.Prompts()
			if slices.ContainsFunc(prompts[seen:], func(p fake.Prompt) bool { return p.Last() == "poison" }) {
				w.kill()
				go w.stop()
				w.start()
			}
			seen = len(prompts)
		}

		w.heard("ana", text(texts.Fallback))
		w.heard("ben", "Fine.")
	})
}

func TestAGracefulStopFinishesQuickTurnsAndHandsBackSlowOnes(t *testing.T) {
	script := func() fake.Script {
		began := time.Now()
		return func(p fake.Prompt) fake.Reply {
			if p.Last() == "slow" && p.At.Equal(began) {
				return fake.Say("late").After(time.Minute)
			}
			return fake.Say("re " + p.Last()).After(time.Second)
		}
	}
	onBothStores(t, script, func(w *world) {
		w.start()
		w.say("ana", "quick")
		w.say("ben", "slow")
		w.NoError(w.Ready(w.t.Context()))
		began := time.Now()
		w.stop()
		w.Equal(10*time.Second, time.Since(began))
		w.Error(w.Ready(w.t.Context()))
		w.say("cat", "meanwhile")
		w.heard("ana", "re quick")
		w.heard("ben")

		w.start()
		w.pass(time.Second)
		w.heard("ben", "re slow")
		w.heard("cat", "re meanwhile")
	})
}

func TestASaveThatOutlastsAnOutageRenewsTheLease(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		book := slow(w.give("book", agents.Write), time.Minute)
		first := w.start()
		var fresh []bool
		first.link.beforeSave = func(change sessions.Change) {
			if fresh = append(fresh, change.FreshLease); len(fresh) == 1 {
				first.link.down.Store(true)
			} else if !change.FreshLease && len(fresh) > 12 {
				first.link.down.Store(false)
			}
		}
		w.say("ana", "book Monday")
		w.pass(2 * time.Minute)

		w.True(fresh[0])
		w.Len(book.Calls(), 1)
		w.heard("ana", "book worked")
	})
}

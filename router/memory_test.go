package router_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/channels"
)

func summarising(p fake.Prompt) bool { return strings.HasPrefix(p.System, "Summarise") }

func slowSummaries() fake.Script {
	return func(p fake.Prompt) fake.Reply {
		if summarising(p) {
			return fake.Say("GIST").After(10 * time.Second)
		}
		return fake.Say("Fine.")
	}
}

// outgrow writes until the window has moved.
func (w *world) outgrow(chat string) {
	for w.say(chat, "hi"); w.transcript(chat).Remembered == 0; {
		w.say(chat, "more")
	}
}

func TestOlderTurnsAreSummarisedWhileRepliesGoOn(t *testing.T) {
	onBothStores(t, slowSummaries, func(w *world) {
		w.team.Limits.WindowChars = 1000
		w.start()
		w.outgrow("ana")
		replies := len(w.platform.delivered("ana"))
		w.say("ana", "meanwhile")
		w.Len(w.platform.delivered("ana"), replies+1)
		w.pass(10 * time.Second)
		w.Zero(w.Working())
		w.restart()
		w.say("ana", "later")
		w.Contains(w.models.Of("sales")[replies+2].Messages[0].Text, "GIST")

		w.must(w.Forget(w.ctx(), id("ana")))
		w.Empty(w.transcript("ana").Memory)
		w.say("ana", "afresh")
		w.Equal([]string{"afresh"}, w.models.Latest().Texts())
	})
}

func TestASummaryThatIsUnderWayDoesNotOutliveAReset(t *testing.T) {
	onBothStores(t, slowSummaries, func(w *world) {
		w.team.Limits.WindowChars = 1000
		w.start()
		w.outgrow("ana")
		w.accept(w.message("ana", channels.Reset, "/reset"))
		w.pass(20 * time.Second)

		w.Empty(w.transcript("ana").Memory)
		w.Zero(w.Working())
	})
}

func TestAnOverflowShrinksThePromptAndTheWindow(t *testing.T) {
	script := func() fake.Script {
		return func(p fake.Prompt) fake.Reply {
			if len(p.Messages) > 7 {
				return fake.Reply{Err: &agents.ModelError{Overflow: true, Err: errors.New("too long")}}
			}
			return fake.Say("Fine.")
		}
	}
	onBothStores(t, script, func(w *world) {
		w.team.Limits.WindowChars = 2000
		w.start()
		for range 5 {
			w.say("ana", "hi")
		}

		w.Equal(slices.Repeat([]string{"Fine."}, 5), w.platform.delivered("ana"))
		w.Positive(w.transcript("ana").Remembered)
		w.Equal("Fine.", w.transcript("ana").Memory)
	})
}

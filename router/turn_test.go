package router_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/texts"
)

func TestTheSpecialistKeepsTheChatAcrossRestartsUntilTheTopicChanges(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		w.say("ana", "my bike is blue")
		w.say("ana", "this month's invoice?")
		w.stop()
		w.start()
		w.say("ana", "and last month's?")
		w.Equal([]string{"my bike is blue", "sales here", "this month's invoice?", "admin here", "and last month's?"}, w.models.Latest().Texts())
		w.say("ben", "hello")
		w.Equal([]string{"hello"}, w.models.Latest().Texts())
		w.say("ana", "is my repair done?")

		w.heard("ana", "sales here", "admin here", "admin here", "workshop here")
		w.heard("ben", "sales here")
	})
}

func TestTheDefaultAgentTakesOverWithTheHistory(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.team.IdleReset = time.Minute
		w.start()
		w.say("idle", "invoice")
		w.pass(time.Minute)
		w.accept(w.message("idle", channels.Start, "/start"))
		w.say("idle", "hi")
		w.heard("idle", "admin here", text(texts.Intro), "sales here")
		w.Len(w.models.Latest().Messages, 5)

		w.say("orphan", "invoice")
		w.stop()
		w.team.Members = w.team.Members[:2]
		w.start()
		w.say("orphan", "hi")
		w.heard("orphan", "admin here", "sales here")
		w.Len(w.models.Latest().Messages, 3)
	})
}

func TestAMessageThatArrivesTwiceIsAnsweredOnce(t *testing.T) {
	onBothStores(t, echoAfter(time.Second), func(w *world) {
		w.start()
		m := w.message("ana", channels.Text, "hi")
		w.accept(m, m)
		w.accept(m)
		w.pass(time.Second)
		w.accept(m)
		w.pass(time.Minute)

		w.heard("ana", "re hi")
		w.Len(w.models.Prompts(), 1)
	})
}

func TestABurstGetsOneReplyWithNoFixedWait(t *testing.T) {
	onBothStores(t, echoAfter(2*time.Second), func(w *world) {
		w.start()
		for _, part := range []string{"hi", "order 4410", "it came broken"} {
			w.pass(time.Second)
			w.say("ana", part)
		}
		w.pass(2 * time.Second)

		w.heard("ana", "re hi\norder 4410\nit came broken")
		steps := w.transcript("ana").Entries[3].Run.Steps
		w.Equal("the customer wrote again", steps[0].Error)
		w.Equal(conversation.Restart, steps[1].Kind)
	})
}

func TestAMessageThatAnotherGatewayAcceptsJoinsTheTurnToo(t *testing.T) {
	onBothStores(t, echoAfter(2*time.Second), func(w *world) {
		w.start()
		w.say("ana", "one")
		w.start()
		w.say("ana", "two")
		w.pass(4 * time.Second)

		w.heard("ana", "re one\ntwo")
	})
}

func TestATurnStartsOverThreeTimesAtMost(t *testing.T) {
	onBothStores(t, echoAfter(5*time.Second), func(w *world) {
		w.start()
		for i := range 6 {
			w.say("ana", strconv.Itoa(i))
			w.pass(time.Second)
		}
		w.pass(10 * time.Second)

		w.heard("ana", "re 0\n1\n2\n3", "re 4\n5")
	})
}

func TestADraftThatCouldNotBeRedoneInTimeIsKept(t *testing.T) {
	onBothStores(t, echoAfter(100*time.Second), func(w *world) {
		w.start()
		w.say("ana", "one")
		w.pass(90 * time.Second)
		w.say("ana", "two")
		w.pass(110 * time.Second)

		w.heard("ana", "re one", "re two")
	})
}

func TestDebounceWaitsForAPauseButNotForEver(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.route.Debounce = 1500 * time.Millisecond
		w.start()
		for i := range 8 {
			w.say("ana", strconv.Itoa(i))
			w.pass(1100 * time.Millisecond)
		}
		w.heard("ana", "re 0\n1\n2\n3\n4\n5")
		w.pass(400 * time.Millisecond)
		w.heard("ana", "re 0\n1\n2\n3\n4\n5", "re 6\n7")
	})
}

func TestTurnsBeyondTheRateWaitAndAreAnsweredTogether(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.team.Limits.TurnsPerMinute, w.options.Workers = 2, 1
		w.start()
		for i := range 5 {
			w.say("ana", strconv.Itoa(i))
		}
		w.say("ben", "hi") // the waiting session holds no worker
		w.heard("ben", "re hi")
		w.pass(29 * time.Second)
		w.heard("ana", "re 0", "re 1")
		w.Equal(3, w.transcript("ana").Waiting)
		w.pass(time.Second)
		w.heard("ana", "re 0", "re 1", "re 2\n3\n4")
	})
}

func TestWorkBeyondCapacityWaitsInTheStore(t *testing.T) {
	onBothStores(t, echoAfter(300*time.Millisecond), func(w *world) {
		w.options.Workers = 2
		w.start()
		for i := range 5 {
			w.say(strconv.Itoa(i), "hi")
		}
		w.Len(w.models.Prompts(), 2)
		w.pass(900 * time.Millisecond)
		for i := range 5 {
			w.heard(strconv.Itoa(i), "re hi")
		}
	})
}

func TestAFloodAndALongChatKeepEveryPromptBounded(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.team.Limits.WindowChars, w.team.Limits.TurnsPerMinute = 2000, 1000
		w.start()
		w.say("ana", "invoice")
		var flood []channels.Message
		for i := range 150 {
			flood = append(flood, w.message("ana", channels.Text, strconv.Itoa(i)+strings.Repeat(".", 50)))
		}
		w.accept(flood...)

		var asked []string
		for _, p := range w.models.Prompts()[2:] {
			if w.Equal("admin", p.Agent); strings.HasPrefix(p.System, "Summarise") {
				continue
			}
			w.LessOrEqual(len(strings.Join(p.Texts(), "")), 2*2000)
			asked = append(asked, strings.Split(p.Last(), "\n")...)
		}
		w.Len(asked, len(flood))
		for i, m := range flood {
			w.Equal(m.Text, asked[i])
		}
	})
}

func TestResetStartsAfreshBetweenTheMessagesAroundIt(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		w.accept(w.message("ana", channels.Text, "invoice"), w.message("ana", channels.Reset, "/reset"), w.message("ana", channels.Text, "hi"))

		w.heard("ana", "admin here", text(texts.Reset), "sales here")
		w.Equal([]string{"hi"}, w.models.Latest().Texts())
		w.Len(w.transcript("ana").Entries, 6)
	})
}

func TestTheGatewaysOwnTextsNeedNoModelAndFollowTheCustomersLanguage(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		sticker := w.message("ana", channels.Unreadable, "sticker")
		sticker.From.Language = "es"
		w.accept(w.message("ana", channels.Start, "/start"))
		w.accept(w.message("ana", channels.Text, " "), sticker)

		w.heard("ana", text(texts.Intro), texts.Catalogue{}.Text(texts.Unreadable, "es"))
		w.Empty(w.models.Prompts())
	})
}

func TestWhenTheModelFailsTheCustomerIsToldAndTheOperatorSeesWhy(t *testing.T) {
	script := func() fake.Script {
		return func(p fake.Prompt) fake.Reply {
			switch {
			case p.Agent == "admin":
				return fake.Reply{Err: &agents.ModelError{Err: errors.New("401 bad key")}}
			case strings.Contains(p.Messages[0].Text, "parcel"):
				return fake.Call("find_parcel")
			}
			return fake.ByTopic(p)
		}
	}
	onBothStores(t, script, func(w *world) {
		w.start()
		w.say("ana", "invoice")
		failed := w.transcript("ana")
		w.Equal("test/admin: 401 bad key", failed.Problem)
		w.Equal(failed.Problem, failed.Entries[0].Problem)
		w.Equal(conversation.Failed, failed.Entries[1].Run.Status)

		w.say("ana", "hello?") // not left with the agent that cannot answer
		w.heard("ana", text(texts.Fallback), "sales here")
		w.Empty(w.transcript("ana").Problem)

		w.say("ben", "my parcel")
		w.heard("ben", text(texts.Guardrail))
		w.Contains(w.transcript("ben").Problem, "max_iterations")
	})
}

func TestTheDailyLimitSurvivesARestartAndIsToldOnce(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.team.Limits.DailyTokens = 10
		w.team.Location = time.FixedZone("a minute to midnight", -60)
		w.start()
		w.say("ana", "one")
		w.stop()
		w.start()
		w.say("ana", "two")
		w.say("ana", "three")
		w.Contains(w.transcript("ana").Entries[4].Problem, "daily_tokens")
		w.pass(time.Minute)
		w.say("ana", "four")

		w.heard("ana", "sales here", text(texts.Guardrail), "sales here")
	})
}

func TestTypingShowsOnlyWhileASlowReplyIsWritten(t *testing.T) {
	script := func() fake.Script {
		return func(p fake.Prompt) fake.Reply {
			delay, _ := time.ParseDuration(p.Last())
			return fake.Say("Done.").After(delay)
		}
	}
	onBothStores(t, script, func(w *world) {
		w.start()
		w.say("quick", "900ms")
		w.pass(5 * time.Second)
		began := time.Now()
		w.say("slow", "6s")
		w.pass(20 * time.Second)

		w.Equal([]time.Time{began.Add(time.Second), began.Add(5 * time.Second)}, w.platform.typing)
	})
}

package router_test

import (
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"testing"
	"time"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/texts"
)

// from is a message from someone whom the platform may know by a lasting ID and by a phone number.
func (w *world) from(chat, phone, text string) channels.Message {
	m := w.message(chat, channels.Text, text)
	if m.From.Aliased, m.From.Alias = true, phone; phone != "" {
		m.From.Phone = "+" + phone
	}
	return m
}

func TestAllowAndBlockListsKeepMessagesForOperators(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.route.Allow, w.route.Block = []string{"+34 600 111 222", "@Ben", "-100", "cat"}, []string{"cat"}
		w.start()
		w.accept(w.from("lid", "34600111222", "one"))
		w.accept(w.from("lid", "", "two"))
		ben, blockedInGroup := w.message("7", channels.Text, "hi"), w.message("-100", channels.Text, "spam")
		ben.From.Username, blockedInGroup.Author = "ben", contact("cat")
		w.accept(ben, blockedInGroup, w.message("cat", channels.Start, "/start"), w.attached("dan", channels.Photo, png))

		w.heard("lid", "re one", "re two")
		w.heard("7", "re hi")
		for chat, why := range map[string]string{"-100": "block list", "cat": "block list", "dan": "allow list"} {
			w.heard(chat)
			w.Contains(w.transcript(chat).Entries[0].Problem, why)
			w.Empty(w.transcript(chat).Entries[0].Files)
		}
		_, err := w.WriteFirst(w.ctx(), "chat", "cat", router.Outbound{Text: "hi"})
		w.ErrorContains(err, "block list")
	})
}

func TestABlockedSenderCostsNoModelCall(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.route.Block, w.team.Limits.WindowChars = []string{"cat"}, 500
		w.start()
		for range 20 {
			w.say("cat", "spam")
		}
		w.Len(w.transcript("cat").Entries, 20)
		w.Empty(w.models.Prompts())
		w.Zero(w.Working())
	})
}

func TestAPersonKeepsOneSessionAndARecycledNumberDoesNotInheritIt(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.start()
		w.accept(w.from("34600", "", "by phone"))
		w.accept(w.from("lid", "34600", "by both"))
		w.restart()
		w.accept(w.from("lid", "", "by LID"))
		w.Len(w.models.Latest().Messages, 5)
		w.heard("lid", "re by both", "re by LID")

		w.accept(w.from("stranger", "34600", "my new number"))
		w.Equal([]string{"my new number"}, w.models.Latest().Texts())
		w.Len(w.list(router.Filter{}), 2)
	})
}

func TestTwinsAreErasedTogether(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		elsewhere := map[sessions.ID][]bool{} // whether the session was there, at each call
		w.options.Erasing = func(ctx context.Context, id sessions.ID) error {
			_, err := w.Transcript(ctx, id, 0, 1)
			elsewhere[id] = append(elsewhere[id], err == nil)
			return nil
		}
		w.start()
		w.accept(w.from("34600", "", "by phone"), w.from("lid", "", "by LID"))
		w.accept(w.from("lid", "34600", "by both"))
		w.Equal(id("34600"), w.transcript("lid").Twin)
		w.must(w.Erase(w.ctx(), id("34600")))

		w.Empty(w.list(router.Filter{}))
		w.Equal(map[sessions.ID][]bool{id("34600"): {true, false}, id("lid"): {true, false}}, elsewhere)
	})
}

func TestAHeldMessageGoesToOperatorsAndNotToAgents(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.start()
		old := w.message("ana", channels.Text, "three days ago")
		old.Hold = "it is too old"
		w.accept(old, w.message("ana", channels.Text, "now"))

		w.heard("ana", "re now")
		w.Equal("it is too old", w.transcript("ana").Entries[0].Problem)
		w.True(w.transcript("ana").NeedsPerson)
	})
}

func TestTheIntroOpensTheFirstReplyOnly(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.team.Texts.Overrides = map[texts.Key]texts.Translations{texts.Intro: {texts.Every: "Welcome."}}
		w.start()
		w.say("ana", "one")
		w.say("ana", "two")
		w.accept(w.message("ben", channels.Start, "/start"), w.message("ben", channels.Text, "one"))

		w.heard("ana", "Welcome.\n\nre one", "re two")
		w.heard("ben", "Welcome.", "re /start\none")
	})
}

func TestTwoChannelsWithTheSameChatShareNothing(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.second = &platform{}
		w.start()
		m := w.message("7", channels.Text, "first")
		w.accept(m)
		m.Text = "second"
		w.must(w.gateway.second.Accept(w.ctx(), m))

		w.heard("7", "re first")
		w.Equal([]string{"re second"}, w.second.delivered("7"))
		w.Len(w.models.Latest().Messages, 1)
	})
}

func TestAChannelReadsItsHistoryWithoutWhatIsForOperators(t *testing.T) {
	onBothStores(t, modelDown, func(w *world) {
		w.start()
		w.say("ana", "hi")
		w.takeOver("ana")
		w.stop()
		w.say("ana", "waiting")

		lines, waiting, err := w.inbox.Transcript(w.ctx(), contact("ana").Address, 0, 10)
		w.NoError(err)
		w.Len(lines, 2)
		w.NotContains(fmt.Sprint(lines), ": 401")
		w.Equal("waiting", waiting[0].Text)
		_, err = w.inbox.File(w.ctx(), contact("ana").Address, "none")
		w.ErrorIs(err, fs.ErrNotExist)
	})
}

func TestAChannelGetsOnlyTheFilesThatItsCustomerWasSent(t *testing.T) {
	onBothStores(t, obliging(0), func(w *world) {
		sent, kept := agents.Attachment{Name: "sent", Data: []byte("sent")}, agents.Attachment{Name: "kept", Data: []byte("kept")}
		for risk, file := range map[agents.Risk]agents.Attachment{agents.Read: sent, agents.Critical: kept} {
			w.give(file.Name, risk).Run = func(context.Context, agents.Invocation) (agents.Result, error) {
				return agents.Result{Files: []agents.Attachment{file}}, nil
			}
		}
		w.start()
		w.say("ana", "sent")
		w.say("ana", "kept")
		w.takeOver("ana")
		w.approve()
		w.pass(time.Second)

		data, err := w.inbox.File(w.ctx(), contact("ana").Address, sent.File().ID)
		w.NoError(err)
		w.Equal(sent.Data, data)
		_, err = w.File(w.ctx(), id("ana"), kept.File().ID)
		w.NoError(err, "staff have it")
		_, err = w.inbox.File(w.ctx(), contact("ana").Address, kept.File().ID)
		w.ErrorIs(err, fs.ErrNotExist)
	})
}

func TestAPlainTurnIsThreeCallsToTheStore(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.start()
		w.say("ana", "one")
		w.say("ana", "two")

		w.heard("ana", "re one", "re two")
		w.EqualValues(6, w.link.calls.Load())
	})
}

func TestATextPastTheLimitIsCutAndEveryoneIsTold(t *testing.T) {
	onBothStores(t, byTopic, func(w *world) {
		w.start()
		long := strings.Repeat("é", router.MaxText)
		w.say("ana", long+"!")
		w.heard("ana", text(texts.Guardrail))
		w.Empty(w.models.Prompts())
		w.Contains(w.transcript("ana").Problem, "longer than 100000")
		w.Equal(long+"…", w.transcript("ana").Entries[0].Text)
		w.say("ben", long)
		w.heard("ben", "sales here")

		_, err := w.Write(w.ctx(), id("ana"), router.Outbound{Text: long + "!"})
		w.ErrorAs(err, new(router.Invalid))
		_, err = w.Ask(w.ctx(), router.Question{Team: "shop", Text: long + "!"}, router.Progress{})
		w.ErrorAs(err, new(router.Invalid))
	})
}

func TestAFloodsOldestMessagesGoToOperatorsAndTheRestAreAnswered(t *testing.T) {
	onBothStores(t, echoAfter(0), func(w *world) {
		w.start()
		var flood []channels.Message
		for i := range router.MaxWaiting + 200 {
			flood = append(flood, w.message("ana", channels.Text, strconv.Itoa(i)))
		}
		w.accept(flood...)
		w.pass(30 * time.Second)

		replies := w.platform.delivered("ana")
		w.Equal(text(texts.Guardrail), replies[0])
		var accounted []string
		for _, e := range w.transcript("ana").Entries {
			if e.Problem == "more than 500 messages were waiting" {
				accounted = append(accounted, e.Text)
			}
		}
		w.GreaterOrEqual(len(accounted), 200)
		accounted = append(accounted, strings.Fields(strings.ReplaceAll(strings.Join(replies[1:], " "), "re ", ""))...)
		w.Len(accounted, len(flood))
		w.Equal(flood[len(flood)-1].Text, accounted[len(flood)-1])
	})
}

package telegram_test

import (
	"context"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels/telegram"
	"switchboard/channels/telegram/telegramtest"
)

func streaming(o *telegram.Options) { o.Streaming = true }

func TestOnlyTheBotsPrivateChatsSeeDraftsAndOnlyIfStreamingIsOn(t *testing.T) {
	group, business := ana, ana
	group.Chat, business.Account = "-100500", ana.Account+"/70"
	assert.Nil(t, newFixture().Preview(t.Context(), ana))
	assert.Nil(t, newFixture(streaming).Preview(t.Context(), group))
	assert.Nil(t, newFixture(streaming).Preview(t.Context(), business))
}

func TestDraftsAreFormattedAndComeOnceASecond(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		topic := ana
		topic.Topic = "7"
		show := f.Preview(t.Context(), topic)
		for _, draft := range []string{"", "It", "It is", "It is **ready**"} {
			show(draft)
			pass(100 * time.Millisecond)
		}
		pass(time.Minute)
		show("")
		pass(time.Second)
		show(strings.Repeat("word ", 810) + "\n\n" + strings.Repeat("end", 20))
		pass(0)

		assert.Equal(t, []telegramtest.Sent{
			{Text: "It", Topic: 7},
			{Text: "It is ready", Entities: []telegramtest.Entity{{Type: "bold", Text: "ready"}}, Topic: 7},
			{Topic: 7},
			{Text: strings.Repeat("end", 20), Topic: 7},
		}, f.api.Drafts(chat))
	}, streaming)
}

func TestNoDraftArrivesAfterTheReply(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		slowDrafts := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if path.Base(r.URL.Path) == "sendMessageDraft" {
				time.Sleep(2 * time.Second)
				assert.Empty(t, f.api.Sent(chat))
			}
			f.api.ServeHTTP(w, r)
		})
		bot := f.restarted(streaming, func(o *telegram.Options) { o.Client.Transport = inProcess{slowDrafts} })
		turn, drop := context.WithCancel(t.Context())
		bot.Preview(turn, ana)("dropped")
		pass(0)
		drop()
		show := bot.Preview(t.Context(), ana)
		show("overtaken")

		require.NoError(t, reply(t.Context(), bot, ana, "final"))
		show("late")
		pass(time.Minute)
		assert.Equal(t, []telegramtest.Sent{{Text: "dropped"}}, f.api.Drafts(chat))
	})
}

func TestAFailedDraftEndsTheDraftsAndNotTheReply(t *testing.T) {
	for _, refusal := range []telegramtest.Refusal{telegramtest.Flood(5), {Hang: true}} {
		onFakeClock(t, func(t *testing.T, f fixture) {
			f.api.Refuse("sendMessageDraft", refusal)
			show := f.Preview(t.Context(), ana)
			for i := range 100 {
				show(strings.Repeat("a", i+1))
				pass(20 * time.Millisecond)
			}
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			require.NoError(t, reply(ctx, f, ana, "final"))
			assert.Equal(t, 1, f.api.Calls("sendMessageDraft"))
		}, streaming)
	}
}

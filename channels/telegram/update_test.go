package telegram_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/telegram"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/conversation"
)

// heard is what the gateway gets of the updates that are waiting, once they are all confirmed.
func heard(t *testing.T, f fixture) []channels.Message {
	g := receive(t, f)
	f.api.AwaitIdle(t)
	g.stop()
	return g.Messages()
}

func TestAMessageSaysWhoSentItAndToWhichBot(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		f.api.Say(chat, "¡Hola 👋!")
		assert.Equal(t, []channels.Message{{
			ID: "1/946684800/2dbopamyyz92e", RetriedFor: 24 * time.Hour, Text: "¡Hola 👋!", SentAt: time.Unix(time.Now().Unix(), 0),
			From: conversation.Contact{Address: ana, Name: "Ana Ruiz", Username: "ana_ruiz", Language: "en"},
		}}, heard(t, f), "the ID is the same in every version, or an upgrade would answer a retry again")
	})
}

func TestCommandsAreRecognisedAndKeptAsTyped(t *testing.T) {
	for text, kind := range map[string]channels.Kind{
		"/start": channels.Start, "/start promo_7": channels.Start, "/START@Example_Shop_Bot x": channels.Start,
		"/reset": channels.Reset, "/Reset@example_shop_bot": channels.Reset, "/reset\nplease": channels.Reset,
		"/starting": channels.Text, "/help": channels.Text, "use /reset": channels.Text, "start": channels.Text, "@": channels.Text,
	} {
		f := newFixture()
		f.api.Say(chat, text)
		messages := heard(t, f)
		require.Len(t, messages, 1)
		assert.Equal(t, kind, messages[0].Kind, text)
		assert.Equal(t, text, messages[0].Text)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for members, name := range map[string]string{
		`"video":{"file_id":"a"}`: "video", `"voice":{}`: "voice", `"sticker":{}`: "sticker", `"poll":{}`: "poll",
		`"document":{"file_id":"a"},"animation":{}`: "animation",
		`"video_note":{}`: "video note", `"hologram":{"depth":3}`: "unknown content", `"text":{"rich":true}`: "unknown content",
	} {
		f := newFixture()
		f.api.Post(chat, members)
		messages := heard(t, f)
		require.Len(t, messages, 1, members)
		assert.Equal(t, channels.Unreadable, messages[0].Kind)
		assert.Equal(t, name, messages[0].Text)
	}
}

func TestTheCaptionOfWhatCannotBeReadFollowsAsTextOfItsOwn(t *testing.T) {
	f := newFixture()
	f.api.Post(chat, `"video":{},"caption":"/reset button is broken"`)
	messages := heard(t, f)

	require.Len(t, messages, 2)
	assert.Equal(t, channels.Unreadable, messages[0].Kind)
	assert.Equal(t, channels.Text, messages[1].Kind)
	assert.Equal(t, "/reset button is broken", messages[1].Text)
	assert.NotEqual(t, messages[0].ID, messages[1].ID)
}

func TestOddUpdatesAreConfirmedAndHoldUpNothing(t *testing.T) {
	f := newFixture()
	f.api.Say(chat, "first")
	for _, body := range []string{
		`null`, `7`, `[]`, `{}`, `{"text":"no chat"}`, `{"chat":{"id":"x","type":"private"},"text":"bad chat"}`,
		`{"chat":{"id":-100,"type":"supergroup"},"text":"in a group"}`,
	} {
		f.api.Push("message", body)
	}
	for _, kind := range []string{"channel_post", "callback_query", "business_connection", "telepathy"} {
		f.api.Push(kind, `{"chat":{"id":1,"type":"private"},"text":"another kind"}`)
	}
	for _, service := range []string{"pinned_message", "write_access_allowed", "message_auto_delete_timer_changed", "forum_topic_created"} {
		f.api.Post(chat, `"`+service+`":{"text":"a service message"}`)
	}
	f.api.Push("message", `{"chat":{"id":1,"type":"private"},"from":"nobody","text":"odd sender"}`)
	f.api.Post(chat, `"text":"/x","entities":[{"type":"bot_command","offset":0,"length":99}]`)
	f.api.Push("message", `"last, and odd"`)

	g := receive(t, f)
	f.api.AwaitIdle(t)
	assert.Equal(t, []string{"first", "odd sender", "/x"}, g.Texts())
	assert.Contains(t, f.log.String(), "does not decode")
}

func TestATopicIsAConversationOfItsOwnButAReplyThreadIsNot(t *testing.T) {
	f := newFixture()
	f.api.Post(chat, `"text":"in a topic","message_thread_id":7,"is_topic_message":true`)
	f.api.Post(chat, `"text":"a reply","message_thread_id":8`)
	messages := heard(t, f)

	require.Len(t, messages, 2)
	assert.Equal(t, ana, messages[1].From.Address)
	require.NoError(t, reply(t.Context(), f, messages[0].From.Address, "hi"))
	assert.Equal(t, 7, f.api.Next(t, chat).Topic)
}

// BenchmarkTurn is the channel's share of a turn without the network: one poll of one message, and a plain reply.
func BenchmarkTurn(b *testing.B) {
	const answer = `{"ok":true,"result":[{"update_id":1,"message":{"message_id":1,"date":1790000000,"text":"Is my bike ready?",` +
		`"chat":{"id":5000000042,"type":"private"},"from":{"id":5000000042,"is_bot":false,"first_name":"Ana","language_code":"en"}}}]}`
	canned := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
	bot := telegram.New(telegram.Options{
		Token: telegramtest.Token, APIURL: "http://telegram.test",
		Client: &http.Client{Transport: inProcess{canned}}, Log: slog.New(slog.DiscardHandler),
	})
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	b.ReportAllocs()
	bot.Receive(ctx, accepting{Gateway: channeltest.NewGateway(), each: func() {
		if !b.Loop() {
			stop()
			return
		}
		require.NoError(b, reply(ctx, bot, ana, "Yes, you can collect it today until 19:00."))
	}})
}

// accepting stores nothing.
type accepting struct {
	channels.Gateway
	each func()
}

func (a accepting) Accept(context.Context, ...channels.Message) error {
	a.each()
	return nil
}

package telegram_test

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"switchboard/channels"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/conversation"
)

func assertFailure(t *testing.T, want channels.Failure, err error) channels.SendError {
	t.Helper()
	var failure *channels.SendError
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, want, failure.Failure, err.Error())
	assert.NotContains(t, err.Error(), tokenTail)
	return *failure
}

// shown is all the words that Ana has seen.
func (f fixture) shown() (words []string) {
	for _, sent := range f.api.Sent(chat) {
		words = append(words, strings.Fields(sent.Text)...)
	}
	return words
}

func TestMarkdownBecomesEntitiesAndLinksGetNoPreview(t *testing.T) {
	f := newFixture()
	require.NoError(t, reply(t.Context(), f, ana,
		"# 🚲 Ready\n😀 *é* ~~old~~ `a<b` [shop](https://shop.example) [call](tel:+3460) [write](mailto:a@shop.example)\n\n> 👍 yes\n\n```sh\nls\n```"))

	assert.Equal(t, telegramtest.Sent{
		Text: "🚲 Ready\n😀 é old a<b shop call (+3460) write (a@shop.example)\n\n👍 yes\n\nls",
		Entities: []telegramtest.Entity{
			{Type: "bold", Text: "🚲 Ready"}, {Type: "italic", Text: "é"}, {Type: "strikethrough", Text: "old"}, {Type: "code", Text: "a<b"},
			{Type: "text_link", Text: "shop", URL: "https://shop.example"}, {Type: "blockquote", Text: "👍 yes"}, {Type: "pre", Text: "ls", Language: "sh"},
		},
		Preview: false,
	}, f.api.Next(t, chat))
}

func TestALongReplyArrivesWhole(t *testing.T) {
	f := newFixture()
	require.NoError(t, reply(t.Context(), f, ana, strings.Repeat("😀 word ", 1500)+strings.Repeat("**bold** ", 250)))
	assert.Equal(t, strings.Fields(strings.Repeat("😀 word ", 1500)+strings.Repeat("bold ", 250)), f.shown())
	assert.Len(t, f.api.Sent(chat), 5)
}

func TestTelegramTakesWhateverIsFormattedAtTheFirstAttempt(t *testing.T) {
	fragments := rapid.SampledFrom([]string{
		"a", "😀", "\xff", " ", "\n", "\n\n", " **", "** ", " *", "* ", "`", "\n```\n", "\n> ", "\n- ", "\n# ", " [", "](https://a.example)",
		"](tel:1)", "](x)", "|", "\n-|-\n", strings.Repeat("😀", 1500), strings.Repeat(" *a*", 70),
	})
	rapid.Check(t, func(t *rapid.T) {
		f := newFixture()
		markdown := "a" + strings.Join(rapid.SliceOfN(fragments, 10, 60).Draw(t, "fragments"), "")
		require.NoError(t, reply(t.Context(), f, ana, markdown))
		require.Len(t, f.api.Sent(chat), f.api.Calls("sendMessage"))
	})
}

func TestStoredPartsStayReadable(t *testing.T) {
	const stored = `{"text":"a shop","entities":[{"type":"text_link","offset":2,"length":4,"url":"https://a.example"}],"plain":"a shop (https://a.example)"}`
	f := newFixture()
	assert.JSONEq(t, stored, string(f.Format("a [shop](https://a.example)")[0]))
	assertFailure(t, channels.Permanent, f.Send(t.Context(), recipient(ana), channels.Outgoing{Part: conversation.Part{Payload: []byte(stored[:20])}}))
}

func TestFailedSendsAreSortedAndNotRepeated(t *testing.T) {
	for refusal, want := range map[telegramtest.Refusal]channels.Failure{
		telegramtest.Unauthorized:                                  channels.Temporary,
		{Code: 404, Description: "Not Found"}:                      channels.Temporary,
		telegramtest.Flood(7):                                      channels.RateLimited,
		telegramtest.Blocked:                                       channels.Permanent,
		{Code: 403, Description: "Forbidden: user is deactivated"}: channels.Permanent,
		telegramtest.BadRequest("chat not found"):                  channels.Permanent,
		telegramtest.BadRequest("message thread not found"):        channels.Permanent,
		telegramtest.BadRequest("message text is empty"):           channels.Permanent,
		telegramtest.Restarting:                                    channels.Unknown,
		telegramtest.BadGateway:                                    channels.Unknown,
		{Code: 403, Page: "<html>Denied by a proxy</html>"}:        channels.Unknown,
		{Hang: true}: channels.Unknown,
	} {
		onFakeClock(t, func(t *testing.T, f fixture) {
			f.api.Refuse("sendMessage", refusal)
			failure := assertFailure(t, want, reply(t.Context(), f, ana, "hi"))
			assert.ErrorContains(t, failure.Err, refusal.Description)
			assert.Equal(t, time.Duration(refusal.RetryAfter)*time.Second, failure.RetryAfter)
			assert.Equal(t, 1, f.api.Calls("sendMessage"))
		})
	}
}

func TestASendThatFindsNoConnectionIsTemporary(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	untrusted := httptest.NewUnstartedServer(telegramtest.New())
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	untrusted.StartTLS()
	defer untrusted.Close()

	for cause, url := range map[string]string{"refused": "http://" + listener.Addr().String(), "certificate": untrusted.URL} {
		err := reply(t.Context(), onLoopback(t, url, telegramtest.Token), ana, "hi")
		assert.ErrorContains(t, assertFailure(t, channels.Temporary, err).Err, cause)
	}
}

func TestASendWhoseConnectionBreaksIsUnknown(t *testing.T) {
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		panic(http.ErrAbortHandler)
	})
	assertFailure(t, channels.Unknown, reply(t.Context(), onLoopback(t, url, telegramtest.Token), ana, "hi"))
}

func TestRefusedFormattingGoesOutOnceMoreAsPlainTextWithItsLinks(t *testing.T) {
	for _, reason := range []string{"can't parse entities: bad offset", "entity URL 'http://till' is invalid: Wrong HTTP URL"} {
		f, refusal := newFixture(), telegramtest.BadRequest(reason)
		f.api.Refuse("sendMessage", refusal)
		require.NoError(t, reply(t.Context(), f, ana, "**Pay** [here](http://till), please"))
		assert.Equal(t, []telegramtest.Sent{{Text: "Pay here (http://till), please"}}, f.api.Sent(chat))
		assert.Contains(t, f.log.String(), reason)

		f.api.Refuse("sendMessage", refusal, refusal)
		assertFailure(t, channels.Permanent, reply(t.Context(), f, ana, "**Pay**"))
	}
}

func TestPlainTextThatOutgrowsAMessageIsSplit(t *testing.T) {
	f, url := newFixture(), "https://shop.example/"+strings.Repeat("x", 100)
	f.api.Refuse("sendMessage", telegramtest.BadRequest("can't parse entities"))
	require.NoError(t, reply(t.Context(), f, ana, strings.Repeat("[a]("+url+") ", 50)))
	assert.Equal(t, strings.Fields(strings.Repeat("a ("+url+") ", 50)), f.shown())
}

func TestAMessageRefusedAsTooLongGoesOutInShorterOnes(t *testing.T) {
	long := strings.Repeat("word ", 800)
	for _, reason := range []string{"message is too long", "MESSAGE_TOO_LONG"} {
		f := newFixture()
		f.api.Refuse("sendMessage", telegramtest.BadRequest(reason))
		require.NoError(t, reply(t.Context(), f, ana, long))
		assert.Equal(t, strings.Fields(long), f.shown())
		assert.Len(t, f.api.Sent(chat), 2)
	}
}

func TestAPartThatHalfArrivedIsUnknown(t *testing.T) {
	f := newFixture()
	f.api.Refuse("sendMessage", telegramtest.BadRequest("message is too long"), telegramtest.Refusal{}, telegramtest.Flood(3))
	failure := assertFailure(t, channels.Unknown, reply(t.Context(), f, ana, strings.Repeat("word ", 800)))
	assert.Equal(t, 3*time.Second, failure.RetryAfter)
}

func TestAReplyFollowsAChatThatHasMigrated(t *testing.T) {
	const supergroup = -1001234567890
	f, moved := newFixture(), telegramtest.BadRequest("group chat was upgraded to a supergroup chat")
	moved.MigrateTo = supergroup
	f.api.Push("message", `{"chat":{"id":-1001234567890,"type":"supergroup"},"migrate_from_chat_id":-5}`)
	f.api.Refuse("sendMessage", moved)

	require.NoError(t, reply(t.Context(), f, ana, "hi"))
	assert.Equal(t, "hi", f.api.Next(t, supergroup).Text)
}

func TestAnotherBotsCustomerIsNotWrittenTo(t *testing.T) {
	f, other := newFixture(), ana
	other.Account = "77"
	failure := assertFailure(t, channels.Permanent, reply(t.Context(), f, other, "hi"))
	assert.ErrorContains(t, failure.Err, `wrote to Telegram bot 77, but channel "shop" now has the token of bot `+telegramtest.BotID)
	assert.Error(t, f.Typing(t.Context(), recipient(other)))
	assert.Zero(t, f.api.Calls("sendMessage")+f.api.Calls("sendChatAction"))
}

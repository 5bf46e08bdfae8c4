package telegram_test

import (
	"bytes"
	"context"
	"flag"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/channels"
	"switchboard/channels/telegram"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/conversation"
	"switchboard/secrets"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	goleak.VerifyTestMain(m)
}

const chat = 5_000_000_042

var (
	ana       = conversation.Address{Channel: "shop", Account: telegramtest.BotID, Chat: "5000000042"}
	tokenTail = strings.TrimPrefix(telegramtest.Token, telegramtest.BotID+":")
)

// inProcess reaches a handler without sockets, which a fake clock cannot wait on.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer func() { _ = request.Body.Close() }()
	}
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, request)
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

// fixture is a bot that talks in process to a fake, where Ana has a chat.
type fixture struct {
	*telegram.Bot
	api *telegramtest.Server
	log *bytes.Buffer
}

// option changes how a fixture's bot is made.
type option func(*telegram.Options)

func newFixture(options ...option) fixture {
	api := telegramtest.New()
	api.Push("my_chat_member", `{"chat":{"id":`+ana.Chat+`,"type":"private"}}`)
	return fixture{api: api}.restarted(options...)
}

// restarted is a new bot on the same fake.
func (f fixture) restarted(options ...option) fixture {
	f.log = &bytes.Buffer{}
	o := telegram.Options{
		Name: "shop", Token: telegramtest.Token, APIURL: "http://telegram.test/",
		Client: &http.Client{Transport: inProcess{f.api}}, Log: slog.New(slog.NewTextHandler(f.log, nil)),
	}
	for _, change := range options {
		change(&o)
	}
	f.Bot = telegram.New(o)
	return f
}

// onLoopback is a bot that uses real sockets.
func onLoopback(t testing.TB, url string, token secrets.Secret) *telegram.Bot {
	client := &http.Client{Transport: &http.Transport{}}
	t.Cleanup(client.CloseIdleConnections)
	return telegram.New(telegram.Options{Name: "shop", Token: token, APIURL: url, Client: client, Log: slog.New(slog.DiscardHandler)})
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func recipient(at conversation.Address) channels.Recipient {
	return channels.Recipient{Contact: conversation.Contact{Address: at}}
}

// reply formats and sends, and stops at the first failure.
func reply(ctx context.Context, bot channels.Channel, to conversation.Address, markdown string) error {
	for _, payload := range bot.Format(markdown) {
		if err := bot.Send(ctx, recipient(to), channels.Outgoing{Part: conversation.Part{Payload: payload}}); err != nil {
			return err
		}
	}
	return nil
}

func TestACustomerIsHeardAndAnsweredOverHTTP(t *testing.T) {
	api := telegramtest.Start(t)
	bot := onLoopback(t, api.URL, telegramtest.Token)
	gateway := receive(t, bot)

	api.Say(chat, "is it ready?")
	api.AwaitIdle(t)
	require.Equal(t, []string{"is it ready?"}, gateway.Texts())
	from := gateway.Messages()[0].From.Address
	require.NoError(t, bot.Typing(t.Context(), recipient(from)))
	require.NoError(t, reply(t.Context(), bot, from, "**Yes** & 1+1=2"))

	assert.Equal(t, "typing", api.NextAction(t, chat))
	assert.Equal(t, telegramtest.Sent{Text: "Yes & 1+1=2", Entities: []telegramtest.Entity{{Type: "bold", Text: "Yes"}}}, api.Next(t, chat))
}

func TestCheckNamesTheBot(t *testing.T) {
	identity, err := newFixture().Check(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "@"+telegramtest.Username, identity)
}

func TestWebhookIsReadWithoutItsTokenAndLeftAlone(t *testing.T) {
	f := newFixture()
	url, err := f.Webhook(t.Context())
	require.NoError(t, err)
	assert.Empty(t, url)

	f.api.SetWebhook("https://shop.example/" + telegramtest.Token)
	url, err = f.Webhook(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "https://shop.example/"+telegramtest.BotID+":[secret]", url)
	assert.NotEmpty(t, f.api.Webhook())
}

func TestAMalformedTokenIsRefusedWithTheRemedyAndRepliesWait(t *testing.T) {
	api := telegramtest.Start(t)
	for _, token := range []string{tokenTail, telegramtest.Token + "\n", telegramtest.Token + "%zz/?#", " " + telegramtest.Token, ""} {
		bot := onLoopback(t, api.URL, secrets.Secret(token))
		_, err := bot.Check(t.Context())
		require.ErrorContains(t, err, "get a new one from @BotFather")
		assertFailure(t, channels.Temporary, reply(t.Context(), bot, ana, "hi"))
	}
}

func TestAWrongAddressIsExplainedWithoutTheToken(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	for want, url := range map[string]string{
		"missing protocol scheme": "://nowhere",
		"invalid URL escape":      elsewhere + "/%s%d",
		"(HTTP 404) is not":       serve(t, http.NotFound),
		"(HTTP 200) is not":       serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"status":"up"}`)) }),
		"(HTTP 307) is not":       serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP),
		"no route for /bot" + telegramtest.BotID + ":[secret]": serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write([]byte(`{"error_code":400,"description":"no route for ` + r.URL.Path + `"}`))
		}),
	} {
		_, err := onLoopback(t, url, telegramtest.Token).Check(t.Context())
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), tokenTail)
	}
}

package telegram_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/telegram"
	"switchboard/channels/telegram/telegramtest"
)

const hello = `{"update_id":1,"message":{"message_id":1,"chat":{"id":1,"type":"private"},"text":"hello"}}`

func byWebhook(o *telegram.Options) { o.Webhook, o.PublicURL = true, "https://shop.example" }

func withSecret(o *telegram.Options) { o.WebhookSecret = "open-sesame" }

func routes(gateway channels.Gateway, bots ...channels.Server) *http.ServeMux {
	mux := http.NewServeMux()
	for _, bot := range bots {
		bot.Mount(mux, gateway)
	}
	return mux
}

// mount returns a client whose every request goes to the bots' routes, in process.
func mount(gateway channels.Gateway, bots ...channels.Server) *http.Client {
	return &http.Client{Transport: inProcess{routes(gateway, bots...)}}
}

func post(handler http.Handler, secret, body string) int {
	request, recorder := httptest.NewRequest(http.MethodPost, "/webhooks/shop", strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("X-Telegram-Bot-Api-Secret-Token", secret)
	handler.ServeHTTP(recorder, request)
	return recorder.Code
}

func TestAWebhookKeepsTheBacklogAndAnyGatewayOfTheBotTakesItsPosts(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		f.api.Say(chat, "waiting")
		f.api.Refuse("setWebhook", telegramtest.BadRequest("bad webhook: Failed to resolve host"))
		g := receive(t, f)
		g.AwaitUp(t)
		g.stop()
		assert.Contains(t, g.reports()[0], "Failed to resolve host")
		assert.Equal(t, "https://shop.example/webhooks/shop", f.api.Webhook())
		assert.Zero(t, f.api.Calls("getUpdates"))

		for other := mount(g, f.restarted(byWebhook)); f.api.Pending() > 0; {
			require.Equal(t, http.StatusOK, f.api.Deliver(t, other))
		}
		assert.Equal(t, []string{"waiting"}, g.Texts())
	}, byWebhook)
}

func TestABadPostIsRefusedAndChangesNothing(t *testing.T) {
	g := channeltest.NewGateway()
	handler := routes(g, newFixture(byWebhook, withSecret))
	for _, secret := range []string{"", "open", "open-sesame!", telegramtest.Token} {
		assert.Equal(t, http.StatusForbidden, post(handler, secret, hello))
	}
	for _, body := range []string{"", "null", "[]", "{}", `{"update_id":"x"}`, hello[:40], hello + "}"} {
		assert.Equal(t, http.StatusBadRequest, post(handler, "open-sesame", body), body)
	}
	assert.Equal(t, http.StatusRequestEntityTooLarge, post(handler, "open-sesame", hello+strings.Repeat(" ", 1<<20)))
	assert.Equal(t, http.StatusForbidden, post(routes(g, newFixture(byWebhook)), "", hello), "with a derived secret")
	assert.Equal(t, http.StatusNotFound, post(routes(g, newFixture(withSecret)), "open-sesame", hello), "while polling")
	assert.Empty(t, g.Offered())
}

func TestAnUpdateThatCanNeverBeReadIsConfirmedSoThatItsChatGoesOn(t *testing.T) {
	handler := routes(channeltest.NewGateway(), newFixture(byWebhook, withSecret))
	for _, body := range []string{`{"update_id":1,"message":7}`, `{"update_id":2,"telepathy":{}}`} {
		assert.Equal(t, http.StatusOK, post(handler, "open-sesame", body))
	}
}

func TestTheSamePostTwiceAtOnceAndAfterARestartIsOneMessage(t *testing.T) {
	g, f := channeltest.NewGateway(), newFixture(byWebhook, withSecret)
	handler := routes(g, f)
	g.Fail(errors.New("disk full"))
	assert.Equal(t, http.StatusServiceUnavailable, post(handler, "open-sesame", hello))
	g.Fail(nil)

	var posts sync.WaitGroup
	for _, handler := range []http.Handler{handler, handler, routes(g, f.restarted(byWebhook, withSecret))} {
		posts.Go(func() { assert.Equal(t, http.StatusOK, post(handler, "open-sesame", hello)) })
	}
	posts.Wait()
	assert.Equal(t, []string{"hello"}, g.Texts())
}

func TestPostsThatDoNotArriveAreReportedUntilTheyDo(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		g := receive(t, f)
		f.api.Say(chat, "hello")
		f.api.Deliver(t, mount(g))
		assert.ErrorContains(t, g.AwaitDown(t), "cannot post them to https://shop.example/webhooks/shop: Wrong response from the webhook: 404")

		for f.api.Pending() > 0 {
			f.api.Deliver(t, mount(g, f))
		}
		g.AwaitUp(t)
	}, byWebhook)
}

func TestAWebhookThatWasChangedIsSetAgain(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		g := receive(t, f)
		pass(10 * time.Minute)
		assert.Equal(t, 1, f.api.Calls("setWebhook"))
		assert.Equal(t, 10, f.api.Calls("getWebhookInfo"))

		f.api.SetWebhook("https://other.example")
		assert.ErrorContains(t, g.AwaitDown(t), "another program changed the bot's webhook")
		g.AwaitUp(t)
		assert.Equal(t, "https://shop.example/webhooks/shop", f.api.Webhook())
	}, byWebhook)
}

func TestTwoBotsShareNothingThoughTheirIDsCoincide(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		const token = "77:AnotherFake"
		api := telegramtest.New()
		api.Token = token
		other := fixture{api: api}.restarted(byWebhook, func(o *telegram.Options) { o.Name, o.Token = "taller{ñ}", token })
		g := receive(t, f)
		g.run(t, other)
		client := mount(g, f, other)
		for _, bot := range []fixture{f, other} {
			for bot.api.Say(chat, "hello"); bot.api.Pending() > 0; {
				require.Equal(t, http.StatusOK, bot.api.Deliver(t, client))
			}
		}
		messages := g.Messages()
		require.Len(t, messages, 2)
		assert.Equal(t, messages[0].ID, messages[1].ID)
		assert.Equal(t, "77", messages[1].From.Account)

		other.api.Say(chat, "to the wrong bot")
		impostor := f.restarted(byWebhook, func(o *telegram.Options) { o.Name = "taller{ñ}" })
		assert.Equal(t, http.StatusForbidden, other.api.Deliver(t, mount(g, impostor)))
	}, byWebhook)
}

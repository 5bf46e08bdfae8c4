package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"switchboard/agents/openai/openaitest"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/channels/whatsappcloud/whatsappcloudtest"
)

const fallback = "Sorry, no answer now."

// world is all that is outside the gateways: customers, platforms, the model and the shop's system.
type world struct {
	*judge
	flaky    bool // the platforms, the model and the tool fail at random
	client   *http.Client
	gateways []*gateway

	model    *openaitest.Server
	stall    sync.RWMutex // while it is locked, the model says nothing
	telegram *telegramtest.Server
	meta     *whatsappcloudtest.Server

	telegramURL, metaURL, shopURL string

	rolling sync.Mutex
	dice    *rand.Rand
}

func newWorld(t *testing.T, flaky bool) *world {
	w := &world{
		judge: newJudge(t), flaky: flaky, dice: rand.New(rand.NewPCG(*seed, 0)),
		client:   &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 512}},
		telegram: telegramtest.New(), meta: whatsappcloudtest.Start(t),
	}
	w.model = openaitest.New(t, w.think)
	w.telegramURL = w.serve(w.telegramFront())
	w.metaURL = w.serve(w.metaFront())
	w.shopURL = w.serve(http.HandlerFunc(w.book))
	t.Cleanup(w.client.CloseIdleConnections)
	return w
}

func (w *world) serve(handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	w.t.Cleanup(server.Close)
	return server.URL
}

func (w *world) config(redisURL string) string {
	return fmt.Sprintf(`
listen: 127.0.0.1:0
redis: %q
providers:
  fake: {base_url: %q, api_key: %q}
tools:
  book: {type: http, description: Books a visit, method: POST, url: "%s/?customer={customer.id}&for={for}", parameters: {properties: {for: {type: string}}}}
agents:
  sales: {purpose: selling, model: fake/small, instructions: "Your desk is sales.", tools: [book]}
  billing: {purpose: invoices, model: fake/small, instructions: "Your desk is billing.", tools: [book]}
teams:
  shop: {members: [sales, billing], limits: {daily_tokens: 1000000000000}, messages: {fallback: %q}}
channels:
  site: {type: web, team: shop, token: front}
  telegram: {type: telegram, team: shop, token: %q, api_url: %q}
  wa: {type: whatsapp_cloud, team: shop, phone_number_id: %q, token: %q, app_secret: %q, verify_token: %q, api_url: %q}
`, redisURL, w.model.URL, openaitest.Key, w.shopURL, fallback, telegramtest.Token, w.telegramURL,
		whatsappcloudtest.PhoneNumberID, whatsappcloudtest.Token, whatsappcloudtest.AppSecret, whatsappcloudtest.VerifyToken, w.metaURL)
}

func (w *world) roll(n int) int {
	w.rolling.Lock()
	defer w.rolling.Unlock()
	return w.dice.IntN(n)
}

// fails is true one time in n, if the world is flaky.
func (w *world) fails(n int) bool { return w.flaky && w.roll(n) == 0 }

// dawdle takes up to some milliseconds, so that faults find work under way.
func (w *world) dawdle(ms int) { pause(w.ctx, time.Duration(w.roll(ms))*time.Millisecond) }

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

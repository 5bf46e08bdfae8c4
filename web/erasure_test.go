package web_test

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/configs"
	"switchboard/conversation"
	"switchboard/evals"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/sessions/redis"
	"switchboard/sessions/redis/redistest"
	"switchboard/sessions/sqlite"
	"switchboard/teams"
	"switchboard/web"
	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

const forgetful = `
providers:
  test: {base_url: "http://127.0.0.1:1/v1"}
tools:
  orders: {type: http, description: Lists orders, url: "http://127.0.0.1:1/", risk: read}
  refund: {type: http, description: Refunds, url: "http://127.0.0.1:1/", risk: critical}
agents:
  sales: {purpose: sales, model: test/sales}
  admin: {purpose: money, model: test/admin, tools: [orders, refund]}
teams:
  shop: {members: [sales, admin], limits: {window_chars: 2000, timeout: 10m}}
`

// marking has the agents leave a marker wherever they can.
func marking(p agentstest.Prompt) agentstest.Reply {
	switch last := p.Last(); {
	case strings.HasPrefix(p.System, "Summarise"):
		return agentstest.Say("marker_summary")
	case !p.Fresh():
		return agentstest.Say("Done.")
	case last == "money" && p.Agent == "sales":
		return agentstest.CallWith("transfer_to_admin", `{"reason":"marker_run"}`)
	case last == "money":
		return agentstest.Call("orders").And(agentstest.CallWith("refund", `{"to":"marker_approval"}`))
	case last == "block":
		return agentstest.Say("marker_refused")
	case last == "outage":
		return agentstest.Say("marker_unsent")
	case last == "hang":
		return agentstest.Say("Late.").After(time.Hour)
	}
	return agentstest.Say("Hello.")
}

// flaky is a channel that refuses one reply, and never gets another through.
type flaky struct{ channels.Gateway }

func (f *flaky) Receive(ctx context.Context, gateway channels.Gateway) {
	f.Gateway = gateway
	<-ctx.Done()
}

func (*flaky) Format(markdown string) [][]byte { return [][]byte{[]byte(markdown)} }

func (*flaky) Send(_ context.Context, _ channels.Recipient, out channels.Outgoing) error {
	if failure, ok := map[string]channels.Failure{"marker_refused": channels.Permanent, "marker_unsent": channels.Temporary}[string(out.Payload)]; ok {
		return &channels.SendError{Failure: failure, Err: errors.New("it did not go")}
	}
	return nil
}

type markingParts struct {
	teams.Parts
	models *agentstest.Models
}

func (p markingParts) Model(_ configs.Agent, ref configs.ModelRef) (agents.Model, error) {
	return p.models.Agent(strings.TrimPrefix(string(ref), "test/")).Model, nil
}

func (markingParts) Toolbox(name string) (agents.Toolbox, error) {
	if name == "refund" {
		return agentstest.NewTool(name, agents.Critical), nil
	}
	orders := agentstest.NewTool(name, agents.Read)
	orders.Run = func(context.Context, agents.Invocation) (agents.Result, error) {
		return agents.Result{Text: strings.Repeat("marker_result ", 2000), Files: []agents.Attachment{{Name: "orders.txt", Data: []byte("marker_toolfile ")}}}, nil
	}
	return orders, nil
}

// rawStore is a way to open a store, and to read all of its bytes meanwhile.
type rawStore struct {
	open  func() (sessions.Store, error)
	bytes func() []byte
}

func rawSQLite(t *testing.T) rawStore {
	dir := t.TempDir()
	return rawStore{func() (sessions.Store, error) { return sqlite.Open(context.Background(), dir) }, func() []byte {
		names, _ := filepath.Glob(filepath.Join(dir, "*"))
		all, err := exec.Command("cat", names...).Output() // closing a file in this process would drop SQLite's locks on it
		assert.NoError(t, err)
		return all
	}}
}

func rawRedis(t *testing.T) rawStore {
	server, ctx := redistest.Start(t, "--rdbcompression", "no"), context.Background()
	return rawStore{func() (sessions.Store, error) { return redis.Open(ctx, server.URL, slog.New(slog.DiscardHandler)) }, func() (all []byte) {
		client := goredis.NewClient(&goredis.Options{Addr: server.Addr})
		for _, key := range client.Keys(ctx, "*").Val() {
			all = append(all, key+" "+client.Dump(ctx, key).Val()...)
		}
		assert.NoError(t, client.Close())
		return all
	}}
}

func TestErasureLeavesNothingOfACustomerInEitherStore(t *testing.T) {
	for name, raw := range map[string]func(*testing.T) rawStore{"sqlite": rawSQLite, "redis": rawRedis} {
		for how, retention := range map[string]time.Duration{"deleted": 0, "expired": 90 * time.Second} {
			t.Run(name+"/"+how, func(t *testing.T) {
				store := raw(t)
				synctest.Test(t, func(t *testing.T) { testErasure(t, store, retention) })
			})
		}
	}
}

func testErasure(t *testing.T, raw rawStore, retention time.Duration) {
	places := []string{"approval", "case", "detail", "file", "filename", "name", "queued", "refused", "result", "run", "summary", "text", "toolfile", "unsent"}
	marked := func() []string {
		found := map[string]bool{}
		for _, match := range regexp.MustCompile(`(?i)marker_(filename|`+strings.Join(places, "|")+`|bystander)`).FindAllSubmatch(raw.bytes(), -1) {
			found[strings.ToLower(string(match[1]))] = true
		}
		return slices.Sorted(maps.Keys(found))
	}
	channel, call := startForgetful(t, raw, retention)
	say := func(chat, name, text string, attachment *channels.Attachment) {
		from := conversation.Contact{Address: conversation.Address{Chat: chat}, Name: name}
		require.NoError(t, channel.Accept(t.Context(), channels.Message{ID: rand.Text(), From: from, Text: text, Attachment: attachment}))
		time.Sleep(time.Second)
		synctest.Wait()
	}
	session := "/api/v1/sessions/" + string(sessions.IDOf(conversation.Address{Channel: "phone", Chat: "1"}))

	say("1", "marker_name", "marker_text", &channels.Attachment{Medium: channels.Document, Name: "marker_filename.txt", Data: []byte("marker_file ")})
	for _, text := range []string{strings.Repeat("so ", 500), strings.Repeat("on ", 500), "money", "block"} {
		say("1", "marker_name", text, nil)
	}
	call("PATCH", session+"/attributes", `{"number":"marker_detail"}`)
	call("POST", session+"/cases", `{"name":"marker_case","line":0}`)
	call("POST", "/api/v1/cases/run", `{}`)
	call("POST", "/api/v1/teams/shop/replay", `{}`)
	for _, text := range []string{"outage", "hang"} {
		say("1", "marker_name", text, nil)
	}
	say("1", "marker_name", "hang", &channels.Attachment{Medium: channels.Photo, Name: "marker_queued", Data: []byte("marker_queued")})
	time.Sleep(retention / 2)
	say("2", "Ben", "marker_bystander", nil)
	require.ElementsMatch(t, append(places, "bystander"), marked(), "each place must hold its marker first")

	if retention == 0 {
		call("DELETE", session, "")
	}
	time.Sleep(retention * 3 / 4)
	synctest.Wait()
	assert.Equal(t, []string{"bystander"}, marked())
	assert.JSONEq(t, `{"cases":[]}`, call("GET", "/api/v1/cases", ""))
}

// startForgetful runs a gateway with no socket, so that the clock can be moved.
func startForgetful(t *testing.T, raw rawStore, retention time.Duration) (_ *flaky, call func(method, path, body string) string) {
	path := filepath.Join(t.TempDir(), "switchboard.yaml")
	require.NoError(t, os.WriteFile(path, []byte(forgetful), 0o600))
	config, err := configs.Load(path, func(string) (string, bool) { return "", false })
	require.NoError(t, err)
	store, err := raw.open()
	require.NoError(t, err)
	catalog, err := teams.Open(t.Context(), teams.Options{Store: store, Config: config, Parts: markingParts{models: agentstest.New(t, marking)}})
	require.NoError(t, err)

	channel, log := &flaky{}, slog.New(slog.DiscardHandler)
	r := router.New(router.Options{
		Store: store, Teams: catalog, Log: log, Routes: []router.Route{{Name: "phone", Channel: channel, Team: "shop"}},
		Retention: retention, Erasing: evals.Shelf{Store: store}.Erase,
		ReadDocument: func(context.Context, string, string, []byte, int) (string, error) { return "A letter.", nil },
	})
	handler := web.Handler(web.Options{Service: &api.Service{Router: r, Catalog: catalog, Store: store, Guard: access.NewGuard(webtest.Token, access.Keys{Store: store}), Log: log}})
	var running sync.WaitGroup
	running.Go(func() { r.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		assert.NoError(t, store.Close())
	})
	synctest.Wait()
	return channel, func(method, path, body string) string {
		request, response := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+webtest.Token)
		handler.ServeHTTP(response, request)
		require.Less(t, response.Code, http.StatusMultipleChoices, "%s %s: %s", method, path, response.Body)
		return response.Body.String()
	}
}

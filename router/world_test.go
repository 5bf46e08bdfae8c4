package router_test

import (
	"context"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/agents"
	fake "switchboard/agents/agentstest"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/sessions/redis"
	"switchboard/sessions/redis/redistest"
	"switchboard/sessions/sqlite"
	"switchboard/texts"
)

var quiet = slog.New(slog.DiscardHandler)

func text(key texts.Key) string { return texts.Catalogue{}.Text(key, "en") }

// world is a store, a platform and a team's models, on a fake clock. Gateways come and go in it.
type world struct {
	*require.Assertions
	t        *testing.T
	store    sessions.Store
	platform *platform
	models   *fake.Models
	notices  air

	// What the next gateway starts with.
	team    agents.Team
	route   router.Route
	options router.Options
	owned   bool      // the channel needs one owner
	second  *platform // optional; that of another channel, "second"

	*gateway // the one started last
	serial   atomic.Int64
}

// onBothStores runs a test once on each store.
func onBothStores(t *testing.T, script func() fake.Script, test func(*world)) {
	t.Parallel()
	for name, prepare := range map[string]func(*testing.T) func() (sessions.Store, error){
		"sqlite": func(t *testing.T) func() (sessions.Store, error) {
			dir := t.TempDir()
			return func() (sessions.Store, error) { return sqlite.Open(context.Background(), dir) }
		},
		"redis": func(t *testing.T) func() (sessions.Store, error) {
			server := redistest.Start(t)
			return func() (sessions.Store, error) { return redis.Open(context.Background(), server.URL, quiet) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			open := prepare(t)
			synctest.Test(t, func(t *testing.T) {
				store, err := open()
				require.NoError(t, err)
				t.Cleanup(func() { require.NoError(t, store.Close()) })
				w := &world{Assertions: require.New(t), t: t, store: store, platform: &platform{}, models: fake.New(t, script())}
				w.team = w.models.Shop()
				test(w)
			})
		})
	}
}

func byTopic() fake.Script { return fake.ByTopic }

// echoAfter repeats the message that is to be answered.
func echoAfter(delay time.Duration) func() fake.Script {
	return func() fake.Script {
		return func(p fake.Prompt) fake.Reply { return fake.Say("re " + p.Last()).After(delay) }
	}
}

// gateway is one process.
type gateway struct {
	*router.Router
	inbox, second channels.Gateway
	link          *link
	live          atomic.Pointer[agents.Team]
	receiving     atomic.Bool
	stop          func() // gracefully, and waits
}

func (w *world) start() *gateway {
	g := &gateway{link: &link{Store: w.store, air: &w.notices}}
	g.live.Store(agents.NewTeam(w.team))
	options, route := w.options, w.route
	route.Name, route.Team, route.Channel = "chat", "shop", &connection{platform: w.platform, gateway: g, owned: w.owned, mounted: &g.inbox}
	options.Store, options.Teams, options.Log, options.Routes = g.link, g, quiet, append(slices.Clip(options.Routes), route)
	if w.second != nil {
		options.Routes = append(options.Routes, router.Route{Name: "second", Team: "shop", Channel: &connection{platform: w.second, gateway: g, mounted: &g.second}})
	}
	g.Router = router.New(options)
	g.Mount(nil)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { g.Run(ctx) })
	g.stop = func() {
		cancel()
		running.Wait()
	}
	w.t.Cleanup(g.stop)
	w.gateway = g
	synctest.Wait()
	return g
}

// Team implements router.Teams.
func (g *gateway) Team(id string) *agents.Team {
	if id != "shop" {
		return nil
	}
	return g.live.Load()
}

// kill cuts a gateway off from the store and the platform for good, which is all that the world sees of a crash.
func (g *gateway) kill() { g.link.dead.Store(true) }

func contact(chat string) conversation.Contact {
	return conversation.Contact{Address: conversation.Address{Channel: "chat", Chat: chat}, Language: "en"}
}

func id(chat string) sessions.ID { return sessions.IDOf(contact(chat).Address) }

func (w *world) message(chat string, kind channels.Kind, text string) channels.Message {
	return channels.Message{ID: strconv.FormatInt(w.serial.Add(1), 10), RetriedFor: time.Hour, From: contact(chat), Kind: kind, Text: text}
}

// accept hands messages to the gateway, and lets it do all that it can without time passing.
func (w *world) accept(messages ...channels.Message) {
	w.NoError(w.inbox.Accept(w.t.Context(), messages...))
	synctest.Wait()
}

func (w *world) say(chat, text string) { w.accept(w.message(chat, channels.Text, text)) }

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) heard(chat string, want ...string) {
	w.t.Helper()
	w.Equal(want, w.platform.delivered(chat))
}

func (w *world) transcript(chat string) router.Transcript {
	transcript, err := w.Transcript(w.t.Context(), id(chat), 0, 1000)
	w.NoError(err)
	return transcript
}

func (w *world) ctx() context.Context { return w.t.Context() }

// must checks an operator's action, and lets the gateways do all that they can without time passing.
func (w *world) must(err error) {
	w.t.Helper()
	w.NoError(err)
	synctest.Wait()
}

func (w *world) write(chat string, message router.Outbound) {
	w.t.Helper()
	_, err := w.Write(w.ctx(), id(chat), message)
	w.must(err)
}

// restart stops the gateway, and starts another.
func (w *world) restart() {
	w.stop()
	w.start()
}

// flip sets the kill switch of the running team.
func (w *world) flip(position agents.Switch) {
	w.team.Service.Switch = position
	w.live.Store(agents.NewTeam(w.team))
}

package router_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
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

	// What the next gateway starts with.
	team    agents.Team
	route   router.Route
	options router.Options
	owned   bool // the channel needs one owner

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
	inbox     channels.Gateway
	link      *link
	live      atomic.Pointer[agents.Team]
	receiving atomic.Bool
	stop      func() // gracefully, and waits
}

func (w *world) start() *gateway {
	g := &gateway{link: &link{Store: w.store}}
	g.live.Store(agents.NewTeam(w.team))
	options, route := w.options, w.route
	route.Name, route.Team, route.Channel = "chat", "shop", &connection{platform: w.platform, gateway: g, owned: w.owned}
	options.Store, options.Teams, options.Log, options.Routes = g.link, g, quiet, append(slices.Clip(options.Routes), route)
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

// platform is where replies arrive.
type platform struct {
	mu       sync.Mutex
	refuse   func(text string) error // optional; it may also take time
	sent     map[string][]string
	attempts []time.Time
	keys     []string // of the attempts
	typing   []time.Time
}

func (p *platform) delivered(chat string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.sent[chat])
}

func (p *platform) onSend(refuse func(text string) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refuse = refuse
}

// connection is one gateway's channel to the platform. It splits replies at "|".
type connection struct {
	*platform
	*gateway
	owned bool
}

func (c *connection) Mount(_ *http.ServeMux, gateway channels.Gateway) { c.inbox = gateway }

func (c *connection) OwnerOnly() (receives, sends bool) { return c.owned, c.owned }

func (c *connection) Receive(ctx context.Context, _ channels.Gateway) {
	c.receiving.Store(true)
	defer c.receiving.Store(false)
	<-ctx.Done()
}

func (c *connection) Resolve(_ context.Context, to string) (conversation.Contact, error) {
	if to == "" {
		return conversation.Contact{}, fmt.Errorf("%w: nobody", channels.ErrBadRequest)
	}
	return contact(to), nil
}

// Fetch gives an attachment's Ref as its bytes, or fails for good if that is "gone".
func (c *connection) Fetch(_ context.Context, a channels.Attachment) (io.ReadCloser, error) {
	if string(a.Ref) == "gone" {
		return nil, &channels.SendError{Failure: channels.Permanent, Err: errors.New("it has expired")}
	}
	return io.NopCloser(bytes.NewReader(a.Ref)), nil
}

func (c *connection) Format(markdown string) (parts [][]byte) {
	for part := range strings.SplitSeq(markdown, "|") {
		parts = append(parts, []byte(part))
	}
	return parts
}

func (c *connection) Send(_ context.Context, to channels.Recipient, part channels.Outgoing) error {
	if c.link.dead.Load() {
		return errCut
	}
	c.mu.Lock()
	refuse := c.refuse
	c.attempts, c.keys = append(c.attempts, time.Now()), append(c.keys, part.Key)
	if part.File != nil {
		part.Payload = []byte(part.File.Name + "=" + string(part.Data))
	}
	c.mu.Unlock()
	if refuse != nil {
		if err := refuse(string(part.Payload)); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sent == nil {
		c.sent = map[string][]string{}
	}
	c.sent[to.Chat] = append(c.sent[to.Chat], string(part.Payload))
	return nil
}

func (c *connection) Typing(context.Context, channels.Recipient) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.typing = append(c.typing, time.Now())
	return nil
}

var errCut = errors.New("connection refused")

// link is one gateway's connection to the store.
type link struct {
	sessions.Store
	dead, down  atomic.Bool
	dropReplies atomic.Int64 // how many of the next saves are applied, but seem to fail
}

func through[T any](l *link, call func() (T, error)) (none T, _ error) {
	if l.dead.Load() || l.down.Load() {
		return none, errCut
	}
	return call()
}

func (l *link) Accept(ctx context.Context, arrivals []sessions.Arrival) ([]sessions.Receipt, error) {
	return through(l, func() ([]sessions.Receipt, error) { return l.Store.Accept(ctx, arrivals) })
}

func (l *link) Claim(ctx context.Context, names []string, limit int) ([]sessions.Work, error) {
	return through(l, func() ([]sessions.Work, error) { return l.Store.Claim(ctx, names, limit) })
}

func (l *link) Renew(ctx context.Context, leases []sessions.Lease) ([]bool, error) {
	return through(l, func() ([]bool, error) { return l.Store.Renew(ctx, leases) })
}

func (l *link) Save(ctx context.Context, change sessions.Change) (sessions.Saved, error) {
	saved, err := through(l, func() (sessions.Saved, error) { return l.Store.Save(ctx, change) })
	if l.dropReplies.Load() > 0 && l.dropReplies.Add(-1) >= 0 {
		return sessions.Saved{}, errCut
	}
	return saved, err
}

func (l *link) Hold(ctx context.Context, name, holder string, d time.Duration) (bool, error) {
	return through(l, func() (bool, error) { return l.Store.Hold(ctx, name, holder, d) })
}

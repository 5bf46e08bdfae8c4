package channeltest

import (
	"context"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
)

// patience is how long a test waits for something to happen before it fails.
const patience = 2 * time.Minute

// Gateway is a channels.Gateway that keeps all in memory, and drops duplicates as the router does.
// Its methods may be called concurrently, and work on a fake clock.
type Gateway struct {
	mu       sync.Mutex
	changed  chan struct{} // closed and replaced whenever the state changes
	failure  error
	sessions map[conversation.Address]*session
	offered  []channels.Message
	stored   []channels.Message
	read     int // how many of stored Next has returned
	receipts []channels.Receipt
	reports  []error
	parts    int // numbers the keys of parts
}

type session struct {
	seen  map[string]bool // message IDs
	inbox []channels.Message
	lines []conversation.Line
	files map[string][]byte
}

var _ channels.Gateway = (*Gateway)(nil)

// NewGateway makes a gateway whose store works.
func NewGateway() *Gateway {
	return &Gateway{changed: make(chan struct{}), sessions: map[conversation.Address]*session{}}
}

// Receive runs a channel until stop is called or the test ends. Stop waits for the channel to return.
func (g *Gateway) Receive(t testing.TB, channel channels.Channel) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		channel.Receive(ctx, g)
	}()
	stop = func() {
		cancel()
		select {
		case <-ended:
		case <-time.After(patience):
			t.Error("channeltest: Receive did not end with its context")
		}
	}
	t.Cleanup(stop)
	return stop
}

// Serve mounts channels on a loopback server until the test ends, and returns its URL.
func (g *Gateway) Serve(t testing.TB, servers ...channels.Server) string {
	mux := http.NewServeMux()
	for _, server := range servers {
		server.Mount(mux, g)
	}
	listener := httptest.NewServer(mux)
	t.Cleanup(func() {
		listener.CloseClientConnections() // ends the streams that Close would wait for
		listener.Close()
	})
	return listener.URL
}

// Fail makes every read and write of the store fail with err. Nil mends it.
func (g *Gateway) Fail(err error) {
	defer g.change()()
	g.failure = err
}

// Accept implements channels.Gateway.
func (g *Gateway) Accept(_ context.Context, messages ...channels.Message) error {
	defer g.change()()
	g.offered = append(g.offered, messages...)
	if g.failure != nil {
		return g.failure
	}
	for _, m := range messages {
		if s := g.session(m.From); !s.seen[m.ID] {
			s.seen[m.ID] = true
			g.stored = append(g.stored, m)
			m.At = time.Now()
			s.inbox = append(s.inbox, m)
		}
	}
	return nil
}

// session finds or starts a contact's session, which their alias leads to as well unless it has its own.
func (g *Gateway) session(of conversation.Contact) *session {
	of.Channel = "" // the router fills it in, so a channel need not
	addresses := []conversation.Address{of.Address}
	if of.Aliased && of.Alias != "" {
		addresses = append(addresses, conversation.Address{Account: of.Account, Chat: of.Alias, Topic: of.Topic})
	}
	found := &session{seen: map[string]bool{}, files: map[string][]byte{}}
	if i := slices.IndexFunc(addresses, func(a conversation.Address) bool { return g.sessions[a] != nil }); i >= 0 {
		found = g.sessions[addresses[i]]
	}
	for _, address := range addresses {
		if g.sessions[address] == nil {
			g.sessions[address] = found
		}
	}
	return found
}

// Confirm implements channels.Gateway.
func (g *Gateway) Confirm(_ context.Context, receipts ...channels.Receipt) error {
	defer g.change()()
	if g.failure == nil {
		g.receipts = append(g.receipts, receipts...)
	}
	return g.failure
}

// Transcript implements channels.Gateway. Messages wait in the inbox until Reply or SendFile answers them.
func (g *Gateway) Transcript(_ context.Context, of conversation.Address, from int64, limit int) ([]conversation.Line, []channels.Message, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.failure != nil {
		return nil, nil, g.failure
	}
	s := g.session(conversation.Contact{Address: of})
	start := min(max(int(from), len(s.lines)-limit, 0), len(s.lines))
	return slices.Clone(s.lines[start:]), slices.Clone(s.inbox), nil
}

// File implements channels.Gateway.
func (g *Gateway) File(_ context.Context, of conversation.Address, id string) ([]byte, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.failure != nil {
		return nil, g.failure
	}
	if data, ok := g.session(conversation.Contact{Address: of}).files[id]; ok {
		return data, nil
	}
	return nil, fs.ErrNotExist
}

// Report implements channels.Gateway.
func (g *Gateway) Report(problem error) {
	defer g.change()()
	g.reports = append(g.reports, problem)
}

// Messages lists what is stored, in order.
func (g *Gateway) Messages() []channels.Message { return snapshot(g, &g.stored) }

// Offered lists all that Accept was given, with duplicates and with what it failed to store.
func (g *Gateway) Offered() []channels.Message { return snapshot(g, &g.offered) }

// Receipts lists what Confirm has stored, with repeats.
func (g *Gateway) Receipts() []channels.Receipt { return snapshot(g, &g.receipts) }

// Reports lists what Report was given. Nil stands for a channel that works.
func (g *Gateway) Reports() []error { return snapshot(g, &g.reports) }

// Texts lists the Text of each stored message.
func (g *Gateway) Texts() (texts []string) {
	for _, m := range g.Messages() {
		texts = append(texts, m.Text)
	}
	return texts
}

func snapshot[T any](g *Gateway, list *[]T) []T {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(*list)
}

// Next waits for the first stored message that it has not returned yet.
func (g *Gateway) Next(t testing.TB) (next channels.Message) {
	t.Helper()
	g.Await(t, "a message", func() bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.read == len(g.stored) {
			return false
		}
		next, g.read = g.stored[g.read], g.read+1
		return true
	})
	return next
}

// AwaitUp waits until the channel's latest report says that it works.
func (g *Gateway) AwaitUp(t testing.TB) {
	t.Helper()
	g.Await(t, "the channel to be up", func() bool {
		reports := g.Reports()
		return len(reports) > 0 && reports[len(reports)-1] == nil
	})
}

// AwaitDown waits until the channel's latest report is a problem, and returns it.
func (g *Gateway) AwaitDown(t testing.TB) (problem error) {
	t.Helper()
	g.Await(t, "the channel to be down", func() bool {
		if reports := g.Reports(); len(reports) > 0 {
			problem = reports[len(reports)-1]
		}
		return problem != nil
	})
	return problem
}

// Await tries ready now and after each change to the gateway, until it holds. Ready may call the methods that only read.
func (g *Gateway) Await(t testing.TB, what string, ready func() bool) {
	t.Helper()
	expired := time.After(patience)
	for {
		g.mu.Lock()
		changed := g.changed
		g.mu.Unlock()
		if ready() {
			return
		}
		select {
		case <-changed:
		case <-expired:
			t.Fatalf("channeltest: waited %s for %s", patience, what)
		}
	}
}

// change locks the state. What it returns wakes those who wait, and unlocks.
func (g *Gateway) change() (done func()) {
	g.mu.Lock()
	return func() {
		close(g.changed)
		g.changed = make(chan struct{})
		g.mu.Unlock()
	}
}

// Relay implements channels.Gateway, for a gateway that is alone.
func (*Gateway) Relay(context.Context, []byte) {}

package webtest

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// Blocked is the chat of a customer to whom no reply can be delivered.
const Blocked = "403"

// Platform is a channel that a test writes from.
type Platform struct {
	channels.Gateway
	t         testing.TB
	receiving chan struct{}
}

// Say has a customer write.
func (p *Platform) Say(chat, name, text string) {
	from := conversation.Contact{Address: conversation.Address{Chat: chat}, Name: name}
	require.NoError(p.t, p.Accept(p.t.Context(), channels.Message{ID: rand.Text(), From: from, Text: text}))
}

// Receive implements channels.Channel.
func (p *Platform) Receive(ctx context.Context, gateway channels.Gateway) {
	p.Gateway = gateway
	close(p.receiving)
	<-ctx.Done()
}

// Resolve implements channels.Addresser.
func (p *Platform) Resolve(_ context.Context, to string) (conversation.Contact, error) {
	return conversation.Contact{Address: conversation.Address{Chat: to}}, nil
}

// Format implements channels.Channel.
func (p *Platform) Format(markdown string) [][]byte { return [][]byte{[]byte(markdown)} }

// Send implements channels.Channel.
func (p *Platform) Send(_ context.Context, to channels.Recipient, _ channels.Outgoing) error {
	if to.Chat == Blocked {
		return &channels.SendError{Failure: channels.Permanent, Err: errors.New("the customer blocked the bot")}
	}
	return nil
}

// ErrDown is how a Store fails.
var ErrDown = errors.New("disk I/O error")

// Store is a real store whose calls on behalf of an HTTP request can be made to fail.
type Store struct {
	sessions.Store
	Down atomic.Bool // they all fail
	Full atomic.Bool // only Accept does
}

func unless[T any](failing bool, call func() (T, error)) (none T, _ error) {
	if failing {
		return none, ErrDown
	}
	return call()
}

// Accept implements sessions.Store.
func (s *Store) Accept(ctx context.Context, arrivals []sessions.Arrival) ([]sessions.Receipt, error) {
	return unless(s.Down.Load() || s.Full.Load(), func() ([]sessions.Receipt, error) { return s.Store.Accept(ctx, arrivals) })
}

// Get implements sessions.Store.
func (s *Store) Get(ctx context.Context, id sessions.ID) (sessions.Session, error) {
	return unless(s.Down.Load(), func() (sessions.Session, error) { return s.Store.Get(ctx, id) })
}

// List implements sessions.Store.
func (s *Store) List(ctx context.Context, label sessions.Label, after sessions.Cursor, limit int) ([]sessions.Session, error) {
	return unless(s.Down.Load(), func() ([]sessions.Session, error) { return s.Store.List(ctx, label, after, limit) })
}

// Seize implements sessions.Store.
func (s *Store) Seize(ctx context.Context, id sessions.ID) (sessions.Work, error) {
	return unless(s.Down.Load(), func() (sessions.Work, error) { return s.Store.Seize(ctx, id) })
}

// Erase implements sessions.Store.
func (s *Store) Erase(ctx context.Context, id sessions.ID) error {
	if s.Down.Load() {
		return ErrDown
	}
	return s.Store.Erase(ctx, id)
}

// Read implements sessions.Store.
func (s *Store) Read(ctx context.Context, query sessions.Query) ([]sessions.Document, error) {
	return unless(s.Down.Load(), func() ([]sessions.Document, error) { return s.Store.Read(ctx, query) })
}

// Write implements sessions.Store.
func (s *Store) Write(ctx context.Context, documents ...sessions.Document) error {
	if s.Down.Load() {
		return ErrDown
	}
	return s.Store.Write(ctx, documents...)
}

// Ping implements sessions.Store.
func (s *Store) Ping(ctx context.Context) error {
	if s.Down.Load() {
		return ErrDown
	}
	return s.Store.Ping(ctx)
}

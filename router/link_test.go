package router_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"switchboard/conversation"
	"switchboard/sessions"
)

var errCut = errors.New("connection refused")

// link is one gateway's connection to the store.
type link struct {
	sessions.Store
	air         *air
	dead, down  atomic.Bool
	dropReplies atomic.Int64          // how many of the next saves are applied, but seem to fail
	beforeSave  func(sessions.Change) // optional
	calls       atomic.Int64          // all but those of the keeper and the meter
}

func through[T any](l *link, call func() (T, error)) (none T, _ error) {
	if l.dead.Load() || l.down.Load() {
		return none, errCut
	}
	return call()
}

func (l *link) Accept(ctx context.Context, arrivals []sessions.Arrival) ([]sessions.Receipt, error) {
	l.calls.Add(1)
	return through(l, func() ([]sessions.Receipt, error) { return l.Store.Accept(ctx, arrivals) })
}

func (l *link) Claim(ctx context.Context, names []string, limit int) ([]sessions.Work, error) {
	return through(l, func() ([]sessions.Work, error) { return l.Store.Claim(ctx, names, limit) })
}

func (l *link) Renew(ctx context.Context, leases []sessions.Lease) ([]bool, error) {
	return through(l, func() ([]bool, error) { return l.Store.Renew(ctx, leases) })
}

func (l *link) Save(ctx context.Context, change sessions.Change) (sessions.Saved, error) {
	if l.calls.Add(1); l.beforeSave != nil {
		l.beforeSave(change)
	}
	saved, err := through(l, func() (sessions.Saved, error) { return l.Store.Save(ctx, change) })
	if l.dropReplies.Load() > 0 && l.dropReplies.Add(-1) >= 0 {
		return sessions.Saved{}, errCut
	}
	return saved, err
}

func (l *link) Hold(ctx context.Context, name, holder string, d time.Duration) (bool, error) {
	return through(l, func() (bool, error) { return l.Store.Hold(ctx, name, holder, d) })
}

func (l *link) Get(ctx context.Context, id sessions.ID) (sessions.Session, error) {
	l.calls.Add(1)
	return l.Store.Get(ctx, id)
}

func (l *link) Lines(ctx context.Context, id sessions.ID, span sessions.Span) ([]conversation.Line, error) {
	l.calls.Add(1)
	return l.Store.Lines(ctx, id, span)
}

// air carries notices between gateways with no delay, once it is on. Until then all are lost, as any may be.
type air struct {
	on        atomic.Bool
	listeners sync.Map // *link to chan []byte
}

func (l *link) Announce(_ context.Context, notice []byte) error {
	if l.calls.Add(1); !l.air.on.Load() || l.dead.Load() {
		return nil
	}
	for other, ear := range l.air.listeners.Range {
		if other != l {
			select {
			case ear.(chan []byte) <- notice:
			default:
			}
		}
	}
	return nil
}

func (l *link) Listen(ctx context.Context, heard func([]byte)) {
	ear := make(chan []byte, 100)
	l.air.listeners.Store(l, ear)
	for {
		select {
		case notice := <-ear:
			heard(notice)
		case <-ctx.Done():
			return
		}
	}
}

package openai

import (
	"container/list"
	"context"
	"slices"
	"sync"

	"switchboard/agents"
)

// Gate caps the calls that run at once at a provider. All of the provider's models share one. A nil Gate has no cap.
//
// Calls that find it full wait in their context's lane, first come first served, and the lanes take turns.
type Gate struct {
	limit int

	mu      sync.Mutex
	running int
	lanes   []*lane // those with waiters, the next to be served first
}

type lane struct {
	name    string
	waiters list.List // of channels, each closed on admission
}

// NewGate returns a gate for that many calls, or nil if limit is not positive.
func NewGate(limit int) *Gate {
	if limit <= 0 {
		return nil
	}
	return &Gate{limit: limit}
}

// enter waits for a place, which the caller must leave unless there is an error.
func (g *Gate) enter(ctx context.Context) error {
	if g == nil {
		return nil
	}
	g.mu.Lock()
	if g.running < g.limit {
		g.running++
		g.mu.Unlock()
		return nil
	}
	admitted, lane := make(chan struct{}), g.lane(agents.LaneOf(ctx))
	waiter := lane.waiters.PushBack(admitted)
	g.mu.Unlock()

	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	select {
	case <-admitted: // just too late
		g.passOn()
	default:
		if lane.waiters.Remove(waiter); lane.waiters.Len() == 0 {
			i := slices.Index(g.lanes, lane)
			g.lanes = slices.Delete(g.lanes, i, i+1)
		}
	}
	return ctx.Err()
}

func (g *Gate) lane(name string) *lane {
	if i := slices.IndexFunc(g.lanes, func(l *lane) bool { return l.name == name }); i >= 0 {
		return g.lanes[i]
	}
	added := &lane{name: name}
	g.lanes = append(g.lanes, added)
	return added
}

func (g *Gate) leave() {
	if g == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.passOn()
}

// passOn gives a place straight to the next waiter, so that no newcomer can take it first.
func (g *Gate) passOn() {
	if len(g.lanes) == 0 {
		g.running--
		return
	}
	next := g.lanes[0]
	close(next.waiters.Remove(next.waiters.Front()).(chan struct{}))
	if g.lanes = g.lanes[1:]; next.waiters.Len() > 0 {
		g.lanes = append(g.lanes, next)
	}
}

// spare reports whether a quarter of the places would still be free after one more call.
func (g *Gate) spare() bool {
	if g == nil {
		return true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return 4*(g.running+1) <= 3*g.limit
}

package router

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"switchboard/sessions"
)

// crew is this process's workers, and the places for more. A place is reserved before a session is claimed,
// so that work beyond our capacity waits in the store, where any gateway can take it.
type crew struct {
	// Set by open: drafts end with the first, sends and writes with the second.
	drafting, writing context.Context

	accepting atomic.Bool
	taken     sync.WaitGroup // counts places
	jobs      chan func()    // to goroutines that have finished one

	mu      sync.Mutex
	free    int
	full    bool // the last place was taken, so work may be waiting
	workers map[sessions.ID]*worker
	// A quarter of the places are shared out among the channels, so that a busy one cannot starve the others.
	// This is what each has left of its share; below 0, it is using the common places too.
	shares map[string]int
}

func newCrew(places int, channels []string) *crew {
	c := &crew{free: places, workers: map[sessions.ID]*worker{}, shares: map[string]int{}, jobs: make(chan func())}
	for _, name := range channels {
		c.shares[name] = places / (4 * len(channels))
	}
	return c
}

func (c *crew) open(drafting, writing context.Context) {
	c.drafting, c.writing = drafting, writing
	c.accepting.Store(true)
}

// close reserves no more places, and waits until all are vacated.
func (c *crew) close() {
	c.mu.Lock()
	c.accepting.Store(false)
	c.mu.Unlock()
	c.taken.Wait()
}

// employ runs a job on a goroutine of its own: if it can, on one whose stack has grown already, which saves a twentieth of a turn's CPU.
func (c *crew) employ(job func()) {
	select {
	case c.jobs <- job:
		return
	default:
	}
	go func() {
		for job != nil {
			job()
			select {
			case job = <-c.jobs:
			case <-c.writing.Done():
				return
			}
		}
	}()
}

// thin ends the goroutines that wait for a job.
func (c *crew) thin() {
	for {
		select {
		case c.jobs <- nil:
		default:
			return
		}
	}
}

// reserve takes up to n places for a channel, or with "" for any, and returns how many it got.
func (c *crew) reserve(channel string, n int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.accepting.Load() {
		return 0
	}
	room := c.free
	for name, left := range c.shares {
		if name != channel {
			room -= max(left, 0)
		}
	}
	c.full = c.full || room <= n
	n = max(min(n, room), 0)
	c.free -= n
	c.taken.Add(n)
	return n
}

// vacate gives places back, and reports whether work may be waiting for them.
func (c *crew) vacate(n int) (wanted bool) {
	if n == 0 {
		return false
	}
	c.mu.Lock()
	c.free += n
	wanted, c.full = c.full, false
	c.mu.Unlock()
	c.taken.Add(-n)
	return wanted
}

// giveBack returns places that no work was found for.
func (c *crew) giveBack(n int) {
	c.mu.Lock()
	c.free += n
	c.mu.Unlock()
	c.taken.Add(-n)
}

// join registers a worker, and returns the one that it supersedes, if any. That is w itself if w came too late.
func (c *crew) join(w *worker) (superseded *worker) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shares[w.lease.Channel]--
	other := c.workers[w.lease.Session]
	if other != nil && other.lease.Fence > w.lease.Fence {
		return w
	}
	c.workers[w.lease.Session] = w
	return other
}

func (c *crew) leave(w *worker) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shares[w.lease.Channel]++; c.workers[w.lease.Session] == w {
		delete(c.workers, w.lease.Session)
	}
}

func (c *crew) worker(id sessions.ID) *worker {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.workers[id]
}

func (c *crew) all() []*worker {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.workers))
}

func (c *crew) size() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.workers)
}

// Package batch lets concurrent callers share one round trip or one sync to disk.
package batch

import (
	"runtime"
	"sync"
)

// Queue flushes operations in groups, one group at a time. Nothing waits for company:
// a group is whatever arrived while the one before it was being flushed.
type Queue[Op any] struct {
	flush    func([]Op) error
	flushing chan struct{} // a lock that can be waited for under a fake clock

	mu   sync.Mutex
	next *group[Op]
}

type group[Op any] struct {
	ops  []Op
	err  error
	done chan struct{}
}

// New returns a queue that hands each group to flush.
func New[Op any](flush func([]Op) error) *Queue[Op] {
	return &Queue[Op]{flush: flush, flushing: make(chan struct{}, 1)}
}

// Do adds operations to the next group, and returns what its flush returned. The first caller of a group flushes it.
func (q *Queue[Op]) Do(ops ...Op) error {
	q.mu.Lock()
	first := q.next == nil
	if first {
		q.next = &group[Op]{done: make(chan struct{})}
	}
	g := q.next
	g.ops = append(g.ops, ops...)
	q.mu.Unlock()

	if first {
		q.flushing <- struct{}{}
		runtime.Gosched() // whoever is ready to run may have something to add
		q.mu.Lock()
		q.next = nil
		q.mu.Unlock()
		g.err = q.flush(g.ops)
		<-q.flushing
		close(g.done)
	}
	<-g.done
	return g.err
}

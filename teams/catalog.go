package teams

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"switchboard/agents"
	"switchboard/audit"
	"switchboard/configs"
)

const (
	pollEvery = 2 * time.Second // in case a notice is lost
	// changed is the notice that a gateway sends when it has written.
	changed = `{"catalog":true}`
)

// Store is the part of sessions.Store that a catalog needs.
type Store interface {
	audit.Store
	Announce(ctx context.Context, notice []byte) error
	Listen(ctx context.Context, heard func(notice []byte))
}

// Options are what a catalog is opened with.
type Options struct {
	Store  Store
	Config *configs.Config
	Parts  Parts
	Log    *slog.Logger // optional
}

// Catalog keeps agents and teams as versioned documents in the store, and the running teams that they make.
// Its errors are an *InvalidError, a *NotFoundError, a *ConflictError, an *InUseError, or the store's.
type Catalog struct {
	store   Store
	log     *slog.Logger
	gateway string // this process, among those that share the store
	current atomic.Pointer[snapshot]

	mu        sync.Mutex // held while the next snapshot is made
	postponed bool       // the file is an earlier one, and waits for the gateways that run a later one to stop
}

// Open imports the file's agents and teams, and builds all that the store then holds.
// It fails if the file's own cannot be built. A stored one that cannot is logged, and shows its problems.
func Open(ctx context.Context, options Options) (*Catalog, error) {
	c := &Catalog{store: options.Store, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)), gateway: rand.Text()}
	if err := c.Reload(ctx, options.Config, options.Parts); err != nil {
		return nil, err
	}
	return c, nil
}

// Team is the running team with an ID, which may be an agent's, or nil. It takes no lock.
func (c *Catalog) Team(id string) *agents.Team { return c.current.Load().teams[id] }

// Run follows the other gateways' edits until ctx ends.
func (c *Catalog) Run(ctx context.Context) {
	heard := make(chan struct{}, 1)
	var listener sync.WaitGroup
	defer listener.Wait()
	listener.Go(func() {
		c.store.Listen(ctx, func(notice []byte) {
			if string(notice) == changed && len(heard) == 0 {
				heard <- struct{}{}
			}
		})
	})
	poll, beat := time.NewTicker(pollEvery), time.NewTicker(presenceTime/3)
	defer poll.Stop()
	defer beat.Stop()
	for failing := false; ; {
		var err error
		select {
		case <-ctx.Done():
			c.leave(ctx)
			return
		case <-beat.C:
			err = c.showPresence(ctx, c.current.Load().file)
		case <-heard:
			_, err = c.latest(ctx)
		case <-poll.C:
			if _, err = c.latest(ctx); err == nil {
				err = c.importPostponed(ctx)
			}
		}
		if err != nil && !failing && ctx.Err() == nil {
			c.log.Warn("cannot follow edits of teams; they run as they last were", "error", err)
		}
		failing = err != nil
	}
}

// latest is the snapshot of what the store holds now.
func (c *Catalog) latest(ctx context.Context) (*snapshot, error) {
	current := c.current.Load()
	if head, err := readHead(ctx, c.store); err != nil || head.version == current.version {
		return current, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.catchUp(ctx)
}

// catchUp is latest for the holder of the lock.
func (c *Catalog) catchUp(ctx context.Context) (*snapshot, error) {
	current := c.current.Load()
	if head, err := readHead(ctx, c.store); err != nil || head.version == current.version {
		return current, err
	}
	stored, err := readContents(ctx, c.store)
	if err != nil {
		return nil, err
	}
	next := current.file.build(context.WithoutCancel(ctx), stored) // a caller who leaves must not break a team for everyone
	c.install(next)
	return next, nil
}

// install makes a snapshot the running one.
func (c *Catalog) install(next *snapshot) {
	previous := c.current.Load()
	for id, problems := range next.problems {
		if previous == nil || len(previous.problems[id]) == 0 {
			c.log.Error("a stored "+noun(next.records[id].Kind)+" does not fit this gateway's file", "id", id, "problem", problems[0].String())
		}
		// Another gateway's file may have what this one's lacks, as in a rolling deploy. The last revision that fitted runs on.
		if previous != nil && previous.file == next.file && previous.teams[id] != nil && previous.teams[id].Service.Project == next.records[id].Project {
			kept := *previous.teams[id]
			kept.Service.Switch = next.switchOver(&kept)
			next.teams[id] = &kept
		}
	}
	next.file.stock.made = next.made
	c.current.Store(next)
}

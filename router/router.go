// Package router is a message's life: accept, claim, run, commit, deliver.
//
// Each session that has work is leased to one worker (worker.go), which runs its turns (turn.go) and sends its
// replies (deliver.go). All that matters is in the store, so a worker can die at any point and another goes on.
package router

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/sessions"
)

const (
	// defaultWorkers is high, since a worker spends nearly all its time waiting for a model.
	defaultWorkers = 10_000
	// A stopping router lets turns finish for drainTime, and then sends and last writes for sendTime.
	drainTime = 10 * time.Second
	sendTime  = 3 * time.Second
)

// Route puts a team behind a channel.
type Route struct {
	Name     string // the channel's name in the configuration
	Channel  channels.Channel
	Team     *agents.Team
	Debounce time.Duration // the quiet period before a turn
}

// Options are a router's parts.
type Options struct {
	Store   sessions.Store
	Routes  []Route
	Log     *slog.Logger
	Workers int // the most sessions that are worked on at once; 0 for 10,000
}

// Router runs the sessions of some channels.
type Router struct {
	store    sessions.Store
	log      *slog.Logger
	routes   map[string]*route
	names    []string // of the routes, sorted
	crew     *crew
	windows  *windows
	meter    *meter
	wakeUp   chan struct{}
	suspects *semaphore.Weighted // sessions that may crash the process
}

// New returns a router that accepts messages at once, and answers them while Run runs.
func New(o Options) *Router {
	r := &Router{
		store: o.Store, log: o.Log, routes: map[string]*route{},
		crew: newCrew(cmp.Or(o.Workers, defaultWorkers)), windows: newWindows(o.Store), meter: newMeter(o.Store, o.Routes),
		wakeUp: make(chan struct{}, 1), suspects: semaphore.NewWeighted(suspectRoom),
	}
	for _, spec := range o.Routes {
		r.routes[spec.Name] = &route{Route: spec, router: r}
	}
	r.names = slices.Sorted(maps.Keys(r.routes))
	return r
}

// Mount adds the routes of the channels that need the HTTP server.
func (r *Router) Mount(mux *http.ServeMux) {
	for _, name := range r.names {
		if server, ok := r.routes[name].Channel.(channels.Server); ok {
			server.Mount(mux, r.routes[name])
		}
	}
}

// Run receives and answers messages until ctx ends. It then stops receiving, lets the turns under way finish for
// a few seconds, and hands what is left back to the store. Call it once.
func (r *Router) Run(ctx context.Context) {
	// Workers outlive ctx, so they run on contexts of their own.
	writing, stopWriting := context.WithCancel(context.WithoutCancel(ctx))
	drafting, stopDrafting := context.WithCancel(writing)
	defer stopWriting()
	defer stopDrafting()

	r.meter.sync(ctx)
	r.crew.open(drafting, writing)
	var keeper, receivers sync.WaitGroup
	keeper.Go(func() { r.keep(writing) })
	for _, route := range r.routes {
		receivers.Go(func() { route.Channel.Receive(ctx, route) })
	}
	<-ctx.Done()

	defer time.AfterFunc(drainTime, stopDrafting).Stop()
	defer time.AfterFunc(drainTime+sendTime, stopWriting).Stop()
	r.crew.close()
	receivers.Wait()
	r.meter.sync(writing)
	stopWriting()
	keeper.Wait()
}

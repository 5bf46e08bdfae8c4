// Package router is a message's life: accept, claim, run, commit, deliver.
//
// A message is accepted into its session's inbox (accept.go). Each session that has work is leased to one worker
// (worker.go), which does its chores (chores.go): it answers (answer.go), commits (turn.go) and sends (deliver.go).
// Webhooks (posts.go) and summaries (memory.go) go on beside these, so that no reply waits for them.
// All that matters is in the store, so a worker can die at any point and another goes on. Operators read sessions
// (list.go, transcript.go), and change them by taking the lease (edit.go) or by adding to the inbox (outbound.go).
package router

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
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

// Teams finds a team as it is now, or nil. It is asked before every turn.
type Teams interface {
	Team(id string) *agents.Team
}

// Options are a router's parts.
type Options struct {
	Store   sessions.Store
	Teams   Teams
	Routes  []Route
	Log     *slog.Logger
	Workers int // the most sessions that are worked on at once; 0 for 10,000

	// The rest is optional.
	Retention time.Duration // how long a silent session is kept; 0 for ever
	Webhooks  map[string]Webhook
	Link      func(sessions.ID) string // a session's page, for alerts
	// ReadDocument gives the start of the text of a file that a customer sent.
	ReadDocument func(ctx context.Context, name, mime string, data []byte, maxChars int) (string, error)
	// Erasing removes what is kept of a session elsewhere. It is called before the session is erased, and again after.
	Erasing func(context.Context, sessions.ID) error
	// Observe is told of each run that was committed. It must not block.
	Observe func(Report)
}

// Router runs the sessions of some channels.
type Router struct {
	options Options
	store   sessions.Store
	log     *slog.Logger
	id      string // of this process, among the gateways
	routes  map[string]*route
	names   []string // of the routes, sorted

	crew     *crew
	windows  *windows
	aliases  *aliases
	meter    *meter
	callers  callers
	others   others
	wakeUp   chan struct{}
	alarms   chan alarm
	suspects *semaphore.Weighted // sessions that may crash the process
	readers  *semaphore.Weighted // attachments that are in memory
}

// New returns a router that accepts messages at once, and answers them while Run runs.
func New(o Options) *Router {
	r := &Router{
		options: o, store: o.Store, log: o.Log, id: rand.Text(), routes: map[string]*route{},
		windows: newWindows(o.Store), aliases: newAliases(o.Store),
		wakeUp: make(chan struct{}, 1), alarms: make(chan alarm, maxAlarms),
		suspects: semaphore.NewWeighted(suspectRoom), readers: semaphore.NewWeighted(maxReaders),
	}
	r.meter = newMeter(o.Store, r.id)
	for _, spec := range append(slices.Clip(o.Routes), Route{Name: API, Channel: apiChannel{}}) {
		r.routes[spec.Name] = newRoute(r, spec)
	}
	r.names = slices.Sorted(maps.Keys(r.routes))
	r.crew = newCrew(cmp.Or(o.Workers, defaultWorkers), r.names)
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

	r.crew.open(drafting, writing)
	var roles sync.WaitGroup
	roles.Go(func() { r.keep(writing) })
	roles.Go(func() { r.store.Listen(writing, r.heard) })
	roles.Go(func() { r.soundAlarms(writing) })
	roles.Go(func() { r.sweep(ctx) })
	for _, route := range r.routes {
		roles.Go(func() { route.receive(ctx, writing) })
	}
	<-ctx.Done()

	defer time.AfterFunc(drainTime, stopDrafting).Stop()
	defer time.AfterFunc(drainTime+sendTime, stopWriting).Stop()
	r.crew.close()
	r.meter.sync(writing)
	stopWriting()
	roles.Wait()
}

// Ready reports whether messages are being stored and answered.
func (r *Router) Ready(ctx context.Context) error {
	if !r.crew.accepting.Load() {
		return errors.New("the gateway is starting or stopping")
	}
	return r.store.Ping(ctx)
}

// Working is how many sessions this process is working on.
func (r *Router) Working() int { return r.crew.size() }

// Conflict is an action that does not fit the state that things are in.
type Conflict string

func (c Conflict) Error() string { return string(c) }

// Invalid is a request that is wrong in itself.
type Invalid struct{ Field, Cause string }

func (i Invalid) Error() string { return i.Field + ": " + i.Cause }

// NotFound names something other than a session that does not exist. It is a sessions.ErrNotFound.
type NotFound string

func (n NotFound) Error() string { return fmt.Sprintf("no such %s", string(n)) }

// Is implements errors.Is.
func (NotFound) Is(target error) bool { return target == sessions.ErrNotFound }

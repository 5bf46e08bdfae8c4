package router

import (
	"context"
	"slices"
	"sync"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/sessions"
)

const (
	maxLive = 50 // runs that one gateway shows
	// shownFor is how long another gateway's runs are believed to be under way.
	shownFor = 3 * time.Second
)

// Live is a run that is under way.
type Live struct {
	Session sessions.ID      `json:"session"`
	Channel string           `json:"channel"`
	Project string           `json:"project,omitempty"`
	Run     conversation.Run `json:"run"`
}

// Running lists runs under way, the oldest first: one session's, or with "" some of all; and only a project's, if one is
// given. Those on other gateways are as of the call before this one, so a view that wants them asks every second.
func (r *Router) Running(ctx context.Context, id sessions.ID, project string) []Live {
	r.announce(ctx, notice{Kind: looking, Session: id, Project: project})
	all := r.live(id, project)
	for _, live := range r.others.shown() {
		if (id == "" || live.Session == id) && (project == "" || live.Project == project) && r.crew.worker(live.Session) == nil {
			all = append(all, live)
		}
	}
	slices.SortFunc(all, func(a, b Live) int { return a.Run.Began.Compare(b.Run.Began) })
	return all
}

func (r *Router) live(id sessions.ID, project string) (all []Live) {
	workers := []*worker{r.crew.worker(id)}
	if id == "" {
		workers = r.crew.all()
	}
	for _, w := range workers {
		if w == nil || len(all) == maxLive {
			break
		}
		if run, its := w.running(), w.route.project(w.route.team(w.address)); run != nil && (project == "" || its == project) {
			all = append(all, Live{Session: w.lease.Session, Channel: w.route.Name, Project: its, Run: run.Record()})
		}
	}
	return all
}

// others is the runs that other gateways have shown us lately.
type others struct {
	mu   sync.Mutex
	runs map[sessions.ID]sighting
}

type sighting struct {
	Live
	at time.Time
}

func (o *others) show(runs []Live) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.runs == nil {
		o.runs = map[sessions.ID]sighting{}
	}
	for _, live := range runs {
		o.runs[live.Session] = sighting{live, time.Now()}
	}
	o.expire()
}

func (o *others) shown() (runs []Live) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.expire()
	for _, s := range o.runs {
		runs = append(runs, s.Live)
	}
	return runs
}

func (o *others) expire() {
	for id, s := range o.runs {
		if time.Since(s.at) > shownFor {
			delete(o.runs, id)
		}
	}
}

// Tell gives an operator's words to a member of a session's run, or with "" to its lead, before their next model call.
func (r *Router) Tell(ctx context.Context, id sessions.ID, member, text string) error {
	if text == "" {
		return Invalid{"text", "there is nothing to tell"}
	}
	return r.steer(ctx, notice{Kind: steered, Session: id, Member: member, Text: text})
}

// Stop ends a member's task in a session's run, or with "" the whole run.
func (r *Router) Stop(ctx context.Context, id sessions.ID, member string) error {
	return r.steer(ctx, notice{Kind: steered, Session: id, Member: member})
}

func (r *Router) steer(ctx context.Context, n notice) error {
	const nobody = Conflict("no run is under way in this session")
	if w := r.crew.worker(n.Session); w != nil {
		if run := w.running(); run == nil {
			return nobody
		} else if !steer(run, n) {
			return Conflict(n.Member + " is not at work in this run")
		}
		return nil
	}
	session, err := r.store.Get(ctx, n.Session)
	if err == nil && session.Inbox.Len() == 0 && !session.State.Owed && session.State.Paused == nil {
		return nobody
	}
	r.announce(ctx, n)
	return err
}

func steer(run *agents.Run, n notice) (found bool) {
	if n.Text != "" {
		return run.Tell(n.Member, n.Text)
	}
	return run.Stop(n.Member)
}

// show lets operators see and steer a run, until hide.
func (w *worker) show(run *agents.Run) (hide func()) {
	set := func(run *agents.Run) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.run = run
	}
	set(run)
	return func() { set(nil) }
}

func (w *worker) running() *agents.Run {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.run
}

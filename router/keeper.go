package router

import (
	"context"
	"slices"
	"time"

	"switchboard/agents"
	"switchboard/sessions"
)

const (
	// tick is how often leases are renewed, and the store is searched for work that nobody told us of.
	tick       = time.Second
	claimBatch = 256
)

// keep renews our leases and claims sessions that are due, until ctx ends.
func (r *Router) keep(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for failing, ticked := false, true; ; {
		var err error
		// After an outage, renewing first keeps us from claiming our own sessions a second time.
		if ticked || failing {
			err = r.renew(ctx)
		}
		if err == nil {
			err = r.claim(ctx)
		}
		if err != nil && !failing && ctx.Err() == nil {
			r.log.Error("the store is failing", "error", err)
		} else if err == nil && failing {
			r.log.Info("the store works again")
		}
		if failing = err != nil; ticked && !failing {
			r.meter.sync(ctx)
		}
		if ticked {
			r.patrol()
			r.crew.thin()
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			ticked = true
		case <-r.wakeUp:
			ticked = false
		}
	}
}

// wake has the keeper look for due sessions now.
func (r *Router) wake() {
	select {
	case r.wakeUp <- struct{}{}:
	default:
	}
}

func (r *Router) vacate(places int) {
	if r.crew.vacate(places) {
		r.wake()
	}
}

// claim takes due sessions into the common places and, once those are gone, into each channel's own.
func (r *Router) claim(ctx context.Context) error {
	usable := slices.DeleteFunc(slices.Clone(r.names), func(name string) bool { return !r.routes[name].usable() })
	if places := r.crew.reserve("", claimBatch); places > 0 {
		return r.fill(ctx, places, usable)
	}
	for _, name := range usable {
		if places := r.crew.reserve(name, claimBatch); places > 0 {
			if err := r.fill(ctx, places, []string{name}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Router) fill(ctx context.Context, places int, channels []string) error {
	asked := time.Now()
	claimed, err := r.store.Claim(ctx, channels, places)
	for _, work := range claimed {
		r.start(work, asked)
	}
	if len(claimed) == places {
		r.wake() // there may be more
	}
	r.crew.giveBack(places - len(claimed))
	return err
}

// patrol ends the runs of teams that have been stopped, and looks after the channels.
func (r *Router) patrol() {
	for _, w := range r.crew.all() {
		if run := w.running(); run != nil && w.route.team(w.address).Service.Switch == agents.Stopped {
			run.Stop("")
		}
	}
	for _, rt := range r.routes {
		rt.watchOutage()
	}
}

func (r *Router) renew(ctx context.Context) error {
	workers := slices.DeleteFunc(r.crew.all(), func(w *worker) bool { return w.leaseLeft() > sessions.LeaseTime-2*tick })
	if len(workers) == 0 {
		return nil
	}
	leases := make([]sessions.Lease, len(workers))
	for i, w := range workers {
		leases[i] = w.lease
	}
	asked := time.Now()
	held, err := r.store.Renew(ctx, leases)
	if err != nil {
		return err
	}
	for i, w := range workers {
		if held[i] {
			w.renewed(asked)
		} else {
			w.stop(sessions.ErrLeaseLost)
		}
	}
	return nil
}

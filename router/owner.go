package router

import (
	"context"
	"time"

	"switchboard/sessions"
)

// receive runs the channel until ctx ends. If it needs one owner among the gateways, it runs only while we are that.
func (rt *route) receive(ctx, writing context.Context) {
	if !rt.ownerReceives {
		rt.Channel.Receive(ctx, rt)
		return
	}
	if rt.ownerSends {
		ctx = writing // the last replies need the connection
	}
	for again := true; again; again = sleep(ctx, tick) {
		if asked := time.Now(); rt.hold(ctx, sessions.LeaseTime) == held {
			rt.own(ctx, asked)
		}
	}
}

// own receives until ctx ends or the lease may have passed to another gateway.
func (rt *route) own(ctx context.Context, asked time.Time) {
	owning, resign := context.WithCancel(ctx)
	defer resign()
	expiry := time.AfterFunc(time.Until(asked.Add(sessions.LeaseTime)), resign)
	defer expiry.Stop()
	done := make(chan struct{})
	go func() {
		defer close(done)
		rt.Channel.Receive(owning, rt)
	}()
	rt.owned.Store(true)
	rt.router.wake()

	for shared := (outage{Problem: "not known yet"}); sleep(owning, tick); rt.share(owning, &shared) {
		asked = time.Now()
		switch rt.hold(owning, sessions.LeaseTime) {
		case held:
			expiry.Reset(time.Until(asked.Add(sessions.LeaseTime)))
		case taken:
			resign()
		case unknown:
		}
	}
	rt.owned.Store(false)
	<-done
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	rt.hold(last, 0)
}

type holding int

const (
	unknown holding = iota
	held
	taken
)

func (rt *route) hold(ctx context.Context, d time.Duration) holding {
	switch ours, err := rt.router.store.Hold(ctx, "channel:"+rt.Name, rt.router.id, d); {
	case err != nil:
		return unknown
	case ours:
		return held
	}
	return taken
}

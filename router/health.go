package router

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

const (
	outageKind = "outage"
	// alarmAfter spares staff a hiccup that mends itself.
	alarmAfter = 30 * time.Second
)

// outage is why a channel is down. The zero value says that it works.
type outage struct {
	Problem string    `json:"problem"`
	Since   time.Time `json:"since"`
	alarmed bool
}

// Report implements channels.Gateway.
func (rt *route) Report(problem error) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	switch before := rt.outage.Problem; {
	case problem == nil && before != "":
		rt.outage = outage{}
		rt.router.log.Info("channel is up again", "channel", rt.Name)
	case problem != nil && problem.Error() != before:
		if rt.outage.Problem = problem.Error(); before == "" {
			rt.outage.Since = time.Now()
		}
		rt.router.log.Error("channel is down", "channel", rt.Name, "problem", rt.outage.Problem)
	}
}

func (rt *route) state() outage {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return rt.outage
}

// remote reports whether another gateway knows how the channel is doing.
func (rt *route) remote() bool { return rt.ownerReceives && !rt.owned.Load() }

// share stores the owner's view of the channel for the other gateways, unless that is what it last stored.
func (rt *route) share(ctx context.Context, shared *outage) {
	now := rt.state()
	if now.Problem == shared.Problem {
		return
	}
	body, _ := json.Marshal(now) // a text and a time
	if rt.router.store.Write(ctx, sessions.Document{Kind: outageKind, Name: rt.Name, Body: body}) == nil {
		*shared = now
	}
}

// watchOutage tells staff once of an outage that has lasted.
func (rt *route) watchOutage() {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if o := &rt.outage; o.Problem != "" && !o.alarmed && time.Since(o.Since) >= alarmAfter && !rt.remote() {
		o.alarmed = true
		rt.router.raise(rt.team(conversation.Address{}), rt.Name, 10*time.Minute,
			Event{Type: ChannelDown, Channel: rt.Name, Text: "The channel " + rt.Name + " is down: " + o.Problem})
	}
}

// ChannelHealth is how a channel is doing.
type ChannelHealth struct {
	Name, Team, Project string
	Problem             string // empty while it works; else the cause and the remedy
	Since               time.Time
	Pairs               bool // it is linked to a phone
	WritesFirst         bool
}

// Channels lists the configured channels by name. It works while the store is down.
func (r *Router) Channels(ctx context.Context) (all []ChannelHealth) {
	var shared []sessions.Document
	if slices.ContainsFunc(r.names, func(name string) bool { return r.routes[name].remote() }) {
		shared, _ = r.store.Read(ctx, sessions.Query{Kind: outageKind})
	}
	for _, name := range r.names {
		rt := r.routes[name]
		if rt.Name == API {
			continue
		}
		state := rt.state()
		if i := slices.IndexFunc(shared, func(d sessions.Document) bool { return d.Name == rt.Name }); i >= 0 && rt.remote() {
			_ = json.Unmarshal(shared[i].Body, &state) // else our own view stands
		}
		_, pairs := rt.Channel.(channels.Pairer)
		_, writesFirst := rt.Channel.(channels.Addresser)
		all = append(all, ChannelHealth{
			Name: rt.Name, Team: rt.Team, Project: rt.project(rt.team(conversation.Address{})),
			Problem: state.Problem, Since: state.Since, Pairs: pairs, WritesFirst: writesFirst,
		})
	}
	return all
}

// Pair links a channel to a phone, as channels.Pairer does.
func (r *Router) Pair(ctx context.Context, channel, phone string, show func(channels.PairCode)) (linked string, _ error) {
	rt := r.routeOf(channel)
	pairer, ok := rt.Channel.(channels.Pairer)
	switch {
	case !ok:
		return "", NotFound("channel that pairs with a phone")
	case rt.remote():
		return "", Conflict("another gateway holds this channel's connection: pair through that one")
	}
	return pairer.Pair(ctx, phone, show)
}

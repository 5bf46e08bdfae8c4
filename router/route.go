package router

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// Route puts a team behind a channel.
type Route struct {
	Name     string // the channel's name in the configuration
	Channel  channels.Channel
	Team     string
	Project  string
	Debounce time.Duration // the quiet period before a turn
	LeadOnly bool          // a coordinator's lead works alone
	// Allow, if set, and Block list chat IDs, user IDs, @usernames and phone numbers.
	Allow, Block []string
}

// route is a Route at work. It is the channels.Gateway of its channel.
type route struct {
	Route
	router           *Router
	door             door
	senders, typists *semaphore.Weighted

	ownerReceives, ownerSends bool
	owned                     atomic.Bool

	mu     sync.Mutex
	outage outage
}

func newRoute(r *Router, spec Route) *route {
	rt := &route{Route: spec, router: r, door: newDoor(spec.Allow, spec.Block), senders: semaphore.NewWeighted(maxSenders), typists: semaphore.NewWeighted(maxTypists)}
	if exclusive, ok := spec.Channel.(channels.Exclusive); ok {
		rt.ownerReceives, rt.ownerSends = exclusive.OwnerOnly()
	}
	return rt
}

// routeOf finds a channel's route. For one that is no longer configured it makes one with no Channel and no team.
func (r *Router) routeOf(channel string) *route {
	if rt := r.routes[channel]; rt != nil {
		return rt
	}
	return newRoute(r, Route{Name: channel})
}

// usable reports whether this gateway can work on the channel's sessions.
func (rt *route) usable() bool { return rt.Channel != nil && (!rt.ownerSends || rt.owned.Load()) }

// team is who answers at an address now. One that is gone is closed, so that its customers are kept for staff.
func (rt *route) team(at conversation.Address) *agents.Team {
	id := rt.Team
	if rt.Name == API {
		id = at.Topic
	}
	if team := rt.router.options.Teams.Team(id); team != nil {
		return team
	}
	return gone(id)
}

// teamOf is who answers a session now. A team's ID may pass to another project, which must not get its callers' sessions with it.
func (rt *route) teamOf(at conversation.Address, state *sessions.State) *agents.Team {
	team := rt.team(at)
	if rt.Name == API && state.Lines > 0 && team.Service.Project != state.Project {
		return gone(team.ID)
	}
	return team
}

// findTeam is teamOf, but a caller who asks again has named the team as it is now.
func (w *worker) findTeam() *agents.Team {
	if len(w.inbox) > 0 && w.inbox[0].Request != nil {
		return w.route.team(w.address)
	}
	return w.route.teamOf(w.address, &w.state)
}

func gone(id string) *agents.Team {
	return agents.NewTeam(agents.Team{
		ID: id, Members: []*agents.Agent{{}}, Location: time.UTC,
		Service: agents.Service{Switch: agents.Stopped, TakeoverTimeout: 2 * time.Hour},
		Limits:  agents.Limits{TurnsPerMinute: 30, WindowChars: 24_000, ToolResultChars: 8000},
	})
}

func (rt *route) project(team *agents.Team) string { return cmp.Or(rt.Project, team.Service.Project) }

// Transcript implements channels.Gateway.
func (rt *route) Transcript(ctx context.Context, of conversation.Address, from int64, limit int) ([]conversation.Line, []channels.Message, error) {
	of.Channel = rt.Name
	session, err := rt.router.store.Get(ctx, sessions.IDOf(of))
	if errors.Is(err, sessions.ErrNotFound) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	var waiting []channels.Message
	for _, it := range itemsIn(session.Inbox) {
		if it.fromCustomer() {
			waiting = append(waiting, it.Message)
		}
	}
	end := session.State.Lines
	lines, err := rt.router.store.Lines(ctx, session.ID, sessions.Span{From: max(from, end-int64(limit), 0), To: end})
	for i := range lines {
		lines[i].Problem = "" // it is for operators, and may quote a provider
	}
	return slices.DeleteFunc(lines, func(l conversation.Line) bool { return l.Role == conversation.Note }), waiting, err
}

// File implements channels.Gateway. A session also keeps files that are not the customer's to see,
// and an ID is no secret: it is a hash of the content.
func (rt *route) File(ctx context.Context, of conversation.Address, id string) ([]byte, error) {
	const farthest = 1000 // lines from the end
	lines, _, err := rt.Transcript(ctx, of, 0, farthest)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(lines, func(l conversation.Line) bool {
		return slices.ContainsFunc(l.Files, func(f conversation.File) bool { return f.ID == id })
	}) {
		return nil, fs.ErrNotExist
	}
	of.Channel = rt.Name
	data, err := rt.router.store.Blob(ctx, sessions.IDOf(of), id)
	if errors.Is(err, sessions.ErrNotFound) {
		err = fs.ErrNotExist
	}
	return data, err
}

// Relay implements channels.Gateway.
func (rt *route) Relay(ctx context.Context, note []byte) {
	rt.router.announce(ctx, notice{Kind: relayed, Channel: rt.Name, Note: note})
}

// Package agents is the one loop in which a team of agents answers a customer.
//
// A Run (run.go) is one turn, with one budget and one journal. In it a team works on a Stage (stage.go), where its
// strategy asks members. Each time that a member is asked is a visit (loop.go): model calls and tool calls until it answers.
package agents

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"switchboard/texts"
)

// Agent is a member of a team: a specialist, or a whole team that stands in for one.
type Agent struct {
	ID, Name string
	Purpose  string // what its teammates are told of it
	Role     string // optional; its part in a discussion

	// Examples are messages that it should answer. They only prime the guessing of handoffs.
	Examples []string

	Team *Team // if set, none of the rest is

	Instructions string
	Model        Model
	Fallback     Model // optional; asked when Model fails
	Vision       bool
	Briefed      bool      // it sees a teammate's brief, and never the customer's words
	MaxTokens    int64     // per turn; 0 for no limit of its own
	Knowledge    Knowledge // optional; if it is a Toolbox too, its tools are offered
	Tools        []Toolbox
	Approval     Pin
}

// Strategy is how a team's members work together on one request.
type Strategy func(context.Context, *Stage) (Reply, error)

// Team is agents that share a conversation. It does not change once NewTeam has returned it.
type Team struct {
	ID, Name string
	Purpose  string
	// Revision changes with whatever decides the paths of a run's steps. A journal resumes only on its own.
	Revision     string
	Members      []*Agent
	Default      string   // the ID of the lead, which answers first
	Strategy     Strategy // nil for handoffs
	Edges        []Edge   // nil lets everyone hand off to everyone
	Instructions string   // shared by the members
	Location     *time.Location
	Texts        texts.Catalogue
	Transcriber  Transcriber // optional
	Predictor    Predictor   // optional; with one, a likely handoff's call starts early

	IdleReset time.Duration // the silence after which the default agent takes over; 0 for never
	Service   Service

	Limits      Limits
	Parallel    int  // members at work at once; 0 for all
	Helpers     bool // an agent may give a task to a copy of itself
	Interaction Interaction
	Approval    Pin
	ApproveFrom Risk

	seats map[string]*seat
	date  *atomic.Pointer[date]
}

// Limits bound a team's work.
type Limits struct {
	MaxHops       int // per turn, like the next five
	MaxTasks      int // delegations and helpers
	MaxIterations int // model calls, retries included
	MaxTokens     int64
	MaxSpend      float64 // 0 for none
	Timeout       time.Duration

	TurnsPerMinute  int // per session
	DailyTokens     int64
	DailySpend      float64 // 0 for none
	WindowChars     int     // of history in a prompt
	ToolResultChars int     // of one result in a prompt
}

// seat is an agent as a member of one team, with the parts of its prompt that never change.
type seat struct {
	*Agent
	identity    string // the start of its system message
	transfers   []link
	delegations []link
}

// NewTeam prepares a team whose members are distinct, and include the default agent and both ends of each edge.
func NewTeam(t Team) *Team {
	t.seats, t.date = make(map[string]*seat, len(t.Members)), new(atomic.Pointer[date])
	for _, a := range t.Members {
		t.seats[a.ID] = &seat{Agent: a, identity: t.identity(a)}
	}
	t.link()
	return &t
}

// Lead is the default agent.
func (t *Team) Lead() *Agent { return t.seats[t.Default].Agent }

// spokesman is the first agent that may read the customer's words, looking at the lead first, or nil.
func (t *Team) spokesman() *seat {
	for _, member := range slices.Concat([]*Agent{t.Lead()}, t.Members) {
		if member.Team == nil && !member.Briefed {
			return t.seats[member.ID]
		} else if member.Team != nil {
			if s := member.Team.spokesman(); s != nil {
				return s
			}
		}
	}
	return nil
}

// agent is the agent that speaks for a member: itself, or the lead of the team that it is.
func (s *seat) agent() *seat {
	for s.Team != nil {
		s = s.Team.seats[s.Team.Default]
	}
	return s
}

// Handling is who answers a session that last had a turn at lastTurn: the remembered member, unless it has left the
// team or the session has been idle too long. Within a member that is a team, it goes on after a slash.
func (t *Team) Handling(remembered string, lastTurn time.Time) string {
	if member := t.Member(remembered); member == nil || member.Briefed || t.IdleReset > 0 && time.Since(lastTurn) >= t.IdleReset {
		return t.Default
	}
	return remembered
}

// Member is the member that an ID or a value of Handling starts with, or nil.
func (t *Team) Member(handling string) *Agent {
	id, _, _ := strings.Cut(handling, "/")
	if s := t.seats[id]; s != nil {
		return s.Agent
	}
	return nil
}

// find looks for an agent in this team and the teams in it.
func (t *Team) find(id string) (*Team, *seat) {
	if s := t.seats[id]; s != nil {
		return t, s
	}
	for _, member := range t.Members {
		if member.Team != nil {
			if team, s := member.Team.find(id); s != nil {
				return team, s
			}
		}
	}
	return nil, nil
}

// NameOf is the name of the agent with an ID, or the ID if it has left the team.
func (t *Team) NameOf(id string) string {
	if _, s := t.find(id); s != nil {
		return s.Name
	}
	return id
}

// Sees reports whether any member can see photos.
func (t *Team) Sees() bool {
	for _, member := range t.Members {
		if member.Vision || member.Team != nil && member.Team.Sees() {
			return true
		}
	}
	return false
}

// Day is the team's date at a moment.
func (t *Team) Day(at time.Time) string { return t.dateAt(at).day }

// date is how a team spells the date during one minute. Each turn asks several times.
type date struct {
	minute        int64
	day, sentence string
}

func (t *Team) dateAt(at time.Time) *date {
	minute := at.Unix() / 60
	if known := t.date.Load(); known != nil && known.minute == minute {
		return known
	}
	at = at.In(t.Location)
	d := &date{minute, at.Format(time.DateOnly), "\nToday is " + at.Format("Monday, 2 January 2006") + " (" + t.Location.String() + ")."}
	t.date.Store(d)
	return d
}

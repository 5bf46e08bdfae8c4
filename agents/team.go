// Package agents is the one loop in which a team of agents answers a customer.
package agents

import (
	"time"

	"switchboard/texts"
)

// Agent is a specialist.
type Agent struct {
	ID, Name     string
	Purpose      string // what its teammates are told of it
	Instructions string
	Model        Model
	Fallback     Model     // optional; asked when Model fails
	Knowledge    Knowledge // optional
}

// Team is agents that share a conversation. It does not change once NewTeam has returned it.
type Team struct {
	ID, Name     string
	Members      []*Agent
	Default      string // the ID of the member that answers first
	Instructions string // shared by the members
	Location     *time.Location
	IdleReset    time.Duration // the silence after which the default agent takes over; 0 for never
	Limits       Limits
	Texts        texts.Catalogue

	seats map[string]*seat
}

// Limits bound a team's work.
type Limits struct {
	MaxHops       int // per turn, like the next three
	MaxIterations int // model calls, retries included
	MaxTokens     int64
	Timeout       time.Duration

	TurnsPerMinute  int // per session
	DailyTokens     int64
	WindowChars     int // of history in a prompt
	ToolResultChars int // of one result in a prompt
}

// seat is an agent as a member of one team, with the parts of its prompt that never change.
type seat struct {
	*Agent
	brief, briefAlone string // the system message up to the date, with and without transfer tools
	transfers         []Tool
	targets           map[string]*seat // by tool name
}

// NewTeam prepares a team whose members are distinct and include the default agent.
func NewTeam(t Team) *Team {
	t.seats = make(map[string]*seat, len(t.Members))
	for _, a := range t.Members {
		t.seats[a.ID] = &seat{Agent: a, brief: t.brief(a, true), briefAlone: t.brief(a, false), targets: map[string]*seat{}}
	}
	for i, tool := range transferTools(t.Members) {
		target := t.seats[t.Members[i].ID]
		for _, s := range t.seats {
			if s != target {
				s.transfers, s.targets[tool.Name] = append(s.transfers, tool), target
			}
		}
	}
	return &t
}

// Handler is the agent that answers a session which last had a turn at lastTurn: the remembered one,
// unless it has left the team or the session has been idle too long.
func (t *Team) Handler(remembered string, lastTurn time.Time) *Agent {
	s, member := t.seats[remembered]
	if !member || t.IdleReset > 0 && time.Since(lastTurn) >= t.IdleReset {
		s = t.seats[t.Default]
	}
	return s.Agent
}

// NameOf is the name of the agent with an ID, or the ID if it has left the team.
func (t *Team) NameOf(id string) string {
	if s, member := t.seats[id]; member {
		return s.Name
	}
	return id
}

// Day is the team's date at a moment.
func (t *Team) Day(at time.Time) string { return at.In(t.Location).Format(time.DateOnly) }

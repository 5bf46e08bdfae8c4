package router

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"switchboard/agents"
	"switchboard/sessions"
)

// staleTally is how long an idle gateway goes without asking what the others have spent.
const staleTally = 30 * time.Second

// meter counts each team's tokens per day. Turns add to it in memory, and it is shared through the store once a tick.
type meter struct {
	store  sessions.Store
	writer string

	mu    sync.Mutex
	teams map[*agents.Team]*tally
}

type tally struct {
	day         string
	own, others int64
	shared      int64 // own, as the store has it
	synced      time.Time
}

func newMeter(store sessions.Store, routes []Route) *meter {
	m := &meter{store: store, writer: rand.Text(), teams: map[*agents.Team]*tally{}}
	for _, route := range routes {
		m.teams[route.Team] = &tally{}
	}
	return m
}

// today runs f on a team's current tally.
func (m *meter) today(team *agents.Team, f func(*tally)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.teams[team]
	if day := team.Day(time.Now()); t.day != day {
		*t = tally{day: day}
	}
	f(t)
}

func (m *meter) add(team *agents.Team, tokens int64) {
	m.today(team, func(t *tally) { t.own += tokens })
}

func (m *meter) exhausted(team *agents.Team) (is bool) {
	m.today(team, func(t *tally) { is = t.own+t.others >= team.Limits.DailyTokens })
	return is
}

// sync exchanges counts with the store. One that fails is made up for by the next.
func (m *meter) sync(ctx context.Context) {
	for team := range m.teams {
		var before tally
		m.today(team, func(t *tally) { before = *t })
		if before.own == before.shared && time.Since(before.synced) < staleTally {
			continue
		}
		sum, err := m.store.Tally(ctx, "tokens:"+team.ID+":"+before.day, m.writer, before.own)
		m.today(team, func(t *tally) {
			if err == nil && t.day == before.day {
				t.others, t.shared, t.synced = sum-before.own, before.own, time.Now()
			}
		})
	}
}

package router

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/sessions"
)

const (
	tallyKind = "tally" // each is named DAY/TEAM/PROJECT/PROCESS
	// staleTally is how long an idle gateway goes without asking what the others have spent.
	staleTally = 30 * time.Second
	tallyDays  = 92
)

// meter keeps each team's tally of the day. Turns add to it in memory, and it is shared through the store once a tick.
type meter struct {
	store  sessions.Store
	writer string

	mu       sync.Mutex
	ledgers  map[[3]string]*ledger // by day, team and project
	failures map[string]int        // of runs in a row, by team
}

type ledger struct {
	load       sync.Once
	exchanging sync.Mutex // or an older count could be stored over a newer one
	own        Tally
	others     conversation.Usage
	dirty      bool
	synced     time.Time
	used       time.Time
	reached    bool // a limit
}

func newMeter(store sessions.Store, writer string) *meter {
	return &meter{store: store, writer: writer, ledgers: map[[3]string]*ledger{}, failures: map[string]int{}}
}

// today is a team's current ledger. The caller holds the lock.
func (m *meter) today(team *agents.Team) *ledger {
	now := time.Now()
	key := [3]string{team.Day(now), team.ID, team.Service.Project}
	l := m.ledgers[key]
	if l == nil {
		l = &ledger{own: Tally{Day: key[0], Team: key[1], Project: key[2]}}
		m.ledgers[key] = l
	}
	l.used = now
	return l
}

func (m *meter) add(team *agents.Team, change func(*Tally)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.today(team)
	change(&l.own)
	l.dirty = true
}

// exhausted says which daily limit a team has reached, if any, and whether that is news.
func (m *meter) exhausted(ctx context.Context, team *agents.Team) (why string, news bool) {
	m.mu.Lock()
	l := m.today(team)
	m.mu.Unlock()
	l.load.Do(func() { m.exchange(ctx, l) })

	m.mu.Lock()
	defer m.mu.Unlock()
	switch spent, limits := agents.Sum(l.own.Usage, l.others), team.Limits; {
	case agents.Tokens(spent) >= limits.DailyTokens:
		why = fmt.Sprintf("the team reached daily_tokens, %d", limits.DailyTokens)
	case limits.DailySpend > 0 && spent.Cost >= limits.DailySpend:
		why = fmt.Sprintf("the team reached daily_spend, %g", limits.DailySpend)
	}
	news, l.reached = why != "" && !l.reached, why != ""
	return why, news
}

// failing counts a run, and returns how many in a row have failed.
func (m *meter) failing(team *agents.Team, failed bool) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !failed {
		delete(m.failures, team.ID)
		return 0
	}
	m.failures[team.ID]++
	return m.failures[team.ID]
}

// sync exchanges counts with the store. One that fails is made up for by the next.
func (m *meter) sync(ctx context.Context) {
	m.mu.Lock()
	maps.DeleteFunc(m.ledgers, func(_ [3]string, l *ledger) bool { return !l.dirty && time.Since(l.used) > 48*time.Hour })
	due := slices.DeleteFunc(slices.Collect(maps.Values(m.ledgers)), func(l *ledger) bool { return !l.dirty && time.Since(l.synced) < staleTally })
	m.mu.Unlock()
	for _, l := range due {
		m.exchange(ctx, l)
	}
}

func (m *meter) exchange(ctx context.Context, l *ledger) {
	l.exchanging.Lock()
	defer l.exchanging.Unlock()
	m.mu.Lock()
	prefix, dirty := l.own.Day+"/"+l.own.Team+"/"+url.PathEscape(l.own.Project)+"/", l.dirty
	body, err := json.Marshal(l.own)
	l.dirty = false
	m.mu.Unlock()

	if dirty && err == nil {
		err = m.store.Write(ctx, sessions.Document{Kind: tallyKind, Name: prefix + m.writer, Body: body})
	}
	var others []Tally
	if err == nil {
		others, err = m.read(ctx, sessions.Query{Prefix: prefix}, m.writer)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if l.dirty = l.dirty || dirty && err != nil; err == nil {
		if l.synced = time.Now(); len(others) > 0 {
			l.others = others[0].Usage
		}
	}
}

// read sums the stored tallies of each day, team and project, less one writer's.
func (m *meter) read(ctx context.Context, query sessions.Query, except string) (sums []Tally, _ error) {
	query.Kind = tallyKind
	documents, err := m.store.Read(ctx, query)
	for _, d := range documents {
		var t Tally
		if strings.HasSuffix(d.Name, "/"+except) || json.Unmarshal(d.Body, &t) != nil {
			continue
		}
		if last := len(sums) - 1; last >= 0 && sums[last].Day == t.Day && sums[last].Team == t.Team && sums[last].Project == t.Project {
			sums[last].Add(t)
		} else {
			sums = append(sums, t)
		}
	}
	return sums, err
}

func (m *meter) prune(ctx context.Context) error {
	oldest := time.Now().AddDate(0, 0, -tallyDays).Format(time.DateOnly)
	old, err := m.store.Read(ctx, sessions.Query{Kind: tallyKind, After: oldest, Reverse: true, Limit: 1000})
	if err != nil || len(old) == 0 {
		return err
	}
	for i := range old {
		old[i].Body, old[i].Version = nil, 0
	}
	return m.store.Write(ctx, old...)
}

// Tallies lists what each team did on each day since a date, by day, team and project. They are kept for three months.
func (r *Router) Tallies(ctx context.Context, since time.Time) ([]Tally, error) {
	r.meter.sync(ctx)
	return r.meter.read(ctx, sessions.Query{After: since.Format(time.DateOnly)}, "")
}

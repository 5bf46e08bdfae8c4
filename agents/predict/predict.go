// Package predict foresees a team's handoffs with a small classifier, which learns from the model's own decisions.
//
//	memory := predict.New()
//	team.Predictor = memory.Predictor(&team)       // again after each edit
//	group.Go(func() { memory.Run(ctx, store, log) }) // optional; ctx ends after the last turn
package predict

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"time"

	"switchboard/agents"
)

const (
	shareEvery   = 5 * time.Minute
	shareTimeout = 5 * time.Second
	shareTries   = 3 // for gateways that stop together
)

// Store keeps what each team has learnt, for all the gateways.
type Store interface {
	// Load gives version 0 if nothing is stored under the name.
	Load(ctx context.Context, name string) (body []byte, version int64, err error)
	// Save fails unless the version is one more than the stored one.
	Save(ctx context.Context, name string, body []byte, version int64) error
}

// Memory holds what is learnt of each team, so that it outlives the team's edits.
type Memory struct {
	woken chan struct{} // a team has had its first turn

	mu    sync.Mutex
	teams map[string]*experience // by project and ID
}

// New returns an empty memory.
func New() *Memory { return &Memory{woken: make(chan struct{}, 1), teams: map[string]*experience{}} }

// Predictor returns the predictor for a team whose members and edges are set, or nil if it is to have none.
// It changes nothing, and takes up room for weights only once it is asked.
func (m *Memory) Predictor(team *agents.Team) agents.Predictor {
	if !team.Service.Predict || len(team.Members) < 2 {
		return nil
	}
	name := team.Service.Project + "/" + team.ID
	return newPredictor(team, sync.OnceValue(func() *experience { return m.experience(name) }))
}

func (m *Memory) experience(name string) *experience {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.teams[name] == nil {
		m.teams[name] = &experience{learnt: newLearnt()}
		if len(m.woken) == 0 {
			m.woken <- struct{}{}
		}
	}
	return m.teams[name]
}

// Run loads each team's experience at its first turn, and shares it through the store now and then, and once more when ctx ends.
func (m *Memory) Run(ctx context.Context, store Store, log *slog.Logger) {
	tick := time.NewTicker(shareEvery)
	defer tick.Stop()
	loaded := map[string]bool{}
	for last := false; !last; {
		saving := true
		select {
		case <-m.woken:
			saving = false
		case <-tick.C:
		case <-ctx.Done():
			last = true
		}
		m.mu.Lock()
		teams := maps.Clone(m.teams)
		m.mu.Unlock()
		if !saving {
			maps.DeleteFunc(teams, func(name string, _ *experience) bool { return loaded[name] })
		}
		bounded, cancel := context.WithTimeout(context.WithoutCancel(ctx), shareTimeout)
		var failures error
		for name, e := range teams {
			err := e.load(bounded, store, name)
			if loaded[name] = err == nil; err == nil && saving {
				err = e.save(bounded, store, name)
			}
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
			}
		}
		if cancel(); failures != nil {
			log.Warn("cannot share what was learnt of handoffs", "error", failures)
		}
	}
}

// load takes in the stored copy, if it is new. One that is damaged is ignored, and replaced by the next save.
func (e *experience) load(ctx context.Context, store Store, name string) error {
	body, version, err := store.Load(ctx, name)
	if err != nil || version == e.version {
		return err
	}
	e.version = version
	if stored, ok := decode(body); ok {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.absorb(stored)
	}
	return nil
}

func (e *experience) save(ctx context.Context, store Store, name string) error {
	for try := 1; ; try++ {
		e.mu.RLock()
		unsaved, copied := e.unsaved, e.clone()
		e.mu.RUnlock()
		if unsaved == 0 {
			return nil
		}
		err := store.Save(ctx, name, copied.encode(), e.version+1)
		if err == nil {
			e.version++
			e.mu.Lock()
			e.unsaved -= unsaved
			e.mu.Unlock()
			return nil
		}
		if try == shareTries || e.load(ctx, store, name) != nil {
			return err
		}
	}
}

// Package teams builds running teams from their checked configuration (Build), and keeps agents and teams
// as versioned documents that can be edited while gateways run (Catalog).
package teams

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"switchboard/agents"
	"switchboard/configs"
)

// Parts makes what an agent runs on. The command picks the implementations, and closes them.
// It is called one call at a time, and again whenever an edit needs something new.
type Parts interface {
	Model(agent configs.Agent, ref configs.ModelRef) (agents.Model, error)
	Transcriber(ref configs.ModelRef) (agents.Transcriber, error)
	// Knowledge joins entries of the file's knowledge section. It is asked once for each set of names.
	Knowledge(ctx context.Context, names []string) (agents.Knowledge, error)
	// Toolbox makes an entry of the file's tools section. It is asked once for each.
	Toolbox(name string) (agents.Toolbox, error)
}

// Predicting is Parts whose teams can start a likely handoff's call early.
type Predicting interface {
	// Predictor is asked each time that a team is built, even for an edit that is then refused. It may return nil.
	Predictor(team *agents.Team) agents.Predictor
}

// Build returns the configuration's teams by ID, and each agent as a team of one under its own.
func Build(ctx context.Context, config *configs.Config, parts Parts) (map[string]*agents.Team, error) {
	return newStock(parts).buildAll(ctx, config)
}

// stock is what has been made of one set of parts, so that an edit rebuilds only what it touches.
type stock struct {
	Parts
	toolboxes map[string]agents.Toolbox
	knowledge map[string]agents.Knowledge
	made      made // by the build that is running
}

// made holds agents and teams by a digest of all that went into them.
type made struct {
	agents map[string]*agents.Agent
	teams  map[string]*agents.Team
}

func newStock(parts Parts) *stock {
	return &stock{Parts: parts, toolboxes: map[string]agents.Toolbox{}, knowledge: map[string]agents.Knowledge{}}
}

func (s *stock) buildAll(ctx context.Context, config *configs.Config) (map[string]*agents.Team, error) {
	b := newBuilder(s, config, nil, nil)
	built := b.build(ctx)
	var failures []error
	for _, id := range slices.Sorted(maps.Keys(b.causes)) {
		failures = append(failures, fmt.Errorf("%s %s: %w", noun(b.kindOf(id)), id, b.causes[id]))
	}
	if len(failures) > 0 {
		return nil, errors.Join(failures...)
	}
	s.made = b.made
	return built, nil
}

func (s *stock) toolbox(name string) (agents.Toolbox, error) {
	return once(s.toolboxes, name, func() (agents.Toolbox, error) { return s.Toolbox(name) })
}

func (s *stock) library(ctx context.Context, names []string) (agents.Knowledge, error) {
	return once(s.knowledge, strings.Join(names, "/"), func() (agents.Knowledge, error) { return s.Knowledge(ctx, names) })
}

// once makes the value for a key unless it is there. A failure is not kept.
func once[T any](kept map[string]T, key string, create func() (T, error)) (T, error) {
	if value, ok := kept[key]; ok {
		return value, nil
	}
	value, err := create()
	if err == nil {
		kept[key] = value
	}
	return value, err
}

func noun(kind configs.Kind) string { return strings.TrimSuffix(string(kind), "s") }

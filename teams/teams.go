// Package teams builds running teams from their checked configuration.
package teams

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"switchboard/agents"
	"switchboard/configs"
	"switchboard/texts"
)

// Parts makes what an agent runs on. The command picks the implementations.
type Parts interface {
	Model(agent configs.Agent, ref configs.ModelRef) (agents.Model, error)
	Knowledge(ctx context.Context, paths []string) (agents.Knowledge, error)
}

// Build returns the configuration's teams by ID. An agent that is in several teams is built once.
func Build(ctx context.Context, config *configs.Config, parts Parts) (map[string]*agents.Team, error) {
	members := map[string]*agents.Agent{}
	for _, id := range slices.Sorted(maps.Keys(config.Agents)) {
		var err error
		if members[id], err = buildAgent(ctx, config, id, parts); err != nil {
			return nil, fmt.Errorf("agent %s: %w", id, err)
		}
	}
	built := map[string]*agents.Team{}
	for id, spec := range config.Teams {
		location, err := time.LoadLocation(spec.Timezone)
		if err != nil {
			return nil, fmt.Errorf("team %s: %w", id, err)
		}
		team := agents.Team{
			ID: id, Name: spec.Name, Default: spec.DefaultAgent, Instructions: spec.Instructions,
			Location: location, IdleReset: spec.IdleReset, Limits: agents.Limits(spec.Limits),
			Texts: texts.Catalogue{Language: spec.Language, Overrides: spec.Messages},
		}
		for _, member := range spec.Members {
			team.Members = append(team.Members, members[member])
		}
		built[id] = agents.NewTeam(team)
	}
	return built, nil
}

func buildAgent(ctx context.Context, config *configs.Config, id string, parts Parts) (_ *agents.Agent, err error) {
	spec := config.Agents[id]
	agent := &agents.Agent{ID: id, Name: spec.Name, Purpose: spec.Purpose, Instructions: spec.Instructions}
	if agent.Model, err = parts.Model(spec, spec.Model); err != nil {
		return nil, err
	}
	if spec.FallbackModel != "" {
		if agent.Fallback, err = parts.Model(spec, spec.FallbackModel); err != nil {
			return nil, err
		}
	}
	var paths []string
	for _, name := range spec.Knowledge {
		paths = append(paths, config.Knowledge[name].Paths...)
	}
	if len(paths) > 0 {
		agent.Knowledge, err = parts.Knowledge(ctx, paths)
	}
	return agent, err
}

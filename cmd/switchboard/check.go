package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/configs"
)

type checkCommand struct {
	configFlag
	Live bool `help:"Also try each token, Redis, and each agent's models (one short call each)."`
}

func (c checkCommand) Run(ctx context.Context, std stdio) (err error) {
	config, err := load(c.configFlag, configs.Load)
	if err != nil {
		return err
	}
	p, err := assemble(ctx, config, newLog(configs.Log{Level: "warn"}, std.err))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()

	fmt.Fprintf(std.out, "%s is valid.\n", c.Config)
	for _, id := range slices.Sorted(maps.Keys(config.Teams)) {
		team := config.Teams[id]
		fmt.Fprintf(std.out, "  team %s: %s; %s answers first\n", id, strings.Join(team.Members, ", "), team.DefaultAgent)
	}
	for _, name := range slices.Sorted(maps.Keys(config.Channels)) {
		fmt.Fprintf(std.out, "  channel %s: %s, for %s\n", name, config.Channels[name].Type, config.Channels[name].Team)
	}
	if !c.Live {
		return nil
	}
	return runTrials(ctx, std, p.trials())
}

// trial tries one outside service, and says what it found.
type trial func(context.Context) (string, error)

// trials names what there is to try.
func (p *parts) trials() map[string]trial {
	all := map[string]trial{}
	for _, team := range p.teams {
		for _, agent := range team.Members {
			for _, model := range []agents.Model{agent.Model, agent.Fallback} {
				if model != nil {
					all["agent "+agent.ID+" on "+model.Name()] = func(ctx context.Context) (string, error) {
						return "it answers", team.Probe(ctx, agent, model)
					}
				}
			}
		}
	}
	for name := range p.config.Channels {
		if checker, ok := p.channel(name).(channels.Checker); ok {
			all["channel "+name] = checker.Check
		}
	}
	if p.config.Redis != "" {
		all["redis"] = func(ctx context.Context) (string, error) {
			store, err := openStore(ctx, p.config.Host, p.log)
			if err != nil {
				return "", err
			}
			return "it is fit to keep messages", store.Close()
		}
	}
	return all
}

func runTrials(ctx context.Context, std stdio, trials map[string]trial) error {
	names := slices.Sorted(maps.Keys(trials))
	found, failures := make([]string, len(names)), make([]error, len(names))
	var all sync.WaitGroup
	for i, name := range names {
		all.Go(func() { found[i], failures[i] = trials[name](ctx) })
	}
	all.Wait()

	failed := 0
	for i, name := range names {
		if failures[i] == nil {
			fmt.Fprintf(std.out, "ok      %s: %s\n", name, found[i])
			continue
		}
		failed++
		fmt.Fprintf(std.out, "FAILED  %s: %v\n", name, failures[i])
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d live checks failed", failed, len(names))
	}
	return nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"switchboard/agents"
	"switchboard/agents/tools/mcptool"
	"switchboard/channels"
	"switchboard/configs"
	"switchboard/router"
)

type checkCommand struct {
	configFlag
	Live bool `help:"Also try each token, Redis, MCP server, and each agent's models (one short call each)."`
}

func (c checkCommand) Run(ctx context.Context, std stdio) (err error) {
	config, err := load(c.configFlag, configs.Load)
	if err != nil {
		return err
	}
	p, built, err := buildTeams(ctx, config, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	if err := p.unreadable(); err != nil {
		return fmt.Errorf("%s is valid, but agents would not know these files:\n%w", c.Config, err)
	}
	routes, err := (&platforms{config: config, log: p.log, teams: built}).routes()
	if err != nil {
		return err
	}

	fmt.Fprintf(std.out, "%s is valid.\n", c.Config)
	for _, id := range slices.Sorted(maps.Keys(config.Teams)) {
		team := config.Teams[id]
		fmt.Fprintf(std.out, "  team %s (%s): %s; %s leads\n", id, team.Strategy, strings.Join(team.Members, ", "), team.DefaultAgent)
	}
	for _, name := range slices.Sorted(maps.Keys(config.Channels)) {
		channel := config.Channels[name]
		fmt.Fprintf(std.out, "  channel %s: %s, for %s%s\n", name, channel.Type, channel.Team, reach(config, channel))
	}
	for _, warning := range sampleWarnings(config) {
		fmt.Fprintf(std.out, "  %s\n", warning)
	}
	if !c.Live {
		return nil
	}
	return runTrials(ctx, std, p.trials(built, routes))
}

// reach says how much of a coordinator's team a channel's customers get.
func reach(config *configs.Config, channel configs.Channel) string {
	switch {
	case !coordinates(config, channel.Team):
		return ""
	case channel.LeadOnly:
		return "; its customers get a coordinator's lead alone, unless lead_only is false"
	}
	return "; lead_only is false, so any stranger can set the whole team to work"
}

func coordinates(config *configs.Config, id string) bool {
	team := config.Teams[id]
	return team.Strategy == "coordinator" || slices.ContainsFunc(team.Members, func(member string) bool { return member != id && coordinates(config, member) })
}

// trial tries one outside service, and says what it found.
type trial func(context.Context) (string, error)

// trials names what there is to try.
func (p *parts) trials(built fixedTeams, routes []router.Route) map[string]trial {
	all := map[string]trial{}
	for id := range p.config.Teams {
		team := built[id]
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
	for _, route := range routes {
		if checker, ok := route.Channel.(channels.Checker); ok {
			all["channel "+route.Name] = checker.Check
		}
	}
	for name, box := range p.toolboxes {
		if server, ok := box.(*mcptool.Server); ok {
			all["tool "+name] = func(ctx context.Context) (string, error) { return "it has the chosen tools", server.Check(ctx) }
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

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"switchboard/agents"
	"switchboard/configs"
	"switchboard/teams"
)

const defaultConfig = "switchboard.yaml"

// configFlag is the flag of each command that reads a configuration.
type configFlag struct {
	Config string `short:"c" default:"switchboard.yaml" placeholder:"FILE" help:"The configuration file (default: ${default})."`
}

func (f configFlag) missing() bool {
	_, err := os.Stat(f.Config)
	return errors.Is(err, fs.ErrNotExist)
}

// load reads the file with one of the loaders of package configs.
func load[T any](f configFlag, loader func(string, configs.Env) (T, error)) (none T, _ error) {
	if f.missing() {
		return none, fmt.Errorf("there is no %s: `switchboard init` writes one, and --config names another", f.Config)
	}
	env, err := configs.Environment(f.Config)
	if err != nil {
		return none, err
	}
	return loader(f.Config, env)
}

// fixedTeams is teams as the file has them, without any edits. It implements router.Teams.
type fixedTeams map[string]*agents.Team

func (f fixedTeams) Team(id string) *agents.Team { return f[id] }

// fileTeams builds the file's teams with no store, and needs no channel's credentials. Close the parts.
func (f configFlag) fileTeams(ctx context.Context, log *slog.Logger) (*parts, fixedTeams, error) {
	config, err := load(f, func(path string, env configs.Env) (*configs.Config, error) { return configs.LoadOnly(path, env) })
	if err != nil {
		return nil, nil, err
	}
	return buildTeams(ctx, config, log)
}

func buildTeams(ctx context.Context, config *configs.Config, log *slog.Logger) (*parts, fixedTeams, error) {
	p, err := openParts(ctx, config, newClient(), log)
	if err != nil {
		return nil, nil, err
	}
	built, err := teams.Build(ctx, config, p)
	if err != nil {
		return nil, nil, errors.Join(err, p.Close())
	}
	return p, built, nil
}

package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"

	"switchboard/configs"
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

func newLog(settings configs.Log, to io.Writer) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(settings.Level)) // the loader has checked it
	options := &slog.HandlerOptions{Level: level}
	if settings.Format == "json" {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}

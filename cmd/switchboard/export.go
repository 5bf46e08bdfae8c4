package main

import (
	"context"
	"errors"

	"switchboard/configs"
	"switchboard/teams"
)

type exportCommand struct{ configFlag }

func (c exportCommand) Run(ctx context.Context, std stdio) error {
	config, err := load(c.configFlag, configs.Load)
	if err != nil {
		return err
	}
	store, err := openReader(ctx, config.Host, warnings(std))
	if err != nil {
		return err
	}
	file, err := teams.ExportFile(ctx, store, config)
	if err == nil {
		_, err = std.out.Write(file)
	}
	return errors.Join(err, store.Close())
}

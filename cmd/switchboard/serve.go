package main

import (
	"context"
	"maps"
	"slices"

	"switchboard/configs"
)

type serveCommand struct{ configFlag }

func (c serveCommand) Run(ctx context.Context, std stdio) error {
	read := func() (*configs.Config, error) { return load(c.configFlag, configs.Load) }
	config, err := read()
	if err != nil {
		return err
	}
	lines := &gatherer{to: std.err}
	defer lines.flush()
	log := newLog(config.Log, lines)
	return serve(ctx, config, read, log, func(g *gateway) {
		for _, name := range slices.Sorted(maps.Keys(g.chats)) {
			log.Info("web chat", "channel", name, "url", g.chats[name])
		}
		if len(config.Channels) == 0 {
			log.Info("the file has no channels, so only the API and schedules reach the teams")
		}
		if config.AdminToken == "" {
			log.Info("SWITCHBOARD_ADMIN_TOKEN is not set, so the gateway keeps a token of its own: `switchboard token` prints it")
		}
		if notice := g.file.parts().notice(); notice != "" {
			log.Warn(notice)
		}
		for _, warning := range sampleWarnings(config) {
			log.Warn(warning)
		}
		log.Info("ready", "console", g.url+"/console", "version", version())
	})
}

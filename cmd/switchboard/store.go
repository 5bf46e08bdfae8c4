package main

import (
	"context"
	"crypto/rand"
	"io"
	"log/slog"

	"switchboard/configs"
	"switchboard/sessions"
	"switchboard/sessions/redis"
	"switchboard/sessions/sqlite"
	"switchboard/teams"
)

func openStore(ctx context.Context, host configs.Host, log *slog.Logger) (sessions.Store, error) {
	if host.Redis != "" {
		return redis.Open(ctx, host.Redis, log)
	}
	return sqlite.Open(ctx, host.DataDir)
}

func openToRestore(ctx context.Context, host configs.Host, log *slog.Logger) (sessions.Store, error) {
	if host.Redis != "" {
		return redis.OpenToRestore(ctx, host.Redis, log)
	}
	return sqlite.Open(ctx, host.DataDir)
}

// reader is what a command can have of a store while a gateway uses it.
type reader interface {
	sessions.Exporter
	teams.Reader
	io.Closer
}

func openReader(ctx context.Context, host configs.Host, log *slog.Logger) (reader, error) {
	if host.Redis != "" {
		return redis.Open(ctx, host.Redis, log)
	}
	return sqlite.OpenReader(host.DataDir)
}

// givenOrKept is a configured token, or else a random one that the store keeps for all gateways.
func givenOrKept[T ~string](ctx context.Context, store sessions.Store, setting string, given T) (T, error) {
	if given != "" {
		return given, nil
	}
	kept, err := store.Remember(ctx, setting, rand.Text())
	return T(kept), err
}

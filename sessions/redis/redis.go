// Package redis is the store that gateways can share.
package redis

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"switchboard/secrets"
	"switchboard/sessions"
	"switchboard/sessions/internal/batch"
)

// go-redis would print, outside our log, failures that it also returns.
func init() { logging.Disable() }

// Store is a sessions.Store on a Redis server.
type Store struct {
	client *goredis.Client
	calls  *batch.Queue[*call]

	self    string // starts each notice from this gateway
	notices string // the channel that they go through
	poll    time.Duration
}

// Open connects to the server at a redis:// or rediss:// URL, and checks that it is fit to keep messages.
func Open(ctx context.Context, address secrets.Secret, log *slog.Logger) (*Store, error) {
	plain, every, _ := strings.Cut(string(address), "?poll=")
	poll, _ := time.ParseDuration(every)
	options, err := goredis.ParseURL(plain)
	if _, malformed := errors.AsType[*url.Error](err); malformed {
		return nil, errors.New("redis is not a URL such as redis://:password@host:6379/0") // err would quote the password
	} else if err != nil {
		return nil, err
	}
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	s := &Store{client: goredis.NewClient(options), self: rand.Text(), notices: prefix + "notices:" + strconv.Itoa(options.DB), poll: poll}
	s.calls = batch.New(s.flush)
	if err := s.check(ctx, log); err != nil {
		return nil, errors.Join(fmt.Errorf("opening Redis at %s: %w", options.Addr, err), s.Close())
	}
	return s, nil
}

func (s *Store) check(ctx context.Context, log *slog.Logger) error {
	// INFO, because managed services block CONFIG.
	info := s.client.InfoMap(ctx)
	if err := info.Err(); err != nil {
		return err
	}
	version := info.Item("Server", "redis_version")
	if major, err := strconv.Atoi(strings.Split(version, ".")[0]); err == nil && major < 7 {
		return fmt.Errorf("it is version %s, and 7.0 or later is needed", version)
	}
	if policy := info.Item("Memory", "maxmemory_policy"); policy != "" && policy != "noeviction" {
		return fmt.Errorf("its maxmemory-policy is %s, so it may drop conversations: set it to noeviction", policy)
	}
	if info.Item("Persistence", "aof_enabled") != "1" {
		log.Warn("Redis has no append-only file, so it loses recent messages if it crashes: set appendonly yes")
	}
	stored, err := s.Remember(ctx, "format", strconv.Itoa(sessions.Format))
	if err != nil {
		return err
	}
	format, err := strconv.Atoi(stored)
	if err != nil {
		return fmt.Errorf("reading the format: %w", err)
	}
	return sessions.CheckFormat(format)
}

// Remember implements sessions.Store.
func (s *Store) Remember(ctx context.Context, name, value string) (string, error) {
	kept, err := s.Recall(ctx, name) // a full server refuses even a SET that would change nothing
	if kept == "" && err == nil {
		kept, err = s.client.SetArgs(ctx, settingKey(name), value, goredis.SetArgs{Mode: "NX", Get: true}).Result()
	}
	switch {
	case errors.Is(err, goredis.Nil):
		return value, nil
	case err != nil:
		return "", fmt.Errorf("remembering %s: %w", name, err)
	}
	return kept, nil
}

// Recall implements sessions.Store.
func (s *Store) Recall(ctx context.Context, name string) (string, error) {
	value, err := s.client.Get(ctx, settingKey(name)).Result()
	if errors.Is(err, goredis.Nil) {
		return "", nil
	}
	return value, err
}

// Hold implements sessions.Store.
func (s *Store) Hold(ctx context.Context, name, holder string, d time.Duration) (bool, error) {
	now := time.Now()
	held, err := holdScript.Run(ctx, s.client, []string{holdKey(name)}, holder, micros(now), micros(now.Add(d)), (d + time.Minute).Milliseconds()).Bool()
	if err != nil {
		return false, fmt.Errorf("holding %s: %w", name, err)
	}
	return held && d > 0, nil
}

// Ping implements sessions.Store.
func (s *Store) Ping(ctx context.Context) error { return s.client.Ping(ctx).Err() }

// Close implements sessions.Store.
func (s *Store) Close() error { return s.client.Close() }

// Package redis is the store that gateways can share.
package redis

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"switchboard/secrets"
	"switchboard/sessions"
	"switchboard/sessions/internal/batch"
)

// go-redis would print, outside our log, failures that it also returns.
func init() { logging.Disable() }

// Store is a sessions.Store on Redis.
type Store struct {
	client goredis.UniversalClient
	calls  *batch.Queue[*call]

	self    string // starts each notice from this gateway
	notices string // the channel that they go through
	poll    time.Duration
}

// Open connects to the server, Sentinels or Cluster at a redis:// or rediss:// URL, and checks that it is fit to keep messages.
func Open(ctx context.Context, address secrets.Secret, log *slog.Logger) (*Store, error) {
	s, err := OpenToRestore(ctx, address, log)
	if err != nil {
		return nil, err
	}
	unfinished, err := s.client.Exists(ctx, restoringKey).Result()
	if unfinished > 0 {
		err = errors.New("a restore into it is under way or was cut short: let it finish, or run it again")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening Redis: %w", err), s.Close())
	}
	return s, nil
}

// OpenToRestore is Open, but also opens what an unfinished Import left, so that another can replace it.
func OpenToRestore(ctx context.Context, address secrets.Secret, log *slog.Logger) (*Store, error) {
	options, poll, err := parseAddress(address)
	if err != nil {
		return nil, fmt.Errorf("reading the redis setting: %w", err)
	}
	// Notices reach every database of a server.
	s := &Store{client: connect(ctx, options), self: rand.Text(), notices: prefix + "notices:" + strconv.Itoa(options.DB), poll: poll}
	s.calls = batch.New(s.flush)
	err = s.eachPrimary(ctx, func(ctx context.Context, server *goredis.Client) error { return checkServer(ctx, server, log) })
	if err == nil {
		err = s.checkFormat(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening Redis at %s: %w", options.Addrs[0], err), s.Close())
	}
	return s, nil
}

const formatSetting = "format"

func (s *Store) checkFormat(ctx context.Context) error {
	stored, err := s.Remember(ctx, formatSetting, strconv.Itoa(sessions.Format))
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
func (s *Store) Ping(ctx context.Context) error {
	return s.eachPrimary(ctx, func(ctx context.Context, server *goredis.Client) error { return server.Ping(ctx).Err() })
}

// Close implements sessions.Store.
func (s *Store) Close() error { return s.client.Close() }

package redis

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// connect picks the kind of client. A lone address is asked whether it is part of a Cluster.
func connect(ctx context.Context, options *goredis.UniversalOptions) goredis.UniversalClient {
	if options.MasterName != "" {
		return goredis.NewFailoverClient(options.Failover())
	}
	if len(options.Addrs) == 1 {
		client := goredis.NewClient(options.Simple())
		if client.InfoMap(ctx, "cluster").Item("Cluster", "cluster_enabled") != "1" {
			return client // checkServer reports a failure
		}
		_ = client.Close()
	}
	cluster := options.Cluster()
	cluster.ClusterStateReloadInterval = 2 * time.Second // a primary that hangs redirects nobody to its successor
	return goredis.NewClusterClient(cluster)
}

// eachPrimary visits the servers that take writes, one at a time.
func (s *Store) eachPrimary(ctx context.Context, visit func(context.Context, *goredis.Client) error) error {
	cluster, ok := s.client.(*goredis.ClusterClient)
	if !ok {
		return visit(ctx, s.client.(*goredis.Client))
	}
	var turn sync.Mutex
	return cluster.ForEachMaster(ctx, func(ctx context.Context, server *goredis.Client) error {
		turn.Lock()
		defer turn.Unlock()
		if err := visit(ctx, server); err != nil {
			return fmt.Errorf("node %s: %w", server.Options().Addr, err)
		}
		return nil
	})
}

// eachKey visits the keys that match a pattern, a page at a time. A key may come twice.
func (s *Store) eachKey(ctx context.Context, pattern string, visit func(keys []string) error) error {
	return s.eachPrimary(ctx, func(ctx context.Context, server *goredis.Client) error {
		for cursor := uint64(0); ; {
			keys, next, err := server.Scan(ctx, cursor, pattern, 1000).Result()
			if len(keys) > 0 {
				err = visit(keys)
			}
			if cursor = next; err != nil || cursor == 0 {
				return err
			}
		}
	})
}

// checkServer reads INFO, because managed services block CONFIG.
func checkServer(ctx context.Context, server *goredis.Client, log *slog.Logger) error {
	info := server.InfoMap(ctx)
	if err := info.Err(); err != nil {
		return err
	}
	version, policy := info.Item("Server", "redis_version"), info.Item("Memory", "maxmemory_policy")
	major, err := strconv.Atoi(strings.Split(version, ".")[0])
	switch {
	case err == nil && major < 7:
		return fmt.Errorf("it is version %s, and 7.0 or later is needed", version)
	case info.Item("Server", "redis_mode") == "sentinel":
		return errors.New("it is a Sentinel: add ?master_name= and the name under which it watches the primary")
	case info.Item("Replication", "role") == "slave":
		return errors.New("it is a replica: name the primary, or the Sentinels that watch it")
	case info.Item("Persistence", "loading") == "1": // until it has, it denies having an append-only file
		return errors.New("it is still loading its data: try again in a moment")
	case policy == "":
		log.Warn("Redis does not tell its maxmemory-policy, and may drop conversations unless that is noeviction")
	case policy != "noeviction":
		return fmt.Errorf("its maxmemory-policy is %s, so it may drop conversations: set it to noeviction", policy)
	}
	if info.Item("Persistence", "aof_enabled") != "1" {
		log.Warn("Redis has no append-only file, so it loses recent messages if it crashes: set appendonly yes")
	}
	return nil
}

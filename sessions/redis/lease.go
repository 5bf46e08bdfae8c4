package redis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"switchboard/sessions"
)

// Claim implements sessions.Store. It looks first and takes afterwards, since a script must be told its keys.
func (s *Store) Claim(ctx context.Context, channels []string, limit int) (claimed []sessions.Work, failed error) {
	now := micros(time.Now())
	due, err := s.due(ctx, channels, now, limit)
	if err != nil || len(due) == 0 {
		return nil, err
	}
	calls := make([]*call, len(due))
	for i, d := range due {
		calls[i] = takeCall(d.id, d.channel, now)
	}
	if err := s.run(ctx, calls...); err != nil {
		return nil, err
	}
	for i, c := range calls {
		r, err := replyOf(c)
		if len(r) > 0 { // else another gateway was quicker
			var work sessions.Work
			if work, err = r.work(due[i].id); err == nil {
				claimed = append(claimed, work)
			}
		}
		failed = cmp.Or(failed, err)
	}
	if failed != nil {
		failed = fmt.Errorf("claiming sessions: %w", failed)
	}
	return claimed, failed
}

type dueSession struct {
	id      sessions.ID
	channel string
	at      float64
}

func (s *Store) due(ctx context.Context, channels []string, now string, limit int) (all []dueSession, _ error) {
	pipe := s.client.Pipeline()
	var queues []*goredis.ZSliceCmd
	for _, channel := range channels {
		for _, shard := range shards {
			queues = append(queues, pipe.ZRangeByScoreWithScores(ctx, shard.ready(channel), &goredis.ZRangeBy{Min: "-inf", Max: now, Count: int64(limit)}))
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("looking for due sessions: %w", err)
	}
	for i, queue := range queues {
		for _, entry := range queue.Val() {
			all = append(all, dueSession{id: memberOf(entry), channel: channels[i/len(shards)], at: entry.Score})
		}
	}
	slices.SortFunc(all, func(a, b dueSession) int { return cmp.Compare(a.at, b.at) })
	return all[:min(limit, len(all))], nil
}

func memberOf(entry goredis.Z) sessions.ID { return sessions.ID(entry.Member.(string)) }

func takeCall(id sessions.ID, channel, dueBy string) *call {
	return &call{
		script: takeScript,
		keys:   []string{sessionKey(id), shardOf(id).ready(channel)},
		args:   []any{string(id), leaseEnd(), dueBy},
	}
}

// Seize implements sessions.Store.
func (s *Store) Seize(ctx context.Context, id sessions.ID) (sessions.Work, error) {
	session, err := s.Get(ctx, id)
	if err != nil {
		return sessions.Work{}, err
	}
	r, err := s.ask(ctx, takeCall(id, session.Contact.Channel, ""), sessions.ErrNotFound)
	if err != nil {
		return sessions.Work{}, fmt.Errorf("seizing a session: %w", err)
	}
	return r.work(id)
}

// leaseCall is a call of a script whose arguments start with a session's ID and fence.
func leaseCall(script *goredis.Script, lease sessions.Lease, args ...any) *call {
	return &call{
		script: script,
		keys:   []string{sessionKey(lease.Session), shardOf(lease.Session).ready(lease.Channel)},
		args:   append([]any{string(lease.Session), lease.Fence}, args...),
	}
}

// Renew implements sessions.Store.
func (s *Store) Renew(ctx context.Context, leases []sessions.Lease) ([]bool, error) {
	calls := make([]*call, len(leases))
	for i, lease := range leases {
		calls[i] = leaseCall(renewScript, lease, leaseEnd())
	}
	err := s.run(ctx, calls...)
	held := make([]bool, len(leases))
	for i := 0; i < len(calls) && err == nil; i++ {
		held[i], err = calls[i].reply.Bool()
	}
	if err != nil {
		return nil, fmt.Errorf("renewing leases: %w", err)
	}
	return held, nil
}

package redis

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"switchboard/sessions"
)

// Import implements sessions.Store. Redis cannot roll back, so a key keeps gateways out until the import is whole or undone.
func (s *Store) Import(ctx context.Context, records iter.Seq2[sessions.Record, error]) error {
	if err := s.beginImport(ctx); err != nil {
		return err
	}
	failed := s.load(ctx, records)
	ctx = context.WithoutCancel(ctx)
	switch owner, err := s.client.Get(ctx, restoringKey).Result(); {
	case err != nil && !errors.Is(err, goredis.Nil):
		return errors.Join(failed, err)
	case owner != s.self:
		return errors.New("another restore into this Redis began meanwhile")
	case failed != nil:
		if err := s.wipe(ctx); err != nil {
			return errors.Join(failed, fmt.Errorf("undoing it: %w", err))
		}
	}
	return errors.Join(failed, s.client.Del(ctx, restoringKey).Err())
}

func (s *Store) beginImport(ctx context.Context) error {
	unfinished, err := s.client.Exists(ctx, restoringKey).Result()
	switch {
	case err != nil:
		return err
	case unfinished > 0:
		err = s.wipe(ctx)
	default:
		err = s.eachData(ctx, func([]string) error { return sessions.ErrNotEmpty })
	}
	if err != nil {
		return err
	}
	return s.client.Set(ctx, restoringKey, s.self, 0).Err()
}

// eachData visits the keys that an empty store does not have.
func (s *Store) eachData(ctx context.Context, visit func(keys []string) error) error {
	return s.eachKey(ctx, prefix+"*", func(keys []string) error {
		keys = slices.DeleteFunc(keys, func(key string) bool {
			return key == restoringKey || key == settingKey(formatSetting) || strings.HasPrefix(key, holdKey(""))
		})
		if len(keys) == 0 {
			return nil
		}
		return visit(keys)
	})
}

func (s *Store) wipe(ctx context.Context) error {
	return s.eachData(ctx, func(keys []string) error {
		pipe := s.client.Pipeline()
		for _, key := range keys {
			pipe.Del(ctx, key)
		}
		_, err := pipe.Exec(ctx)
		return err
	})
}

func (s *Store) load(ctx context.Context, records iter.Seq2[sessions.Record, error]) error {
	pipe := s.client.Pipeline()
	for r, err := range records {
		if err != nil {
			return err
		}
		queue(ctx, pipe, r)
		if pipe.Len() >= 256 || r.Blob != nil { // blobs are too large to gather
			if _, err := pipe.Exec(ctx); err != nil {
				return err
			}
		}
	}
	_, err := pipe.Exec(ctx)
	return err
}

func queue(ctx context.Context, pipe goredis.Pipeliner, r sessions.Record) {
	switch {
	case r.Mark != nil:
		if left := time.Until(time.UnixMicro(r.Mark.Expires)); left >= time.Millisecond {
			pipe.Set(ctx, shardOf(r.Mark.Mark).mark(r.Mark.Mark), "1", left)
		}
	case r.Name != nil:
		pipe.Set(ctx, settingKey(r.Name.Name), r.Name.Value, 0)
	case r.Document != nil:
		d := r.Document
		pipe.ZAdd(ctx, namesPrefix+d.Kind, goredis.Z{Member: d.Name})
		pipe.HSet(ctx, bodiesPrefix+d.Kind, "version:"+d.Name, d.Version, "body:"+d.Name, d.Body)
	case r.Blob != nil:
		pipe.HSet(ctx, sessionKey(r.Blob.Session), blobField(r.Blob.Name), r.Blob.Data)
	case r.Session != nil:
		queueSession(ctx, pipe, r.Session)
	}
}

func queueSession(ctx context.Context, pipe goredis.Pipeliner, s *sessions.StoredSession) {
	shard := shardOf(s.ID)
	place := func(key string, at int64) { pipe.ZAdd(ctx, key, goredis.Z{Score: float64(at), Member: string(s.ID)}) }
	fields := []any{
		"contact", s.Contact, "state", s.State, "last_message", s.LastMessage, "leased", s.Leased,
		"inbox_first", s.InboxFirst, "inbox_end", s.InboxFirst + int64(len(s.Inbox)),
	}
	for i, item := range s.Inbox {
		fields = append(fields, inboxField(s.InboxFirst+int64(i)), item)
	}
	for _, line := range s.Lines {
		if fields = appendLine(fields, line); line.Notes != "" {
			fields = append(fields, notesField(line.Seq), line.Notes)
		}
	}
	for label, at := range s.Places {
		fields = append(fields, listField(label), "")
		place(shard.list(label), at)
	}
	pipe.HSet(ctx, sessionKey(s.ID), fields...)
	if place(shard.list(""), s.LastMessage); s.Queued {
		place(shard.ready(s.Channel), s.Due)
	}
}

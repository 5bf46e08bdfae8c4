package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"switchboard/conversation"
	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

// Get implements sessions.Store.
func (s *Store) Get(ctx context.Context, id sessions.ID) (sessions.Session, error) {
	r, err := s.ask(ctx, &call{script: getScript, keys: []string{sessionKey(id)}}, sessions.ErrNotFound)
	if err != nil {
		return sessions.Session{}, fmt.Errorf("reading a session: %w", err)
	}
	return r.session(id)
}

// Lines implements sessions.Store.
func (s *Store) Lines(ctx context.Context, id sessions.ID, span sessions.Span) (lines []conversation.Line, _ error) {
	var fields []string
	for seq := span.From; seq < span.To; seq++ {
		if fields = append(fields, lineField(seq)); span.Details {
			fields = append(fields, runField(seq), notesField(seq))
		}
	}
	if len(fields) == 0 {
		return nil, nil
	}
	values, err := s.client.HMGet(ctx, sessionKey(id), fields...).Result()
	if err != nil {
		return nil, fmt.Errorf("reading a transcript: %w", err)
	}
	for r, seq := stringsOf(values), span.From; len(r) > 0; seq++ {
		stored := record.Line{Seq: seq, Line: []byte(r.text())}
		if span.Details {
			stored.Run, stored.Notes = []byte(r.text()), r.text()
		}
		if len(stored.Line) == 0 {
			continue
		}
		line, err := record.DecodeLine(stored)
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// Blob implements sessions.Store.
func (s *Store) Blob(ctx context.Context, id sessions.ID, name string) ([]byte, error) {
	data, err := s.client.HGet(ctx, sessionKey(id), blobField(name)).Bytes()
	if errors.Is(err, goredis.Nil) {
		return nil, sessions.ErrNotFound
	}
	return data, err
}

// List implements sessions.Store.
func (s *Store) List(ctx context.Context, label sessions.Label, after sessions.Cursor, limit int) (list []sessions.Session, _ error) {
	entries, err := s.recent(ctx, label, after, limit)
	if err != nil {
		return nil, fmt.Errorf("listing sessions: %w", err)
	}
	pipe := s.client.Pipeline()
	rows := make([]*goredis.SliceCmd, len(entries))
	for i, entry := range entries {
		rows[i] = pipe.HMGet(ctx, sessionKey(memberOf(entry)), "contact", "state", "last_message", "inbox_first", "inbox_end")
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("listing sessions: %w", err)
	}
	for i, row := range rows {
		r := stringsOf(row.Val())
		if r[0] == "" {
			continue // erased since
		}
		session, err := r.session(memberOf(entries[i]))
		if err != nil {
			return nil, err
		}
		session.Place = time.UnixMicro(int64(entries[i].Score))
		list = append(list, session)
	}
	return list, nil
}

// recent merges the shards' indexes. Each holds about a sixteenth of a page, so it first reads twice that and a few.
func (s *Store) recent(ctx context.Context, label sessions.Label, after sessions.Cursor, limit int) ([]goredis.Z, error) {
	entries, sure, err := s.merge(ctx, label, after, min(limit, 2*limit/len(shards)+4))
	if err == nil && sure < limit && sure < len(entries) {
		entries, _, err = s.merge(ctx, label, after, limit)
	}
	return entries[:min(limit, len(entries))], err
}

// merge reads up to count entries of each shard, and says how many of the first are sure to have none missing between them.
func (s *Store) merge(ctx context.Context, label sessions.Label, after sessions.Cursor, count int) (entries []goredis.Z, sure int, _ error) {
	spans := []*goredis.ZRangeBy{{Min: "-inf", Max: "+inf", Count: int64(count)}}
	if !after.Place.IsZero() {
		at := micros(after.Place)
		spans[0].Max = "(" + at
		spans = append(spans, &goredis.ZRangeBy{Min: at, Max: at}) // the cursor's ties
	}
	pipe := s.client.Pipeline()
	var pages []*goredis.ZSliceCmd
	for _, shard := range shards {
		for _, span := range spans {
			pages = append(pages, pipe.ZRevRangeByScoreWithScores(ctx, shard.list(label), span))
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, 0, err
	}
	horizon := math.Inf(-1) // the latest place at which a shard may have more
	for _, page := range pages {
		found := page.Val()
		if count > 0 && len(found) >= count {
			horizon = max(horizon, found[len(found)-1].Score)
		}
		for _, entry := range found {
			if int64(entry.Score) != after.Place.UnixMicro() || memberOf(entry) < after.ID {
				entries = append(entries, entry)
			}
		}
	}
	slices.SortFunc(entries, func(a, b goredis.Z) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(memberOf(b), memberOf(a)))
	})
	return entries, sort.Search(len(entries), func(i int) bool { return entries[i].Score <= horizon }), nil
}

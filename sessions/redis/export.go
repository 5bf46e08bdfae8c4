package redis

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

type emitter = func(sessions.Record) error

// Export implements sessions.Store.
func (s *Store) Export(ctx context.Context, emit emitter) error {
	for _, export := range []func(context.Context, emitter) error{s.exportMarks, s.exportNames, s.exportDocuments, s.exportSessions} {
		if err := export(ctx, emit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) exportMarks(ctx context.Context, emit emitter) error {
	return s.eachKey(ctx, prefix+"{??}:mark:*", func(keys []string) error {
		pipe := s.client.Pipeline()
		for _, key := range keys {
			pipe.PTTL(ctx, key)
		}
		replies, err := pipe.Exec(ctx)
		for i := 0; i < len(keys) && err == nil; i++ {
			if left := replies[i].(*goredis.DurationCmd).Val(); left > 0 {
				_, mark, _ := strings.Cut(keys[i], ":mark:")
				err = emit(sessions.Record{Mark: &sessions.StoredMark{Mark: sessions.Mark(mark), Expires: time.Now().Add(left).UnixMicro()}})
			}
		}
		return err
	})
}

func (s *Store) exportNames(ctx context.Context, emit emitter) error {
	return s.eachName(ctx, settingKey(""), func(name string) error {
		value, err := s.Recall(ctx, name)
		if err != nil || name == formatSetting {
			return err
		}
		return emit(sessions.Record{Name: &sessions.StoredName{Name: name, Value: value}})
	})
}

func (s *Store) exportDocuments(ctx context.Context, emit emitter) error {
	return s.eachName(ctx, namesPrefix, func(kind string) error { return record.ExportDocuments(ctx, s.Read, kind, emit) })
}

// eachName visits what follows the start in each key that has it.
func (s *Store) eachName(ctx context.Context, start string, visit func(name string) error) error {
	return s.eachKey(ctx, start+"*", func(keys []string) (err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			err = visit(keys[i][len(start):])
		}
		return err
	})
}

func (s *Store) exportSessions(ctx context.Context, emit emitter) error {
	for _, shard := range shards {
		seen := map[string]bool{} // a scan may repeat itself
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			entries, next, err := s.client.ZScan(ctx, shard.list(""), cursor, "", 1000).Result()
			for i := 0; i < len(entries) && err == nil; i += 2 { // a score follows each ID
				if id := entries[i]; !seen[id] {
					seen[id], err = true, s.exportSession(ctx, sessions.ID(id), emit)
				}
			}
			if cursor = next; err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) exportSession(ctx context.Context, id sessions.ID, emit emitter) error {
	stored, blobs, err := s.snapshot(ctx, id)
	if err == nil {
		err = record.ExportSession(ctx, s.Blob, stored, blobs, emit)
	}
	if errors.Is(err, sessions.ErrNotFound) {
		return nil // erased since
	}
	return err
}

// snapshot reads a session at one instant. A script must be told its keys, so it asks again if it finds a list that it did not name.
func (s *Store) snapshot(ctx context.Context, id sessions.ID) (_ *sessions.StoredSession, blobs []string, _ error) {
	session, err := s.Get(ctx, id)
	if err != nil && session.Contact.Channel == "" { // a state that cannot be decoded is exported as it is
		return nil, nil, err
	}
	c := &call{script: exportScript, keys: []string{sessionKey(id), shardOf(id).ready(session.Contact.Channel)}, args: []any{string(id)}}
	for named := map[sessions.Label]bool{}; ; {
		r, err := s.ask(ctx, c, sessions.ErrNotFound)
		if err != nil {
			return nil, nil, err
		}
		stored, blobs := r.snapshot()
		stored.ID, stored.Channel = id, session.Contact.Channel
		before := len(named)
		for label := range stored.Places {
			if !named[label] {
				named[label] = true
				c.addLists(id, label)
			}
		}
		if len(named) == before {
			return stored, blobs, nil
		}
	}
}

func (r *reply) snapshot() (_ *sessions.StoredSession, blobs []string) {
	due := r.text()
	stored := &sessions.StoredSession{Queued: due != "", Due: score(due), Places: map[sessions.Label]int64{}}
	fields := map[string]string{}
	for len(*r) > 0 {
		field := r.text()
		fields[field] = r.text()
	}
	stored.Contact, stored.State, stored.Leased = []byte(fields["contact"]), []byte(fields["state"]), fields["leased"] == "1"
	stored.LastMessage, stored.InboxFirst = score(fields["last_message"]), score(fields["inbox_first"])
	for seq := stored.InboxFirst; seq < score(fields["inbox_end"]); seq++ {
		stored.Inbox = append(stored.Inbox, []byte(fields[inboxField(seq)]))
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		switch kind, name, _ := strings.Cut(field, ":"); kind {
		case "blob":
			blobs = append(blobs, name)
		case "list":
			stored.Places[sessions.Label(name)] = score(fields[field])
		case "line":
			seq := score(name)
			line := sessions.StoredLine{Seq: seq, Line: []byte(fields[field]), Notes: fields[notesField(seq)]}
			if run, ok := fields[runField(seq)]; ok {
				line.Run = []byte(run)
			}
			stored.Lines = append(stored.Lines, line)
		}
	}
	slices.SortFunc(stored.Lines, func(a, b sessions.StoredLine) int { return cmp.Compare(a.Seq, b.Seq) })
	return stored, blobs
}

// score reads a whole number that Redis may have printed with an exponent.
func score(text string) int64 {
	n, _ := strconv.ParseFloat(text, 64)
	return int64(n)
}

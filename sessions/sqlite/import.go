package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"iter"

	"switchboard/sessions"
)

// Import implements sessions.Store, in one transaction.
func (s *Store) Import(ctx context.Context, records iter.Seq2[sessions.Record, error]) error {
	err := s.write(ctx, func() error {
		used, err := column[bool](s.writer.row(`SELECT EXISTS (SELECT 1 FROM sessions) OR EXISTS (SELECT 1 FROM marks)
			OR EXISTS (SELECT 1 FROM settings) OR EXISTS (SELECT 1 FROM documents)`))
		if err != nil || used {
			return cmp.Or(err, sessions.ErrNotEmpty)
		}
		for r, err := range records {
			if err = cmp.Or(err, ctx.Err()); err == nil {
				err = s.load(r)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	_ = s.scrub() // it only shrinks the log, and the import is stored either way
	return nil
}

func (s *Store) load(r sessions.Record) error {
	switch {
	case r.Mark != nil:
		return s.writer.exec("REPLACE INTO marks VALUES (?, ?)", string(r.Mark.Mark), r.Mark.Expires)
	case r.Name != nil:
		return s.writer.exec("REPLACE INTO settings VALUES (?, ?)", r.Name.Name, r.Name.Value)
	case r.Document != nil:
		return s.writer.exec("REPLACE INTO documents VALUES (?, ?, ?, ?)", r.Document.Kind, r.Document.Name, r.Document.Version, r.Document.Body)
	case r.Blob != nil:
		return s.writer.exec("REPLACE INTO blobs SELECT key, ?, ? FROM sessions WHERE id = ?", r.Blob.Name, r.Blob.Data, string(r.Blob.Session))
	case r.Session != nil:
		return s.loadSession(r.Session)
	}
	return nil
}

func (s *Store) loadSession(stored *sessions.StoredSession) error {
	key, err := column[int64](s.writer.row(`INSERT INTO sessions (id, channel, contact, state, last_message, inbox_first, inbox_end, due, leased)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING key`,
		string(stored.ID), stored.Channel, stored.Contact, stored.State, stored.LastMessage, stored.InboxFirst,
		stored.InboxFirst+int64(len(stored.Inbox)), sql.NullInt64{Int64: stored.Due, Valid: stored.Queued}, stored.Leased))
	insert := func(query string, args ...any) {
		if err == nil {
			err = s.writer.exec(query, args...)
		}
	}
	for i, item := range stored.Inbox {
		insert("INSERT INTO inbox VALUES (?, ?, coalesce(?, x''))", key, stored.InboxFirst+int64(i), item)
	}
	for _, l := range stored.Lines {
		insert("INSERT INTO lines VALUES (?, ?, ?, ?, ?)", key, l.Seq, l.Line, l.Run, l.Notes)
	}
	for label, at := range stored.Places {
		insert("INSERT INTO labels VALUES (?, ?, ?, ?)", key, string(label), at, string(stored.ID))
	}
	return err
}

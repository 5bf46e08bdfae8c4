package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

// Save implements sessions.Store.
func (s *Store) Save(ctx context.Context, c sessions.Change) (sessions.Saved, error) {
	state, lines := record.State(c.State), record.Lines(c.Lines)
	var saved sessions.Saved
	var lost bool
	err := s.write(ctx, func() (err error) {
		saved, err = s.save(c, state, lines)
		if lost = errors.Is(err, sessions.ErrLeaseLost); lost {
			return nil
		}
		return err
	})
	switch {
	case err != nil:
		return sessions.Saved{}, fmt.Errorf("saving a session: %w", err)
	case lost:
		return sessions.Saved{}, sessions.ErrLeaseLost
	}
	return saved, nil
}

func (s *Store) save(c sessions.Change, state []byte, lines []record.Line) (saved sessions.Saved, err error) {
	var key, changes, first, end int64
	var leased bool
	err = s.writer.row("SELECT key, changes, leased, inbox_first, inbox_end FROM sessions WHERE id = ? AND fence = ?",
		string(c.Lease.Session), c.Lease.Fence).Scan(&key, &changes, &leased, &first, &end)
	quiet := end == c.InboxEnd
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return saved, sessions.ErrLeaseLost
	case err != nil:
		return saved, err
	case c.Number <= changes:
		saved.Applied, saved.Released = true, !leased
	case !leased:
		return saved, sessions.ErrLeaseLost
	case quiet || !c.OnlyIfQuiet:
		saved.Applied, saved.Released = true, c.Release && quiet
		first = min(first+int64(c.Consume), end)
		due := sql.NullInt64{Int64: leaseEnd(time.Now()), Valid: true}
		if saved.Released {
			due = sql.NullInt64{Int64: c.Due.UnixMicro(), Valid: !c.Due.IsZero()}
		}
		err = s.writer.exec("UPDATE sessions SET state = ?, changes = ?, inbox_first = ?, leased = ?, due = ? WHERE key = ?",
			state, c.Number, first, !saved.Released, due, key)
		if err == nil {
			err = s.record(key, c.Consume > 0, first, lines)
		}
	}
	if err != nil || saved.Released {
		return saved, err
	}
	if !saved.Applied || c.Number <= changes {
		if _, err = s.renew(c.Lease); err != nil {
			return saved, err
		}
	}
	saved.Inbox = sessions.Inbox{First: first, End: end}
	saved.Inbox.Items, err = s.writer.items(key, first, end)
	return saved, err
}

// record moves a turn from the inbox to the transcript.
func (s *Store) record(key int64, consumed bool, inboxFirst int64, lines []record.Line) error {
	if consumed {
		if err := s.writer.exec("DELETE FROM inbox WHERE session = ? AND seq < ?", key, inboxFirst); err != nil {
			return err
		}
	}
	for _, l := range lines {
		err := s.writer.exec("INSERT INTO lines VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET line = ?3, run = coalesce(?4, run)", key, l.Seq, l.Line, l.Run)
		if err != nil {
			return err
		}
	}
	return nil
}

// Erase implements sessions.Store.
func (s *Store) Erase(ctx context.Context, id sessions.ID) error {
	err := s.writeSession(ctx, id, func(r row) error {
		for _, statement := range []string{"DELETE FROM inbox WHERE session = ?", "DELETE FROM lines WHERE session = ?", "DELETE FROM sessions WHERE key = ?"} {
			if err := s.writer.exec(statement, r.key); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		// The write-ahead log still holds the pages as they were.
		err = s.readers.exec("PRAGMA wal_checkpoint(TRUNCATE)")
	}
	if err != nil {
		return fmt.Errorf("erasing a session: %w", err)
	}
	return nil
}

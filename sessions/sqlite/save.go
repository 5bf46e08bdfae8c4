package sqlite

import (
	"cmp"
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
	var key, changes, first, end, place int64
	var leased bool
	err = s.writer.row("SELECT key, changes, leased, inbox_first, inbox_end, last_message FROM sessions WHERE id = ? AND fence = ?",
		string(c.Lease.Session), c.Lease.Fence).Scan(&key, &changes, &leased, &first, &end, &place)
	repeated, quiet := c.Number <= changes, end == c.InboxEnd
	switch {
	case errors.Is(err, sql.ErrNoRows), err == nil && !leased && !repeated:
		return saved, sessions.ErrLeaseLost
	case err != nil:
		return saved, err
	case repeated || c.OnlyIfQuiet && !quiet:
		saved.Applied, saved.Released = repeated, !leased
		_, err = s.renew(c.Lease)
	default:
		saved.Applied, saved.Released = true, c.Release && quiet
		first = min(first+int64(c.Consume), end)
		due := sql.NullInt64{Int64: leaseEnd(time.Now()), Valid: true}
		if saved.Released {
			due = sql.NullInt64{Int64: c.Due.UnixMicro(), Valid: !c.Due.IsZero()}
		}
		err = s.writer.exec("UPDATE sessions SET state = ?, changes = ?, inbox_first = ?, leased = ?, due = ? WHERE key = ?",
			state, c.Number, first, !saved.Released, due, key)
		if err == nil {
			err = s.apply(key, c, first, place, lines)
		}
	}
	if err == nil && !saved.Released {
		saved.Inbox = sessions.Inbox{First: first, End: end}
		saved.Inbox.Items, err = s.writer.items(key, first, end)
	}
	return saved, err
}

// apply writes the part of a change that is outside the session's own row.
func (s *Store) apply(key int64, c sessions.Change, inboxFirst, place int64, lines []record.Line) error {
	if c.Consume > 0 {
		if err := s.writer.exec("DELETE FROM inbox WHERE session = ? AND seq < ?", key, inboxFirst); err != nil {
			return err
		}
	}
	for _, l := range lines {
		err := s.writer.exec(`INSERT INTO lines (session, seq, line, run) VALUES (?1, ?2, ?3, ?4)
			ON CONFLICT DO UPDATE SET line = ?3, run = coalesce(?4, run)`, key, l.Seq, l.Line, l.Run)
		if err != nil {
			return err
		}
	}
	for _, label := range c.Leave {
		if err := s.writer.exec("DELETE FROM labels WHERE session = ? AND label = ?", key, string(label)); err != nil {
			return err
		}
	}
	for _, label := range c.Join {
		err := s.writer.exec(`INSERT INTO labels VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET listed_at = ?3 WHERE listed_at != ?3`,
			key, string(label), place, string(c.Lease.Session))
		if err != nil {
			return err
		}
	}
	return s.keepBlobs(key, c.Blobs)
}

func (s *Store) keepBlobs(key int64, blobs []sessions.Blob) error {
	for _, blob := range blobs {
		if err := s.writer.exec("REPLACE INTO blobs VALUES (?, ?, ?)", key, blob.Name, blob.Data); err != nil {
			return err
		}
	}
	return nil
}

// Annotate implements sessions.Store.
func (s *Store) Annotate(ctx context.Context, notes []sessions.Note) error {
	err := s.write(ctx, func() error {
		for _, note := range notes {
			err := s.writer.exec(`UPDATE lines SET notes = notes || ?1
				WHERE session = (SELECT key FROM sessions WHERE id = ?2) AND seq = ?3 AND NOT instr(char(10) || notes, char(10) || ?1)`,
				note.Text+"\n", string(note.Session), note.Line)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("annotating lines: %w", err)
	}
	return nil
}

// Erase implements sessions.Store.
func (s *Store) Erase(ctx context.Context, id sessions.ID) error {
	err := s.writeSession(ctx, id, func(r row) error {
		for _, table := range []string{"inbox", "lines", "blobs", "labels"} {
			if err := s.writer.exec("DELETE FROM "+table+" WHERE session = ?", r.key); err != nil {
				return err
			}
		}
		return s.writer.exec("DELETE FROM sessions WHERE key = ?", r.key)
	})
	if err == nil || errors.Is(err, sessions.ErrNotFound) { // an earlier call may have failed halfway
		err = cmp.Or(s.scrub(), err)
	}
	if err != nil {
		return fmt.Errorf("erasing a session: %w", err)
	}
	return nil
}

package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"switchboard/conversation"
	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

// Get implements sessions.Store.
func (s *Store) Get(ctx context.Context, id sessions.ID) (sessions.Session, error) {
	// The writer's transaction keeps the row and its inbox from two sides of a commit.
	var found row
	var items [][]byte
	err := s.writeSession(ctx, id, func(r row) (err error) {
		found = r
		items, err = s.writer.items(r.key, r.InboxFirst, r.InboxEnd)
		return err
	})
	if err != nil {
		return sessions.Session{}, fmt.Errorf("reading a session: %w", err)
	}
	return found.Decode(items)
}

// Lines implements sessions.Store.
func (s *Store) Lines(_ context.Context, id sessions.ID, span sessions.Span) ([]conversation.Line, error) {
	read := func(from scanner) (conversation.Line, error) {
		l, err := scanLine(from)
		if err != nil {
			return conversation.Line{}, err
		}
		return record.DecodeLine(l)
	}
	lines, err := collect(s.readers, read, `SELECT seq, line, iif(?1, run, NULL), iif(?1, notes, '') FROM lines
		WHERE session = (SELECT key FROM sessions WHERE id = ?2) AND seq >= ?3 AND seq < ?4 ORDER BY seq`,
		span.Details, string(id), span.From, span.To)
	if err != nil {
		return nil, fmt.Errorf("reading a transcript: %w", err)
	}
	return lines, nil
}

// Blob implements sessions.Store.
func (s *Reader) Blob(_ context.Context, id sessions.ID, name string) ([]byte, error) {
	data, err := column[[]byte](s.readers.row("SELECT data FROM blobs WHERE session = (SELECT key FROM sessions WHERE id = ?) AND name = ?", string(id), name))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, sessions.ErrNotFound
	}
	return data, err
}

// List implements sessions.Store.
func (s *Store) List(_ context.Context, label sessions.Label, after sessions.Cursor, limit int) ([]sessions.Session, error) {
	before := after.Place.UnixMicro()
	if after.Place.IsZero() {
		before = math.MaxInt64
	}
	read := func(from scanner) (sessions.Session, error) {
		var place int64
		r, err := scanRow(from, &place)
		if err != nil {
			return sessions.Session{}, err
		}
		session, err := r.Decode(nil)
		session.Place = time.UnixMicro(place)
		return session, err
	}
	query := "SELECT " + rowColumns + `, last_message FROM sessions
		WHERE ?1 = '' AND (last_message, id) < (?2, ?3) ORDER BY last_message DESC, id DESC LIMIT ?4`
	if label != "" {
		query = "SELECT " + rowColumns + `, listed_at FROM labels JOIN sessions ON key = session
			WHERE label = ?1 AND (listed_at, listed_id) < (?2, ?3) ORDER BY listed_at DESC, listed_id DESC LIMIT ?4`
	}
	list, err := collect(s.readers, read, query, string(label), before, string(after.ID), limit)
	if err != nil {
		return nil, fmt.Errorf("listing sessions: %w", err)
	}
	return list, nil
}

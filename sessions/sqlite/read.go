package sqlite

import (
	"context"
	"fmt"
	"math"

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
		var l record.Line
		if err := from.Scan(&l.Seq, &l.Line, &l.Run); err != nil {
			return conversation.Line{}, err
		}
		return l.Decode()
	}
	lines, err := collect(s.readers, read, `SELECT seq, line, iif(?, run, NULL) FROM lines
		WHERE session = (SELECT key FROM sessions WHERE id = ?) AND seq >= ? AND seq < ? ORDER BY seq`,
		span.Runs, string(id), span.From, span.To)
	if err != nil {
		return nil, fmt.Errorf("reading a transcript: %w", err)
	}
	return lines, nil
}

// List implements sessions.Store.
func (s *Store) List(_ context.Context, after sessions.Cursor, limit int) ([]sessions.Session, error) {
	before := after.LastMessage.UnixMicro()
	if after.ID == "" {
		before = math.MaxInt64
	}
	read := func(from scanner) (sessions.Session, error) {
		r, err := scanRow(from)
		if err != nil {
			return sessions.Session{}, err
		}
		return r.Decode(nil)
	}
	list, err := collect(s.readers, read, "SELECT "+rowColumns+` FROM sessions
		WHERE (last_message, id) < (?, ?) ORDER BY last_message DESC, id DESC LIMIT ?`, before, string(after.ID), limit)
	if err != nil {
		return nil, fmt.Errorf("listing sessions: %w", err)
	}
	return list, nil
}

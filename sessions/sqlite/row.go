package sqlite

import (
	"database/sql"
	"errors"

	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

// row is a row of the sessions table.
type row struct {
	record.Session
	key    int64
	leased bool
}

const rowColumns = "key, leased, id, contact, state, inbox_first, inbox_end, last_message"

// scanRow reads rowColumns, and then any further columns.
func scanRow(from scanner, further ...any) (r row, err error) {
	err = from.Scan(append([]any{&r.key, &r.leased, (*string)(&r.ID), &r.Contact, &r.State, &r.InboxFirst, &r.InboxEnd, &r.LastMessage}, further...)...)
	if errors.Is(err, sql.ErrNoRows) {
		err = sessions.ErrNotFound
	}
	return r, err
}

func (d *database) session(id sessions.ID) (row, error) {
	return scanRow(d.row("SELECT "+rowColumns+" FROM sessions WHERE id = ?", string(id)))
}

// items reads the first page of a session's inbox.
func (d *database) items(key, first, end int64) ([][]byte, error) {
	if first == end {
		return nil, nil
	}
	return collect(d, column[[]byte], "SELECT item FROM inbox WHERE session = ? AND seq >= ? AND seq < ? ORDER BY seq",
		key, first, min(end, first+sessions.InboxPage))
}

func scanLine(from scanner) (l record.Line, err error) {
	err = from.Scan(&l.Seq, &l.Line, &l.Run, &l.Notes)
	return l, err
}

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

const (
	timelessColumns = "key, leased, id, contact, state, flag, inbox_first, inbox_end"
	rowColumns      = timelessColumns + ", last_message"
)

func scanRow(from scanner) (r row, err error) {
	err = from.Scan(&r.key, &r.leased, (*string)(&r.ID), &r.Contact, &r.State, &r.Flag, &r.InboxFirst, &r.InboxEnd, &r.LastMessage)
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

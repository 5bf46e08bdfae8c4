package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

// Reader is the part of a store that only reads, and so can be opened beside a running gateway.
type Reader struct{ readers *database }

// OpenReader opens the store in dir with no lock. The error is fs.ErrNotExist if there is none.
func OpenReader(dir string) (*Reader, error) {
	path := filepath.Join(dir, fileName)
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	db, err := connect(path, 1, "query_only(ON)")
	if err != nil {
		return nil, err
	}
	format, err := column[int](db.row("PRAGMA user_version"))
	if err == nil {
		err = sessions.CheckFormat(format)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the store in %s: %w", dir, err), db.Close())
	}
	return &Reader{readers: db}, nil
}

// Close ends the reading.
func (s *Reader) Close() error { return s.readers.Close() }

// Export implements sessions.Exporter. It reads in short stretches, since an open read would hold up an erasure.
func (s *Reader) Export(ctx context.Context, emit func(sessions.Record) error) error {
	now := time.Now().UnixMicro()
	err := eachRow(ctx, s.readers, "SELECT mark, expires FROM marks WHERE mark > ? ORDER BY mark", func(mark string, expires int64) error {
		if expires < now {
			return nil
		}
		return emit(sessions.Record{Mark: &sessions.StoredMark{Mark: sessions.Mark(mark), Expires: expires}})
	})
	if err != nil {
		return err
	}
	err = eachRow(ctx, s.readers, "SELECT name, value FROM settings WHERE name > ? ORDER BY name", func(name, value string) error {
		return emit(sessions.Record{Name: &sessions.StoredName{Name: name, Value: value}})
	})
	if err != nil {
		return err
	}
	kinds, err := collect(s.readers, column[string], "SELECT DISTINCT kind FROM documents")
	for i := 0; i < len(kinds) && err == nil; i++ {
		err = record.ExportDocuments(ctx, s.Read, kinds[i], emit)
	}
	if err != nil {
		return err
	}
	return eachRow(ctx, s.readers, "SELECT id, 0 FROM sessions WHERE id > ? ORDER BY id", func(id string, _ int) error {
		stored, blobs, err := s.snapshot(ctx, sessions.ID(id))
		if err == nil {
			err = record.ExportSession(ctx, s.Blob, stored, blobs, emit)
		}
		if errors.Is(err, sessions.ErrNotFound) {
			return nil // erased since
		}
		return err
	})
}

type pair[V any] struct {
	key   string
	value V
}

func scanPair[V any](from scanner) (p pair[V], err error) {
	err = from.Scan(&p.key, &p.value)
	return p, err
}

// eachRow pages through a query for the keys after a given one, and their values.
func eachRow[V any](ctx context.Context, d *database, query string, visit func(key string, value V) error) error {
	for after := ""; ctx.Err() == nil; {
		page, err := collect(d, scanPair[V], query+" LIMIT 1000", after)
		for i := 0; i < len(page) && err == nil; i++ {
			after, err = page[i].key, visit(page[i].key, page[i].value)
		}
		if err != nil || len(page) == 0 {
			return err
		}
	}
	return ctx.Err()
}

// snapshot reads a session at one instant.
func (s *Reader) snapshot(ctx context.Context, id sessions.ID) (_ *sessions.StoredSession, blobs []string, _ error) {
	tx, err := s.readers.BeginTx(ctx, nil)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = tx.Rollback() }() // it wrote nothing
	var channel string
	var due sql.NullInt64
	r, err := scanRow(tx.QueryRowContext(ctx, "SELECT "+rowColumns+", channel, due FROM sessions WHERE id = ?", string(id)), &channel, &due)
	if err != nil {
		return nil, nil, err
	}
	stored := &sessions.StoredSession{
		ID: id, Channel: channel, Contact: r.Contact, State: r.State, LastMessage: r.LastMessage,
		Queued: due.Valid, Due: due.Int64, Leased: r.leased, InboxFirst: r.InboxFirst, Places: map[sessions.Label]int64{},
	}
	var failed [4]error
	var places []pair[int64]
	stored.Inbox, failed[0] = collect(transaction{tx}, column[[]byte], "SELECT item FROM inbox WHERE session = ? ORDER BY seq", r.key)
	stored.Lines, failed[1] = collect(transaction{tx}, scanLine, "SELECT seq, line, run, notes FROM lines WHERE session = ? ORDER BY seq", r.key)
	places, failed[2] = collect(transaction{tx}, scanPair[int64], "SELECT label, listed_at FROM labels WHERE session = ?", r.key)
	blobs, failed[3] = collect(transaction{tx}, column[string], "SELECT name FROM blobs WHERE session = ? ORDER BY name", r.key)
	for _, place := range places {
		stored.Places[sessions.Label(place.key)] = place.value
	}
	return stored, blobs, errors.Join(failed[:]...)
}

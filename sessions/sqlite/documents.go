package sqlite

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

// Write implements sessions.Store.
func (s *Store) Write(ctx context.Context, documents ...sessions.Document) error {
	var conflict, deletes bool
	err := s.write(ctx, func() (err error) {
		for _, d := range documents {
			if conflict, err = s.conflicts(d); conflict || err != nil {
				return err
			}
		}
		for _, d := range documents {
			deletes = deletes || d.Body == nil
			if err := s.put(d); err != nil {
				return err
			}
		}
		return nil
	})
	switch {
	case err == nil && conflict:
		return sessions.ErrConflict
	case err == nil && deletes:
		err = s.scrub()
	}
	if err != nil {
		return fmt.Errorf("writing documents: %w", err)
	}
	return nil
}

func (s *Store) conflicts(d sessions.Document) (bool, error) {
	if d.Version == 0 {
		return false, nil
	}
	stored, err := scanDocument(s.writer.row(selectDocuments+"WHERE kind = ? AND name = ?", d.Kind, d.Name))
	if errors.Is(err, sql.ErrNoRows) {
		return d.Version != 1 && d.Body != nil, nil
	}
	repeated := d.Version == stored.Version && d.Body != nil && bytes.Equal(d.Body, stored.Body)
	return d.Version != stored.Version+1 && !repeated, err
}

func (s *Store) put(d sessions.Document) error {
	if d.Body == nil {
		return s.writer.exec("DELETE FROM documents WHERE kind = ? AND name = ?", d.Kind, d.Name)
	}
	return s.writer.exec(`INSERT INTO documents VALUES (?1, ?2, max(?3, 1), ?4)
		ON CONFLICT DO UPDATE SET version = iif(?3, ?3, version + 1), body = ?4`, d.Kind, d.Name, d.Version, d.Body)
}

const selectDocuments = "SELECT kind, name, version, body FROM documents "

func scanDocument(from scanner) (d sessions.Document, err error) {
	if err = from.Scan(&d.Kind, &d.Name, &d.Version, &d.Body); d.Body == nil {
		d.Body = []byte{}
	}
	return d, err
}

// Read implements sessions.Store.
func (s *Reader) Read(_ context.Context, q sessions.Query) ([]sessions.Document, error) {
	query := selectDocuments + "WHERE kind = ? AND name >= ? AND name < ? ORDER BY name"
	if q.Reverse {
		query += " DESC"
	}
	from, to := record.Names(q)
	documents, err := collect(s.readers, scanDocument, query+" LIMIT ?", q.Kind, from, to, cmp.Or(q.Limit, -1))
	if err != nil {
		return nil, fmt.Errorf("reading documents: %w", err)
	}
	return documents, nil
}

package sqlite

import (
	"database/sql"
	"errors"
	"sync"
)

// database prepares each statement once. Its calls take no context: each is a short walk down an index,
// and the driver would start a goroutine per call to watch one.
type database struct {
	*sql.DB
	statements sync.Map // SQL text to *sql.Stmt
}

func (d *database) prepared(query string) (*sql.Stmt, error) {
	if found, ok := d.statements.Load(query); ok {
		return found.(*sql.Stmt), nil
	}
	statement, err := d.Prepare(query)
	if err == nil {
		d.statements.Store(query, statement)
	}
	return statement, err
}

func (d *database) exec(query string, args ...any) error {
	_, err := d.count(query, args...)
	return err
}

// count runs a statement and says how many rows it changed.
func (d *database) count(query string, args ...any) (int64, error) {
	statement, err := d.prepared(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

type scanner interface{ Scan(columns ...any) error }

type failedScan struct{ err error }

func (f failedScan) Scan(...any) error { return f.err }

func (d *database) row(query string, args ...any) scanner {
	statement, err := d.prepared(query)
	if err != nil {
		return failedScan{err}
	}
	return statement.QueryRow(args...)
}

type preparer interface {
	prepared(query string) (*sql.Stmt, error)
}

// transaction is a reader's view of one instant. Its statements end with it.
type transaction struct{ *sql.Tx }

func (t transaction) prepared(query string) (*sql.Stmt, error) { return t.Prepare(query) }

// collect runs a query and reads each of its rows.
func collect[T any](d preparer, read func(scanner) (T, error), query string, args ...any) (all []T, err error) {
	statement, err := d.prepared(query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		value, err := read(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

func column[T any](from scanner) (value T, err error) {
	err = from.Scan(&value)
	return value, err
}

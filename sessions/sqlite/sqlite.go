// Package sqlite is the embedded store: one file, for one gateway.
package sqlite

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver

	"switchboard/sessions"
	"switchboard/sessions/internal/batch"
)

//go:embed schema.sql
var schema string

const fileName = "switchboard.db"

// Store is a sessions.Store in a folder.
type Store struct {
	Reader
	lock    *flock.Flock
	writer  *database
	writes  *batch.Queue[func() error]
	scrubs  *batch.Queue[struct{}]
	writing chan struct{} // a lock on the writer, and on changed and fence
	changed changes
	fence   int64 // the last one handed out; it can start again at 0, since no lease outlives the process

	mu    sync.Mutex
	holds map[string]hold
}

// Open creates or opens the store in dir, and locks it against other gateways.
func Open(ctx context.Context, dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("creating data_dir: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "switchboard.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking data_dir: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("another gateway is using %s: stop it or choose another data_dir; only Redis takes several at once", dir)
	}
	s := &Store{lock: lock, writing: make(chan struct{}, 1), holds: map[string]hold{}}
	s.writes, s.scrubs = batch.New(s.commit), batch.New(s.scrubNow)
	if err := s.open(ctx, filepath.Join(dir, fileName)); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the store in %s: %w", dir, err), s.Close())
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, path string) error {
	// SQLite would make the file readable by all, and gives its journals the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err = file.Close(); err != nil {
		return err
	}
	if s.writer, err = connect(path, 1, "journal_mode(WAL)", "synchronous(FULL)", "secure_delete(ON)", "temp_store(MEMORY)"); err != nil {
		return err
	}
	if s.readers, err = connect(path, 4, "query_only(ON)"); err != nil {
		return err
	}
	err = s.transact(func() error {
		var format int
		if err := s.writer.QueryRowContext(ctx, "PRAGMA user_version").Scan(&format); err != nil {
			return err
		}
		if format == 0 {
			_, err := s.writer.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", schema, sessions.Format))
			return err
		}
		if err := sessions.CheckFormat(format); err != nil {
			return err
		}
		// We hold the lock, so whoever held these leases is dead.
		return s.writer.exec("UPDATE sessions SET due = 0, fence = 0 WHERE due IS NOT NULL AND leased")
	})
	if err != nil {
		return err
	}
	pages, err := column[uint32](s.writer.row("PRAGMA page_count"))
	if err != nil {
		return err
	}
	return s.changed.follow(path, pages)
}

// write runs op in a transaction that it shares with other callers, and returns once that is on disk.
// An error from op fails them all, so op reports outcomes such as a lost lease by other means.
func (s *Store) write(ctx context.Context, op func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.writes.Do(op)
}

func (s *Store) commit(ops []func() error) error {
	return s.alone(func() error { return s.transact(ops...) })
}

// alone has the writer to itself, for one transaction at most.
func (s *Store) alone(use func() error) error {
	s.writing <- struct{}{}
	defer func() { <-s.writing }()
	if err := s.changed.note(); err != nil {
		return err
	}
	return use()
}

func (s *Store) transact(ops ...func() error) (err error) {
	defer func() {
		if err != nil {
			_ = s.writer.exec("ROLLBACK") // fails if SQLite has rolled back by itself
		}
	}()
	if err := s.writer.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	for _, op := range ops {
		if err := op(); err != nil {
			return err
		}
	}
	return s.writer.exec("COMMIT")
}

// Ping implements sessions.Store.
func (s *Store) Ping(ctx context.Context) error { return s.write(ctx, func() error { return nil }) }

// Close implements sessions.Store.
func (s *Store) Close() (err error) {
	for _, db := range []*database{s.readers, s.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	_ = s.changed.index.Close() // it was only read, if it was opened
	return errors.Join(err, s.lock.Unlock())
}

func connect(path string, connections int, pragmas ...string) (*database, error) {
	query := url.Values{"_pragma": append([]string{"busy_timeout(5000)"}, pragmas...)}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?"+query.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return &database{DB: db}, nil
}

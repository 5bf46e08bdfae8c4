package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"time"
)

const selectSetting = "SELECT coalesce(max(value), '') FROM settings WHERE name = ?"

// Remember implements sessions.Store.
func (s *Store) Remember(ctx context.Context, name, value string) (kept string, _ error) {
	err := s.write(ctx, func() error {
		if err := s.writer.exec("INSERT OR IGNORE INTO settings VALUES (?, ?)", name, value); err != nil {
			return err
		}
		return s.writer.row(selectSetting, name).Scan(&kept)
	})
	if err != nil {
		return "", fmt.Errorf("remembering %s: %w", name, err)
	}
	return kept, nil
}

// Recall implements sessions.Store.
func (s *Store) Recall(_ context.Context, name string) (string, error) {
	return column[string](s.readers.row(selectSetting, name))
}

type hold struct {
	holder string
	until  time.Time
}

// Hold implements sessions.Store. No lease outlives the process, so they are kept in memory.
func (s *Store) Hold(_ context.Context, name, holder string, d time.Duration) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if h := s.holds[name]; h.holder != holder && now.Before(h.until) {
		return false, nil
	}
	s.holds[name] = hold{holder: holder, until: now.Add(d)}
	maps.DeleteFunc(s.holds, func(_ string, h hold) bool { return !now.Before(h.until) })
	return d > 0, nil
}

// Announce implements sessions.Store. There is no other gateway.
func (*Store) Announce(context.Context, []byte) error { return nil }

// Listen implements sessions.Store.
func (*Store) Listen(ctx context.Context, _ func([]byte)) { <-ctx.Done() }

// Recall reads what Remember stored, also while a gateway has the folder locked.
// The error is fs.ErrNotExist if there is no store, or no such name in it.
func Recall(dir, name string) (value string, err error) {
	db, err := OpenReader(dir)
	if err != nil {
		return "", err
	}
	if err = db.readers.row(selectSetting, name).Scan(&value); err == nil && value == "" {
		err = fs.ErrNotExist
	}
	return value, errors.Join(err, db.Close())
}

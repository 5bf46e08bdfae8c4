package sqlite

import (
	"context"
	"fmt"
	"time"

	"switchboard/sessions"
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

// Tally implements sessions.Store.
func (s *Store) Tally(ctx context.Context, name, writer string, count int64) (sum int64, _ error) {
	err := s.write(ctx, func() error {
		now := time.Now()
		if err := s.writer.exec("DELETE FROM tallies WHERE expires < ?", now.UnixMicro()); err != nil {
			return err
		}
		if err := s.writer.exec("REPLACE INTO tallies VALUES (?, ?, ?, ?)", name, writer, count, now.Add(sessions.TallyTime).UnixMicro()); err != nil {
			return err
		}
		return s.writer.row("SELECT sum(count) FROM tallies WHERE name = ?", name).Scan(&sum)
	})
	if err != nil {
		return 0, fmt.Errorf("tallying %s: %w", name, err)
	}
	return sum, nil
}

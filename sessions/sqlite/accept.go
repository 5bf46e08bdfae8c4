package sqlite

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/internal/record"
)

// Accept implements sessions.Store.
func (s *Store) Accept(ctx context.Context, arrivals []sessions.Arrival) ([]sessions.Receipt, error) {
	receipts := make([]sessions.Receipt, len(arrivals))
	claimed := make([]*taken, len(arrivals))
	err := s.write(ctx, func() (err error) {
		for i, arrival := range arrivals {
			if receipts[i].InboxEnd, claimed[i], err = s.accept(arrival, time.Now()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		clear(receipts)
		return receipts, fmt.Errorf("accepting messages: %w", err)
	}
	for i, t := range claimed {
		if t == nil {
			continue
		}
		// The message is stored, so a session that cannot be decoded is for Claim to report.
		if work, err := t.work(); err == nil {
			receipts[i].Work = &work
		}
	}
	return receipts, nil
}

func (s *Store) accept(a sessions.Arrival, now time.Time) (inboxEnd int64, _ *taken, _ error) {
	fresh, err := s.unseen(a.Items, now)
	if err != nil || len(fresh) == 0 {
		return 0, nil, err
	}
	contact := record.Contact(a.Contact)
	r, err := s.writer.session(a.Session)
	if errors.Is(err, sessions.ErrNotFound) {
		r, err = scanRow(s.writer.row("INSERT INTO sessions (id, channel, contact, last_message) VALUES (?, ?, ?, 0) RETURNING "+rowColumns,
			string(a.Session), a.Contact.Channel, contact))
	}
	if err != nil {
		return 0, nil, err
	}
	for _, body := range fresh {
		if err := s.writer.exec("INSERT INTO inbox VALUES (?, ?, ?)", r.key, r.InboxEnd, body); err != nil {
			return 0, nil, err
		}
		r.InboxEnd++
	}
	if err := s.keepBlobs(r.key, a.Blobs); err != nil {
		return 0, nil, err
	}
	if r.LastMessage = now.UnixMicro(); !a.Aside {
		r.Contact = contact
	}
	err = s.writer.exec("UPDATE sessions SET contact = ?, last_message = ?, inbox_end = ? WHERE key = ?",
		r.Contact, r.LastMessage, r.InboxEnd, r.key)
	switch {
	case err != nil || r.leased:
		return r.InboxEnd, nil, err
	case a.Claim:
		t, err := s.take(r, now)
		return r.InboxEnd, &t, err
	default:
		return r.InboxEnd, nil, s.writer.exec("UPDATE sessions SET due = min(coalesce(due, ?1), ?1) WHERE key = ?2", r.LastMessage, r.key)
	}
}

// unseen marks the items, and returns the bodies of those that had no mark.
func (s *Store) unseen(items []sessions.Item, now time.Time) (fresh [][]byte, _ error) {
	for _, item := range items {
		added, err := s.writer.count("INSERT INTO marks VALUES (?1, ?2) ON CONFLICT DO UPDATE SET expires = ?2 WHERE expires < ?3",
			string(item.Mark), now.Add(item.KeepMark).UnixMicro(), now.UnixMicro())
		if err != nil {
			return nil, err
		}
		if added == 0 {
			continue
		}
		fresh = append(fresh, item.Body)
		// Marks are hashes, so one in 32 sweeps the stretch after it: pruning keeps pace with no timer and no index.
		if crc32.ChecksumIEEE([]byte(item.Mark))%32 == 0 {
			err := s.writer.exec(`DELETE FROM marks WHERE mark IN (
				SELECT mark FROM (SELECT * FROM marks WHERE mark > ? ORDER BY mark LIMIT 96) WHERE expires < ?)`,
				string(item.Mark), now.UnixMicro())
			if err != nil {
				return nil, err
			}
		}
	}
	return fresh, nil
}

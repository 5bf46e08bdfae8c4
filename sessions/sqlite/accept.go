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
	const arrive = "UPDATE sessions SET contact = ?1, last_message = ?2, inbox_end = ?3, "
	if r.leased || !a.Claim {
		return r.InboxEnd, nil, s.writer.exec(arrive+"due = iif(leased, due, min(coalesce(due, ?2), ?2)) WHERE key = ?4",
			r.Contact, r.LastMessage, r.InboxEnd, r.key)
	}
	s.fence++
	t := &taken{row: r, items: fresh, fence: s.fence}
	err = s.writer.exec(arrive+"leased = 1, changes = 0, fence = ?5, due = ?6 WHERE key = ?4", r.Contact, r.LastMessage, r.InboxEnd, r.key, t.fence, leaseEnd(now))
	if waiting := r.InboxEnd - r.InboxFirst; err == nil && waiting > int64(min(len(fresh), sessions.InboxPage)) {
		t.items, err = s.writer.items(r.key, r.InboxFirst, r.InboxEnd)
	}
	return r.InboxEnd, t, err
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

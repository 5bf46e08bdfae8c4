package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"switchboard/sessions"
)

// taken is a session that was just leased. It is decoded outside the transaction, which others are waiting for.
type taken struct {
	row
	items [][]byte
	fence int64
}

func (t taken) work() (sessions.Work, error) {
	session, err := t.Decode(t.items)
	return sessions.Work{Session: session, Fence: t.fence, Abandoned: t.leased}, err
}

func leaseEnd(now time.Time) int64 { return now.Add(sessions.LeaseTime).UnixMicro() }

func (s *Store) take(r row, now time.Time) (taken, error) {
	s.fence++
	if err := s.writer.exec("UPDATE sessions SET leased = 1, fence = ?, changes = 0, due = ? WHERE key = ?", s.fence, leaseEnd(now), r.key); err != nil {
		return taken{}, err
	}
	items, err := s.writer.items(r.key, r.InboxFirst, r.InboxEnd)
	return taken{row: r, items: items, fence: s.fence}, err
}

// Claim implements sessions.Store.
func (s *Store) Claim(ctx context.Context, channels []string, limit int) (claimed []sessions.Work, err error) {
	var all []taken
	err = s.write(ctx, func() error {
		now := time.Now()
		due, err := s.due(channels, now, limit)
		if err != nil {
			return err
		}
		for _, waiting := range due {
			r, err := s.writer.session(waiting.ID)
			if err != nil {
				return err
			}
			t, err := s.take(r, now)
			if err != nil {
				return err
			}
			all = append(all, t)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("claiming sessions: %w", err)
	}
	for _, t := range all {
		if work, bad := t.work(); bad != nil {
			err = errors.Join(err, bad)
		} else {
			claimed = append(claimed, work)
		}
	}
	return claimed, err
}

type dueSession struct {
	ID sessions.ID
	at int64
}

func (s *Store) due(channels []string, now time.Time, limit int) (all []dueSession, _ error) {
	read := func(from scanner) (d dueSession, err error) {
		err = from.Scan((*string)(&d.ID), &d.at)
		return d, err
	}
	for _, channel := range channels {
		due, err := collect(s.writer, read, "SELECT id, due FROM sessions WHERE channel = ? AND due <= ? ORDER BY due LIMIT ?", channel, now.UnixMicro(), limit)
		if err != nil {
			return nil, err
		}
		all = append(all, due...)
	}
	slices.SortFunc(all, func(a, b dueSession) int { return cmp.Compare(a.at, b.at) })
	return all[:min(limit, len(all))], nil
}

// Seize implements sessions.Store.
func (s *Store) Seize(ctx context.Context, id sessions.ID) (sessions.Work, error) {
	var t taken
	err := s.writeSession(ctx, id, func(r row) (err error) {
		t, err = s.take(r, time.Now())
		return err
	})
	if err != nil {
		return sessions.Work{}, fmt.Errorf("seizing a session: %w", err)
	}
	return t.work()
}

// writeSession is write for an operation on a session that may not exist.
func (s *Store) writeSession(ctx context.Context, id sessions.ID, op func(row) error) error {
	var missing error
	err := s.write(ctx, func() error {
		r, err := s.writer.session(id)
		switch {
		case errors.Is(err, sessions.ErrNotFound):
			missing = err
			return nil
		case err != nil:
			return err
		}
		return op(r)
	})
	return cmp.Or(err, missing)
}

// Renew implements sessions.Store.
func (s *Store) Renew(ctx context.Context, leases []sessions.Lease) ([]bool, error) {
	held := make([]bool, len(leases))
	err := s.write(ctx, func() (err error) {
		for i, lease := range leases {
			if held[i], err = s.renew(lease); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("renewing leases: %w", err)
	}
	return held, nil
}

func (s *Store) renew(lease sessions.Lease) (held bool, _ error) {
	n, err := s.writer.count("UPDATE sessions SET due = ? WHERE id = ? AND fence = ? AND leased", leaseEnd(time.Now()), string(lease.Session), lease.Fence)
	return n > 0, err
}

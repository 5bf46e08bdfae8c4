package sqlite

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// secure_delete zeroes a row where it is. But when SQLite moves rows between pages it leaves copies in the pages'
// unused middles, and the write-ahead log holds pages as they were. Scrubbing removes both.
// The offsets here are those of SQLite's documented file format.

const (
	sweepStep  = 1024    // how many pages are swept before other writes get a turn
	sweepLimit = 1 << 25 // from this many pages on, the first byte no longer tells a tree's page from an overflow page
)

// scrub leaves nothing in the files of what was deleted before it was called.
func (s *Store) scrub() error { return s.scrubs.Do() }

func (s *Store) scrubNow([]struct{}) error {
	// The last step takes whatever is left, so that a busy gateway cannot keep it from ending.
	for steps, last := 0, false; !last; steps++ {
		err := s.alone(func() error {
			left := len(s.changed.pages)
			if last = left <= sweepStep*max(1, steps/8); !last {
				return s.sweep(sweepStep)
			}
			if err := s.sweep(left); err != nil {
				return err
			}
			return s.emptyLog()
		})
		if err != nil {
			return fmt.Errorf("overwriting what was deleted: %w", err)
		}
	}
	return nil
}

func (s *Store) sweep(limit int) error {
	var swept []uint32
	for number := range s.changed.pages {
		if swept = append(swept, number); len(swept) == limit {
			break
		}
	}
	slices.Sort(swept)
	err := s.transact(func() error {
		if pages, err := column[int](s.writer.row("PRAGMA page_count")); err != nil || pages >= sweepLimit {
			return cmp.Or(err, errors.New("the store is too large to sweep"))
		}
		for _, number := range swept {
			page, err := column[[]byte](s.writer.row("SELECT max(data) FROM sqlite_dbpage WHERE pgno = ?", number))
			if middle := unused(page); bytes.Count(middle, []byte{0}) < len(middle) {
				clear(middle)
				err = s.writer.exec("UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?", page, number)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	for i := 0; i < len(swept) && err == nil; i++ {
		delete(s.changed.pages, swept[i])
	}
	return err
}

// unused is what lies between a tree page's cell pointers and its cells. Other pages have no such part.
func unused(page []byte) []byte {
	if len(page) == 0 {
		return nil
	}
	var header int
	switch page[0] {
	case 2, 5:
		header = 12
	case 10, 13:
		header = 8
	default:
		return nil
	}
	from, to := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if from > to || to > len(page) {
		return nil
	}
	return page[from:to]
}

func (s *Store) emptyLog() error {
	var busy bool
	var frames int
	if err := s.writer.row("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &frames); err != nil || !busy {
		return err
	}
	return errors.New("another program is reading the store: try again when it has finished")
}

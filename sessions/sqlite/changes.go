package sqlite

import (
	"encoding/binary"
	"os"
)

// changes learns which pages may need a sweep, so that a scrub does not read the whole store.
// It reads them from the write-ahead log's index, whose layout SQLite documents as the WAL-mode file format.
type changes struct {
	pages  map[uint32]struct{}
	index  *os.File // closing it drops SQLite's own locks on the file, so it outlives the connections
	salt   [8]byte  // differs each time that the log starts over
	frames int64    // how many of the log's have been noted
	buffer [4 * blockSlots]byte
}

const (
	blockSize   = 32 << 10 // the index is blocks, each of which starts with slots for page numbers
	blockSlots  = 4096
	headerSlots = 34 // of the first block
)

// follow starts with every page, since an earlier process may have changed any.
func (c *changes) follow(path string, pages uint32) (err error) {
	c.pages = make(map[uint32]struct{}, pages)
	for number := range pages {
		c.pages[number+1] = struct{}{}
	}
	c.index, err = os.Open(path + "-shm")
	return err
}

// note adds the pages that were committed since it was last called. It must come between any two commits,
// since the second may start the log over.
func (c *changes) note() error {
	header := c.buffer[:40]
	if _, err := c.index.ReadAt(header, 0); err != nil {
		return err
	}
	if salt := [8]byte(header[32:]); salt != c.salt {
		c.salt, c.frames = salt, 0
	}
	for committed := int64(binary.NativeEndian.Uint32(header[16:])); c.frames < committed; {
		block, slot := (headerSlots+c.frames)/blockSlots, (headerSlots+c.frames)%blockSlots
		numbers := c.buffer[:4*min(committed-c.frames, blockSlots-slot)]
		if _, err := c.index.ReadAt(numbers, block*blockSize+4*slot); err != nil {
			return err
		}
		for ; len(numbers) > 0; numbers = numbers[4:] {
			c.pages[binary.NativeEndian.Uint32(numbers)] = struct{}{}
			c.frames++
		}
	}
	return nil
}

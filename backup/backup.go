// Package backup writes an install to one archive, and restores it into either kind of store.
//
// An archive is a line that names its format, and then a gzipped gob stream of entries.
package backup

import (
	"compress/gzip"
	"context"
	"encoding/gob"
	"fmt"
	"io"

	"switchboard/sessions"
)

const heading = "switchboard backup %d\n"

// entry is one thing in an archive. One field is set.
type entry struct {
	Record *sessions.Record
	Piece  *piece
	End    bool
}

// piece is a stretch of a file. A file's pieces follow each other.
type piece struct {
	Path string // relative, with slashes
	Data []byte
}

// Write streams a store to w while gateways go on using it, and then the files at some paths within dir.
// A path may be a folder, or missing. A file named *.db is copied as a SQLite database, so it may be in use.
func Write(ctx context.Context, w io.Writer, store sessions.Exporter, dir string, paths ...string) error {
	if _, err := fmt.Fprintf(w, heading, sessions.Format); err != nil {
		return fmt.Errorf("writing the backup: %w", err)
	}
	zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
	entries := gob.NewEncoder(zipped)
	err := store.Export(ctx, func(r sessions.Record) error { return entries.Encode(entry{Record: &r}) })
	for i := 0; i < len(paths) && err == nil; i++ {
		err = readFiles(ctx, dir, paths[i], func(p piece) error { return entries.Encode(entry{Piece: &p}) })
	}
	if err == nil {
		err = entries.Encode(entry{End: true})
	}
	if err == nil {
		err = zipped.Close()
	}
	if err != nil {
		return fmt.Errorf("writing the backup: %w", err)
	}
	return nil
}

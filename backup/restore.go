package backup

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"switchboard/sessions"
)

var errDamaged = errors.New("the backup is cut short or damaged")

// Restore reads an archive into an empty store, and its files into dir, where none of them may exist.
// If it fails, it leaves neither changed.
func Restore(ctx context.Context, r io.Reader, store sessions.Store, dir string) error {
	archive, err := open(r)
	if err != nil {
		return err
	}
	files := &staging{dir: dir}
	err = store.Import(ctx, func(yield func(sessions.Record, error) bool) {
		if err := archive.read(files, func(r sessions.Record) bool { return yield(r, nil) }); err != nil {
			yield(sessions.Record{}, err)
		}
	})
	if err != nil {
		return errors.Join(fmt.Errorf("restoring: %w", err), files.undo())
	}
	return nil
}

type archive struct{ entries *gob.Decoder }

func open(r io.Reader) (archive, error) {
	buffered := bufio.NewReader(r)
	first, err := buffered.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return archive{}, fmt.Errorf("reading the backup: %w", err)
	}
	var format int
	if _, err := fmt.Sscanf(string(first), heading, &format); err != nil || format < 1 {
		return archive{}, errors.New("this is not a Switchboard backup")
	}
	if err := sessions.CheckFormat(format); err != nil {
		return archive{}, fmt.Errorf("reading the backup: %w", err)
	}
	unzipped, err := gzip.NewReader(buffered)
	if err != nil {
		return archive{}, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return archive{entries: gob.NewDecoder(unzipped)}, nil
}

// read hands over records until keep declines one. It puts the files in place once it knows that the archive is whole.
func (a archive) read(files *staging, keep func(sessions.Record) bool) error {
	for ended := false; ; {
		var e entry
		switch err := a.entries.Decode(&e); {
		case ended && errors.Is(err, io.EOF): // gzip has now checked its sum
			return files.place()
		case err != nil:
			return fmt.Errorf("%w: %w", errDamaged, err)
		case e.Piece != nil:
			if err := files.add(*e.Piece); err != nil {
				return err
			}
		case e.Record != nil && !keep(*e.Record):
			return nil
		}
		ended = e.End
	}
}

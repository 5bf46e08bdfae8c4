package backup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

const pieceSize = 1 << 20

func readFiles(ctx context.Context, dir, within string, emit func(piece) error) error {
	return fs.WalkDir(os.DirFS(dir), filepath.ToSlash(within), func(path string, found fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case found.IsDir(), isJournal(path):
			return nil
		}
		source := filepath.Join(dir, path)
		if strings.HasSuffix(path, ".db") {
			scratch, err := os.MkdirTemp("", "switchboard-backup")
			if err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(scratch) }()
			if source, err = copyDatabase(ctx, source, scratch); err != nil {
				return fmt.Errorf("copying %s: %w", path, err)
			}
		}
		return readFile(source, func(data []byte) error { return emit(piece{Path: path, Data: data}) })
	})
}

func isJournal(path string) bool {
	return slices.Contains([]string{".db-wal", ".db-shm", ".db-journal"}, filepath.Ext(path))
}

// copyDatabase has SQLite write a database as it is at one instant, which its file alone may not be.
func copyDatabase(ctx context.Context, source, folder string) (string, error) {
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(source)}).EscapedPath()+"?mode=rw&_pragma=busy_timeout(5000)")
	if err != nil {
		return "", err
	}
	target := filepath.Join(folder, "copy.db")
	_, err = db.ExecContext(ctx, "VACUUM INTO ?", target)
	return target, errors.Join(err, db.Close())
}

func readFile(path string, emit func([]byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data := make([]byte, pieceSize)
	for {
		n, err := io.ReadFull(file, data)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return emit(data[:n])
		}
		if err == nil {
			err = emit(data)
		}
		if err != nil {
			return err
		}
	}
}

// staging gathers an archive's files beside where they belong, under names that nothing opens.
type staging struct {
	dir     string
	targets []string
	placed  int // how many of them have their real names
}

const staged = ".restoring"

func (s *staging) add(p piece) error {
	local, err := filepath.Localize(p.Path)
	if err != nil {
		return fmt.Errorf("%w: it names a file outside its folder", errDamaged)
	}
	target, mode := filepath.Join(s.dir, local), os.O_APPEND
	if !slices.Contains(s.targets, target) {
		if _, err := os.Lstat(target); err == nil {
			return fmt.Errorf("%s already exists: move it away, or restore into a new data_dir", target)
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		s.targets, mode = append(s.targets, target), os.O_CREATE|os.O_TRUNC
	}
	file, err := os.OpenFile(target+staged, os.O_WRONLY|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(p.Data)
	return errors.Join(err, file.Sync(), file.Close())
}

func (s *staging) place() error {
	for _, target := range s.targets {
		if err := os.Rename(target+staged, target); err != nil {
			return err
		}
		s.placed++
	}
	return nil
}

func (s *staging) undo() (err error) {
	for i, target := range s.targets {
		if i >= s.placed {
			target += staged
		}
		err = errors.Join(err, os.Remove(target))
	}
	return err
}

package whatsapp

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver
)

// devicePath is the file that holds a channel's device, unless PostgreSQL does.
func devicePath(dataDir, channel string) string {
	return filepath.Join(dataDir, "whatsapp", url.PathEscape(channel)+".db")
}

// sqliteFile is a home by its path.
type sqliteFile string

func (f sqliteFile) String() string { return string(f) }

func (sqliteFile) dialect() string { return "sqlite" }

func (f sqliteFile) open(context.Context) (*sql.DB, lock, error) {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return nil, lock{}, err
	}
	err := create(string(f))
	if errors.Is(err, fs.ErrExist) {
		err = os.Chmod(string(f), 0o600) // a restored copy may have another mode
	}
	if err != nil {
		return nil, lock{}, err
	}
	guard := flock.New(string(f) + ".lock")
	if locked, err := guard.TryLock(); err != nil {
		return nil, lock{}, err
	} else if !locked {
		return nil, lock{}, errInUse
	}
	db, err := f.connect("_txlock=immediate&_pragma=foreign_keys(1)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=secure_delete(ON)")
	if err != nil {
		return nil, lock{}, errors.Join(err, guard.Unlock())
	}
	return db, lock{release: guard.Unlock}, nil
}

func (f sqliteFile) peek(context.Context) (*sql.DB, error) {
	if _, err := os.Stat(string(f)); errors.Is(err, fs.ErrNotExist) {
		return nil, errNeverOpened
	}
	return f.connect("mode=ro")
}

func (f sqliteFile) connect(settings string) (*sql.DB, error) {
	return sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(string(f))}).EscapedPath()+"?_pragma=busy_timeout(10000)&"+settings)
}

// create makes an empty file for SQLite, which would make it readable by all, and gives its journals the same mode.
func create(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

package whatsapp

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver
)

// DevicePath is the file that holds a channel's device, unless PostgreSQL does. A copy made by Backup is restored by putting it
// there while no gateway runs, with no -wal or -shm file beside it.
func DevicePath(dataDir, channel string) string {
	return filepath.Join(dataDir, "whatsapp", url.PathEscape(channel)+".db")
}

// Backup writes a consistent copy of a channel's device file to a new file, readable by its owner only, even while a gateway uses it.
// It writes nothing, and returns false, if the channel has no such file.
func Backup(ctx context.Context, dataDir, channel, to string) (found bool, err error) {
	from := sqliteFile(DevicePath(dataDir, channel))
	switch err = from.copyTo(ctx, to); {
	case errors.Is(err, errNeverOpened):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("copying the linked device in %s: %w", from, err)
	}
	return true, nil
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

func (f sqliteFile) copyTo(ctx context.Context, path string) (err error) {
	db, err := f.peek(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err = create(path); err != nil {
		return err
	}
	if _, err = db.ExecContext(ctx, `VACUUM INTO $1`, path); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// create makes an empty file for SQLite, which would make it readable by all, and gives its journals the same mode.
func create(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

package whatsapp

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"go.mau.fi/whatsmeow/store/sqlstore"
	"go.mau.fi/whatsmeow/types"
	_ "modernc.org/sqlite" // the driver
)

// remembered is how long WhatsApp is taken to keep a message or receipt for a device that is offline.
const remembered = 30 * 24 * time.Hour

const sentSchema = `
CREATE TABLE IF NOT EXISTS switchboard_sent (id TEXT PRIMARY KEY, part TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS switchboard_sent_at ON switchboard_sent (at);`

// database is a channel's SQLite file. It holds whatsmeow's device, and the IDs of the messages that we sent.
type database struct {
	lock    *flock.Flock
	sql     *sql.DB
	devices *sqlstore.Container
}

// openDatabase creates or opens the file, and locks it: two users of one device would spoil each other's keys.
func openDatabase(ctx context.Context, path string, log *slog.Logger) (*database, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	d := &database{lock: flock.New(path + ".lock")}
	if locked, err := d.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another process is using it: stop that one")
	}
	if err := d.open(ctx, path, log); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *database) open(ctx context.Context, path string, log *slog.Logger) error {
	// SQLite would make the file readable by all, and gives its journals the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(file.Chmod(0o600), file.Close()); err != nil { // a restored copy may have another mode
		return err
	}
	d.sql, err = openSQL(path, "_txlock=immediate&_pragma=foreign_keys(1)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=secure_delete(ON)")
	if err != nil {
		return err
	}
	d.devices = sqlstore.NewWithDB(d.sql, "sqlite", libraryLog{log})
	if err = d.devices.Upgrade(ctx); err != nil {
		return err
	}
	_, err = d.sql.ExecContext(ctx, sentSchema)
	return err
}

func openSQL(path, settings string) (*sql.DB, error) {
	return sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?_pragma=busy_timeout(10000)&"+settings)
}

func (d *database) close() (err error) {
	if d.sql != nil {
		err = d.sql.Close()
	}
	return errors.Join(err, d.lock.Unlock())
}

// unlink deletes the device, and its keys with it.
func (d *database) unlink(ctx context.Context) error {
	device, err := d.devices.GetFirstDevice(ctx)
	if err != nil || device.ID == nil {
		return err
	}
	return device.Delete(ctx)
}

// recordSent notes which part a message carries, and forgets the messages of which nothing more will be heard.
func (d *database) recordSent(ctx context.Context, id types.MessageID, partKey string) error {
	now := time.Now()
	if _, err := d.sql.ExecContext(ctx, `DELETE FROM switchboard_sent WHERE at < ?`, now.Add(-remembered).Unix()); err != nil {
		return err
	}
	_, err := d.sql.ExecContext(ctx, `INSERT OR REPLACE INTO switchboard_sent VALUES (?, ?, ?)`, id, partKey, now.Unix())
	return err
}

// sentPart returns the key of the part that a message carried, or "" if we did not send it.
func (d *database) sentPart(ctx context.Context, id types.MessageID) (key string, err error) {
	err = d.sql.QueryRowContext(ctx, `SELECT part FROM switchboard_sent WHERE id = ?`, id).Scan(&key)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return key, err
}

// storedPhone reads the linked number, or "" if there is none. It takes no lock and changes nothing.
func storedPhone(ctx context.Context, path string) (string, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	db, err := openSQL(path, "mode=ro")
	if err != nil {
		return "", err
	}
	var device types.JID
	err = db.QueryRowContext(ctx, `SELECT jid FROM whatsmeow_device`).Scan(&device)
	switch err = errors.Join(err, db.Close()); {
	case errors.Is(err, sql.ErrNoRows):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("reading the linked device in %s: %w", path, err)
	}
	return chatID(device), nil
}

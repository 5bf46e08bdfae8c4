package whatsapp

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.mau.fi/whatsmeow/store/sqlstore"
	"go.mau.fi/whatsmeow/types"
)

// remembered is how long WhatsApp is taken to keep a message or receipt for a device that is offline.
const remembered = 30 * 24 * time.Hour

const sentSchema = `
CREATE TABLE IF NOT EXISTS switchboard_sent (id TEXT PRIMARY KEY, part TEXT NOT NULL, at BIGINT NOT NULL);
CREATE INDEX IF NOT EXISTS switchboard_sent_at ON switchboard_sent (at);`

// home is where a channel's database is: a SQLite file, or PostgreSQL. It prints without secrets.
type home interface {
	fmt.Stringer
	dialect() string
	// open creates the database if need be, and locks it: two users of one device would spoil each other's keys.
	open(ctx context.Context) (*sql.DB, lock, error)
	// peek opens it for reading, whoever has the lock. The error is errNeverOpened if there is nothing to read.
	peek(ctx context.Context) (*sql.DB, error)
}

// lock is the right to use a device.
type lock struct {
	lost    <-chan struct{} // closed once another process may have it; nil if that cannot be
	release func() error
}

var (
	errInUse       = errors.New("another process is using it: stop that one")
	errNeverOpened = errors.New("the database has not been created")
)

// database holds whatsmeow's device, and the IDs of the messages that we sent.
type database struct {
	lock
	sql     *sql.DB
	devices *sqlstore.Container
}

func openDatabase(ctx context.Context, at home, log *slog.Logger) (*database, error) {
	db, held, err := at.open(ctx)
	if err != nil {
		return nil, err
	}
	d := &database{lock: held, sql: db, devices: sqlstore.NewWithDB(db, at.dialect(), libraryLog{log})}
	if err = d.devices.Upgrade(ctx); err == nil {
		_, err = db.ExecContext(ctx, sentSchema)
	}
	if err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *database) close() error { return errors.Join(d.sql.Close(), d.release()) }

func (l lock) isLost() bool {
	select {
	case <-l.lost:
		return true
	default:
		return false
	}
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
	if _, err := d.sql.ExecContext(ctx, `DELETE FROM switchboard_sent WHERE at < $1`, now.Add(-remembered).Unix()); err != nil {
		return err
	}
	_, err := d.sql.ExecContext(ctx, `INSERT INTO switchboard_sent VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET at = excluded.at`, id, partKey, now.Unix())
	return err
}

// sentPart returns the key of the part that a message carried, or "" if we did not send it.
func (d *database) sentPart(ctx context.Context, id types.MessageID) (key string, err error) {
	err = d.sql.QueryRowContext(ctx, `SELECT part FROM switchboard_sent WHERE id = $1`, id).Scan(&key)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return key, err
}

// storedAccount reads the linked account without Receive. It takes no lock and changes nothing. Call done after the last use.
func (n *Number) storedAccount(ctx context.Context) (_ *account, done func(), _ error) {
	db, err := n.home.peek(ctx)
	if err == nil {
		done = func() { _ = db.Close() } // nothing was written
		var phone, lid types.JID
		if err = db.QueryRowContext(ctx, `SELECT jid, lid FROM whatsmeow_device`).Scan(&phone, &lid); err == nil {
			lids := sqlstore.NewWithDB(db, n.home.dialect(), libraryLog{n.log}).LIDMap
			return &account{channel: n.options.Name, phone: phone.ToNonAD(), lid: lid.ToNonAD(), lids: lids}, done, nil
		}
		done()
	}
	if errors.Is(err, errNeverOpened) || errors.Is(err, sql.ErrNoRows) {
		return nil, nil, n.unlinked(notLinked).problem
	}
	return nil, nil, fmt.Errorf("reading the linked device in %s: %w", n.home, err)
}

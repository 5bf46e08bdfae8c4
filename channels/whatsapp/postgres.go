package whatsapp

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"switchboard/secrets"
)

const (
	// lockKey is the advisory lock on the device. Such locks belong to one database, as the device does.
	lockKey = 0x5377_6974_6368_5741
	// silenceLimit is how long PostgreSQL waits for a gateway that is frozen or cut off, before it frees what that one holds.
	silenceLimit   = 8 * time.Second
	maxConnections = 8
)

// postgres is a home by its URL.
type postgres struct {
	url          secrets.Secret
	silenceLimit time.Duration
}

func (postgres) String() string { return "PostgreSQL" }

func (postgres) dialect() string { return "pgx" }

func (p postgres) config() (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(string(p.url))
	if err != nil { // its words quote the URL
		return nil, errors.New("the database URL is not valid: check its parameters, and the files that they name")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, silenceLimit)
	config.RuntimeParams["idle_in_transaction_session_timeout"] = p.silenceLimit.String()
	return config, nil
}

func pool(config *pgx.ConnConfig) *sql.DB {
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(maxConnections)
	return db
}

func (p postgres) open(ctx context.Context) (*sql.DB, lock, error) {
	config, err := p.config()
	if err != nil {
		return nil, lock{}, err
	}
	holder := config.Copy()
	holder.RuntimeParams["idle_session_timeout"] = p.silenceLimit.String()
	session, err := pgx.ConnectConfig(ctx, holder)
	if err != nil {
		return nil, lock{}, err
	}
	var locked bool
	if err := session.QueryRow(ctx, `SELECT pg_try_advisory_lock($1)`, int64(lockKey)).Scan(&locked); err != nil || !locked {
		return nil, lock{}, errors.Join(cmp.Or(err, errInUse), session.Close(ctx))
	}
	return pool(config), p.hold(context.WithoutCancel(ctx), session), nil
}

// hold keeps alive the session that has the lock, until it is released or PostgreSQL stops answering.
func (p postgres) hold(ctx context.Context, session *pgx.Conn) lock {
	lost, released := make(chan struct{}), make(chan struct{})
	call := func(do func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, p.silenceLimit/2) // so that we give up before another can take over
		defer cancel()
		return do(ctx)
	}
	go func() {
		defer close(lost)
		for call(session.Ping) == nil {
			select {
			case <-released:
				return
			case <-time.After(p.silenceLimit / 8):
			}
		}
	}()
	return lock{lost: lost, release: func() error {
		close(released)
		<-lost
		return call(func(ctx context.Context) error {
			// Closing frees the lock too, but perhaps only after the next owner has asked for it.
			_, _ = session.Exec(ctx, `SELECT pg_advisory_unlock_all()`)
			return session.Close(ctx)
		})
	}}
}

func (p postgres) peek(ctx context.Context) (*sql.DB, error) {
	config, err := p.config()
	if err != nil {
		return nil, err
	}
	db := pool(config)
	var created bool
	if err := db.QueryRowContext(ctx, `SELECT to_regclass('whatsmeow_device') IS NOT NULL`).Scan(&created); err != nil || !created {
		return nil, errors.Join(cmp.Or(err, errNeverOpened), db.Close())
	}
	return db, nil
}

package knowledge

import (
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
)

// cache keeps a set's vectors on disk. It is SQLite, so that a command can use it while the gateway does.
type cache struct {
	db          *sql.DB
	path, model string
}

type cacheKey [sha256.Size]byte

func cachePath(options Options) string {
	return filepath.Join(options.CacheDir, "vectors-"+url.PathEscape(options.Name)+".db")
}

func openCache(options Options) (*cache, error) {
	c := &cache{path: cachePath(options), model: options.Embedder.Name()}
	if err := os.MkdirAll(options.CacheDir, 0o700); err != nil {
		return nil, fmt.Errorf("making the folder for vectors: %w", err)
	}
	var err error
	if c.db, err = sql.Open("sqlite", "file:"+(&url.URL{Path: c.path}).EscapedPath()+"?_pragma=busy_timeout(10000)"); err != nil {
		return nil, c.problem(err)
	}
	if _, err := c.db.Exec(`CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)`); err != nil {
		return nil, errors.Join(c.problem(err), c.close())
	}
	return c, nil
}

func (c *cache) problem(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("using the vectors in %s, which may be deleted: %w", c.path, err)
}

func (c *cache) key(text string) cacheKey { return sha256.Sum256([]byte(c.model + "\x00" + text)) }

// load returns the vector for each key, or nil. With prune, it deletes all others.
func (c *cache) load(keys []cacheKey, prune bool) ([]vector, error) {
	stored, err := c.all()
	if err != nil {
		return nil, c.problem(err)
	}
	vectors := make([]vector, len(keys))
	for i, key := range keys {
		vectors[i] = stored[key]
	}
	for _, key := range keys {
		delete(stored, key)
	}
	if !prune || len(stored) == 0 {
		return vectors, nil
	}
	return vectors, c.write(func(tx *sql.Tx) error {
		for key := range stored {
			if _, err := tx.Exec(`DELETE FROM vectors WHERE key = ?`, key[:]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *cache) all() (map[cacheKey]vector, error) {
	rows, err := c.db.Query(`SELECT key, vector FROM vectors WHERE length(key) = ?`, sha256.Size)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	stored := map[cacheKey]vector{}
	for rows.Next() {
		var key, data sql.RawBytes
		if err := rows.Scan(&key, &data); err != nil {
			return nil, err
		}
		v := make(vector, len(data)/4)
		for i := range v {
			v[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
		stored[cacheKey(key)] = v
	}
	return stored, rows.Err()
}

func (c *cache) save(keys []cacheKey, vectors []vector) error {
	return c.write(func(tx *sql.Tx) error {
		for i, key := range keys {
			data, err := binary.Append(nil, binary.LittleEndian, []float32(vectors[i]))
			if err != nil {
				return err
			}
			if _, err := tx.Exec(`INSERT OR REPLACE INTO vectors VALUES (?, ?)`, key[:], data); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *cache) write(change func(*sql.Tx) error) error {
	tx, err := c.db.Begin()
	if err != nil {
		return c.problem(err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return c.problem(err)
	}
	return c.problem(tx.Commit())
}

func (c *cache) close() error { return c.problem(c.db.Close()) }

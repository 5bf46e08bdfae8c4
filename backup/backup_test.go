package backup_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/backup"
	"switchboard/conversation"
	"switchboard/sessions"
	"switchboard/sessions/redis"
	"switchboard/sessions/redis/redistest"
	"switchboard/sessions/sqlite"
	"switchboard/sessions/storetest"
)

var quiet = slog.New(slog.DiscardHandler)

var stores = map[string]func(*testing.T) sessions.Store{
	"sqlite": func(t *testing.T) sessions.Store { return openSQLite(t, t.TempDir()) },
	"redis": func(t *testing.T) sessions.Store {
		store, err := redis.Open(t.Context(), redistest.Start(t).URL, quiet)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, store.Close()) })
		return store
	},
}

func openSQLite(t *testing.T, dir string) sessions.Store {
	store, err := sqlite.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

func onBothStores(t *testing.T, test func(t *testing.T, open func(*testing.T) sessions.Store)) {
	for name, open := range stores {
		t.Run(name, func(t *testing.T) { test(t, open) })
	}
}

func write(t *testing.T, store sessions.Exporter, dir string, paths ...string) []byte {
	var archive bytes.Buffer
	require.NoError(t, backup.Write(t.Context(), &archive, store, dir, paths...))
	return archive.Bytes()
}

// sample is an archive of a filled store and one file.
func sample(t *testing.T) []byte {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "device"), []byte("keys"), 0o600))
	store := openSQLite(t, dir)
	storetest.Fill(t, store)
	return write(t, store, dir, "device")
}

func TestAnInstallMovesBetweenStores(t *testing.T) {
	onBothStores(t, func(t *testing.T, openSource func(*testing.T) sessions.Store) {
		source := openSource(t)
		storetest.Fill(t, source)
		archive := write(t, source, "")
		onBothStores(t, func(t *testing.T, open func(*testing.T) sessions.Store) {
			target := open(t)
			require.NoError(t, backup.Restore(t.Context(), bytes.NewReader(archive), target, t.TempDir()))
			assert.Equal(t, storetest.Describe(t, source), storetest.Describe(t, target))

			again := storetest.Arrival("b", "one")
			receipts, err := target.Accept(t.Context(), []sessions.Arrival{again})
			require.NoError(t, err)
			assert.Zero(t, receipts[0], "its mark was restored")
			claimed, err := target.Claim(t.Context(), []string{again.Contact.Channel}, 1)
			require.NoError(t, err)
			require.Len(t, claimed, 1)
			assert.Equal(t, [][]byte{[]byte("\x00two\xff"), []byte("three")}, claimed[0].Inbox.Items)
			assert.Len(t, claimed[0].State.Outbox, 1)
			photo, err := target.Blob(t.Context(), claimed[0].ID, "photo:1")
			require.NoError(t, err)
			assert.Equal(t, []byte{0, 255}, photo)
			require.NoError(t, target.Erase(t.Context(), claimed[0].ID))
			list, err := target.List(t.Context(), "word:ñ", sessions.Cursor{}, 1)
			require.NoError(t, err)
			require.Len(t, list, 1)
			assert.Equal(t, "b", list[0].Contact.Chat)
		})
	})
}

func TestEachSessionOfABusyStoreIsConsistent(t *testing.T) {
	onBothStores(t, func(t *testing.T, open func(*testing.T) sessions.Store) {
		const chats, turns = 8, 40
		source := open(t)
		var talking sync.WaitGroup
		for chat := range chats {
			talking.Go(func() {
				for seq := range int64(turns) {
					arrival := storetest.Arrival(fmt.Sprint(chat), fmt.Sprint(seq))
					arrival.Claim = true
					receipts, err := source.Accept(t.Context(), []sessions.Arrival{arrival})
					if assert.NoError(t, err) {
						_, err = source.Save(t.Context(), sessions.Change{
							Lease: receipts[0].Work.Lease(), Number: 1, Consume: 1, InboxEnd: seq + 1, Release: true, Due: time.Now().Add(time.Hour),
							State: sessions.State{Lines: seq + 1}, Lines: []conversation.Line{{Seq: seq}},
						})
						assert.NoError(t, err)
					}
				}
			})
		}
		var archives [][]byte
		for range 8 {
			archives = append(archives, write(t, source, ""))
		}
		talking.Wait()

		var list []sessions.Session
		for _, archive := range append(archives, write(t, source, "")) {
			target := openSQLite(t, t.TempDir())
			require.NoError(t, backup.Restore(t.Context(), bytes.NewReader(archive), target, ""))
			var err error
			list, err = target.List(t.Context(), "", sessions.Cursor{}, chats)
			require.NoError(t, err)
			for _, session := range list {
				lines, err := target.Lines(t.Context(), session.ID, sessions.Span{To: turns})
				require.NoError(t, err)
				assert.EqualValues(t, len(lines), session.State.Lines)
				assert.EqualValues(t, len(lines), session.Inbox.First)
			}
		}
		assert.Len(t, list, chats)
	})
}

func TestARunningGatewaysStoreAndFilesAreCopied(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	running := openSQLite(t, from)
	storetest.Fill(t, running)
	require.NoError(t, os.Mkdir(filepath.Join(from, "whatsapp"), 0o700))
	large := bytes.Repeat([]byte("0123456"), 400_000)
	require.NoError(t, os.WriteFile(filepath.Join(from, "whatsapp", "large"), large, 0o600))
	device := func(dir string) *sql.DB {
		db, err := sql.Open("sqlite", filepath.Join(dir, "whatsapp", "phone.db")+"?_pragma=journal_mode(WAL)")
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, db.Close()) })
		return db
	}
	_, err := device(from).Exec("CREATE TABLE keys AS SELECT 'only in the log' AS key")
	require.NoError(t, err)

	reader, err := sqlite.OpenReader(from)
	require.NoError(t, err)
	archive := write(t, reader, from, "whatsapp", "missing")
	require.NoError(t, reader.Close())
	target := stores["redis"](t)
	require.NoError(t, backup.Restore(t.Context(), bytes.NewReader(archive), target, to))

	assert.Equal(t, storetest.Describe(t, running), storetest.Describe(t, target))
	files, err := fs.Glob(os.DirFS(to), "*/*")
	require.NoError(t, err)
	assert.Equal(t, []string{"whatsapp/large", "whatsapp/phone.db"}, files)
	restored, err := os.ReadFile(filepath.Join(to, files[0]))
	require.NoError(t, err)
	assert.True(t, bytes.Equal(large, restored))
	var key string
	require.NoError(t, device(to).QueryRow("SELECT key FROM keys").Scan(&key))
	assert.Equal(t, "only in the log", key)
}

func TestABadArchiveIsRefusedAndLeavesNothing(t *testing.T) {
	good := sample(t)
	bad := map[string][][]byte{
		"not a Switchboard backup": {nil, []byte("PK\x03\x04"), make([]byte, 1<<20)},
		"run a newer Switchboard":  {bytes.Replace(good, []byte("backup 1"), []byte("backup 99"), 1)},
	}
	for at := len(good) - 1; at > 40; at -= 1 + (len(good)-at)/3 {
		flipped := slices.Clone(good)
		flipped[at] ^= 0xff
		bad["cut short or damaged"] = append(bad["cut short or damaged"], good[:at], flipped)
	}
	onBothStores(t, func(t *testing.T, open func(*testing.T) sessions.Store) {
		target, dir := open(t), t.TempDir()
		for cause, archives := range bad {
			for _, archive := range archives {
				require.ErrorContains(t, backup.Restore(t.Context(), bytes.NewReader(archive), target, dir), cause)
				require.Equal(t, "{}", storetest.Describe(t, target))
				left, err := os.ReadDir(dir)
				require.NoError(t, err)
				require.Empty(t, left)
			}
		}
		assert.NoError(t, backup.Restore(t.Context(), bytes.NewReader(good), target, dir))
	})
}

func TestNothingIsOverwritten(t *testing.T) {
	archive := sample(t)
	onBothStores(t, func(t *testing.T, open func(*testing.T) sessions.Store) {
		target, dir := open(t), t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "device"), []byte("mine"), 0o600))
		require.ErrorContains(t, backup.Restore(t.Context(), bytes.NewReader(archive), target, dir), "device already exists")
		assert.FileExists(t, filepath.Join(dir, "device"))

		_, err := target.Remember(t.Context(), "token", "mine")
		require.NoError(t, err)
		require.ErrorIs(t, backup.Restore(t.Context(), bytes.NewReader(archive), target, t.TempDir()), sessions.ErrNotEmpty)
		assert.JSONEq(t, `{"name token": "mine"}`, storetest.Describe(t, target))
	})
}

// onRead is an empty reader that runs a function when it is reached.
type onRead func()

func (f onRead) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}

func TestAHalfRestoredRedisIsNotServedAndCanBeRestoredAgain(t *testing.T) {
	archive, server := sample(t), redistest.Start(t)
	restore := func(r io.Reader) error {
		store, err := redis.OpenToRestore(t.Context(), server.URL, quiet)
		require.NoError(t, err)
		defer func() { assert.NoError(t, store.Close()) }()
		return backup.Restore(t.Context(), r, store, t.TempDir())
	}
	require.Error(t, restore(io.MultiReader(bytes.NewReader(archive), onRead(server.Kill))))
	server.Restart()

	_, err := redis.Open(t.Context(), server.URL, quiet)
	require.ErrorContains(t, err, "a restore into it is under way or was cut short")
	require.NoError(t, restore(bytes.NewReader(archive)))
	store, err := redis.Open(t.Context(), server.URL, quiet)
	require.NoError(t, err)
	assert.Contains(t, storetest.Describe(t, store), "mi factura")
	assert.NoError(t, store.Close())
}

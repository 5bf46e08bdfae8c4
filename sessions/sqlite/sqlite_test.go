package sqlite_test

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/conversation"
	"switchboard/sessions"
	"switchboard/sessions/sqlite"
	"switchboard/sessions/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t testing.TB, dir string) *sqlite.Store {
	store, err := sqlite.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

func openFile(t *testing.T, dir string) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(dir, "switchboard.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func claim(t *testing.T, store sessions.Store, a sessions.Arrival) sessions.Work {
	a.Claim = true
	receipts, err := store.Accept(t.Context(), []sessions.Arrival{a})
	require.NoError(t, err)
	return *receipts[0].Work
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		dir := filepath.Join(t.TempDir(), "a folder?with#odd%20characters")
		return func(t *testing.T) sessions.Store { return open(t, dir) }
	})
}

func TestASecondGatewayIsRefusedButMayRecallASetting(t *testing.T) {
	dir := t.TempDir()
	_, err := open(t, dir).Remember(t.Context(), "token", "kept")
	require.NoError(t, err)

	_, err = sqlite.Open(t.Context(), dir)
	require.ErrorContains(t, err, "another gateway is using")
	token, err := sqlite.Recall(dir, "token")
	require.NoError(t, err)
	assert.Equal(t, "kept", token)
}

func TestADeadProcessesWorkIsDueAtOnce(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	work := claim(t, first, storetest.Arrival("a", "one"))
	require.NoError(t, first.Close())

	claimed, err := open(t, dir).Claim(t.Context(), []string{work.Contact.Channel}, 1)
	require.NoError(t, err)
	assert.Len(t, claimed, 1)
}

func TestANewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	_, err := openFile(t, dir).Exec("PRAGMA user_version = 2")
	require.NoError(t, err)

	_, err = sqlite.Open(t.Context(), dir)
	assert.ErrorContains(t, err, "run a newer Switchboard")
}

func TestFilesArePrivateAndKeepNothingOfAnErasedSession(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	work := claim(t, store, storetest.Arrival("MARKER", "MARKER one", "MARKER two"))
	_, err := store.Save(t.Context(), sessions.Change{Lease: work.Lease(), Number: 1, Consume: 1, Lines: []conversation.Line{{Text: "MARKER"}}})
	require.NoError(t, err)
	require.NoError(t, store.Erase(t.Context(), work.ID))

	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		require.NoError(t, err)
		assert.NotContains(t, string(content), "MARKER", file.Name())
		info, err := file.Info()
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, file.Name())
	}
}

func TestExpiredMarksArePruned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const rounds, perRound = 10, 300
		dir := t.TempDir()
		store := open(t, dir)
		for round := range rounds {
			var messages []string
			for i := range perRound {
				messages = append(messages, strconv.Itoa(i))
			}
			claim(t, store, storetest.Arrival(strconv.Itoa(round), messages...))
			time.Sleep(2 * time.Hour)
		}

		var marks int
		require.NoError(t, openFile(t, dir).QueryRow("SELECT count(*) FROM marks").Scan(&marks))
		assert.Less(t, marks, 2*perRound)
	})
}

func TestErasureLeavesNoBytesInABusyStore(t *testing.T) {
	for name, restart := range map[string]bool{"in one run": false, "after a restart": true} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			store := open(t, dir)
			files := func() []byte { // read by another process, since closing a file here would drop SQLite's locks on it
				names, _ := filepath.Glob(filepath.Join(dir, "*"))
				all, err := exec.Command("cat", names...).Output()
				require.NoError(t, err)
				return all
			}
			storetest.Erasure(t, store, files, func() sessions.Store {
				if restart {
					require.NoError(t, store.Close())
					store = open(t, dir)
				}
				return store
			})
			assertSound(t, dir)
		})
	}
}

func TestAnErasureThatAReaderHoldsUpFailsAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	store := open(t, dir)
	work := claim(t, store, storetest.Arrival("a", "MARKER"))
	reading, err := openFile(t, dir).Query("SELECT * FROM inbox")
	require.NoError(t, err)
	require.True(t, reading.Next())
	require.ErrorContains(t, store.Erase(t.Context(), work.ID), "another program is reading")
	require.NoError(t, reading.Err())
	require.NoError(t, reading.Close())

	require.ErrorIs(t, store.Erase(t.Context(), work.ID), sessions.ErrNotFound)
	log, err := os.ReadFile(filepath.Join(dir, "switchboard.db-wal"))
	require.NoError(t, err)
	assert.Empty(t, log)
}

func assertSound(t *testing.T, dir string) {
	var verdict string
	require.NoError(t, openFile(t, dir).QueryRow("PRAGMA integrity_check").Scan(&verdict))
	assert.Equal(t, "ok", verdict)
}

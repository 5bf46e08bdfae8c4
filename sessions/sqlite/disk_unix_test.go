//go:build unix

package sqlite_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/sessions"
	"switchboard/sessions/storetest"
)

func TestAFullDiskLosesNothingAcknowledged(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	lift := func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
	defer lift()
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2 << 20, Max: usual.Max}))

	storetest.FullDisk(t, store, func() sessions.Store {
		_, err := store.Get(t.Context(), storetest.Arrival("0").Session)
		require.NoError(t, err, "a full store can be read")
		lift()
		return store
	})
	assertSound(t, dir)
}

package whatsapp_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/backup"
	"switchboard/sessions/sqlite"
)

func TestALiveBackupRestoresTheDeviceElsewhere(t *testing.T) {
	linked(t, func(f *fixture) {
		f.hearOne(f.from(ana, text("before")))
		require.NoError(f, f.send(toAna, "a.1"))
		store, err := sqlite.Open(f.Context(), f.TempDir())
		require.NoError(f, err)
		defer func() { assert.NoError(f, store.Close()) }()

		var archive bytes.Buffer
		require.NoError(f, backup.Write(f.Context(), &archive, store, f.options.DataDir, "whatsapp"))
		assert.NoError(f, f.send(toAna, "a.2"), "the gateway goes on")

		f.options.DataDir = f.TempDir()
		require.NoError(f, backup.Restore(f.Context(), &archive, store, f.options.DataDir))
		f.restart()
		assert.Equal(f, "after", f.hearOne(f.from(ana, text("after"))).Text)
		assert.Empty(f, f.hear(with(f.fromOwner(ana, text("hello")), "id", f.sent[0].id)), "an echo is still known")
	})
}

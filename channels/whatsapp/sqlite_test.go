package whatsapp_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels/whatsapp"
)

func TestALiveBackupRestoresTheDeviceElsewhere(t *testing.T) {
	linked(t, func(f *fixture) {
		f.hearOne(f.from(ana, text("before")))
		require.NoError(f, f.send(toAna, "a.1"))

		backup := filepath.Join(f.TempDir(), "Ana's copy?.db")
		found, err := whatsapp.Backup(f.Context(), f.options.DataDir, "phone", backup)
		require.NoError(f, err)
		require.True(f, found)
		info, err := os.Stat(backup)
		require.NoError(f, err)
		assert.Equal(f, fs.FileMode(0o600), info.Mode())
		_, err = whatsapp.Backup(f.Context(), f.options.DataDir, "phone", backup)
		assert.ErrorIs(f, err, fs.ErrExist)
		assert.NoError(f, f.send(toAna, "a.2"), "the gateway goes on")

		f.options.DataDir = f.TempDir()
		restored := whatsapp.DevicePath(f.options.DataDir, "phone")
		require.NoError(f, os.MkdirAll(filepath.Dir(restored), 0o700))
		require.NoError(f, os.Rename(backup, restored))
		f.restart()
		assert.Equal(f, "after", f.hearOne(f.from(ana, text("after"))).Text)
		assert.Empty(f, f.hear(with(f.fromOwner(ana, text("hello")), "id", f.sent[0].id)), "an echo is still known")
	})
}

func TestABackupOfNoDeviceOrOfADamagedOneLeavesNoFile(t *testing.T) {
	dataDir, backup := t.TempDir(), filepath.Join(t.TempDir(), "copy.db")
	found, err := whatsapp.Backup(t.Context(), dataDir, "phone", backup)
	require.NoError(t, err)
	assert.False(t, found)

	device := whatsapp.DevicePath(dataDir, "phone")
	require.NoError(t, os.MkdirAll(filepath.Dir(device), 0o700))
	require.NoError(t, os.WriteFile(device, []byte("some other file"), 0o600))
	_, err = whatsapp.Backup(t.Context(), dataDir, "phone", backup)
	assert.ErrorContains(t, err, "not a database")
	assert.NoFileExists(t, backup)
}

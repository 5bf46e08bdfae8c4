package webtest

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/router"
	"switchboard/sessions"
)

// Worked stores a team's tally of some days ago, as another gateway would have.
func (g *Gateway) Worked(team string, daysAgo int, tally router.Tally) {
	tally.Team, tally.Day = team, time.Now().UTC().AddDate(0, 0, -daysAgo).Format(time.DateOnly)
	body, err := json.Marshal(tally)
	require.NoError(g.t, err)
	require.NoError(g.t, g.Store.Write(g.t.Context(), sessions.Document{Kind: "tally", Name: tally.Day + "/" + team + "/" + tally.Project + "/" + rand.Text(), Body: body}))
}

// Folder makes a folder with files, given by path, and returns where it is.
func Folder(t testing.TB, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		name = filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o750))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	return folder
}

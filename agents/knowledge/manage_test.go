package knowledge_test

import (
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/knowledge"
	"switchboard/documents"
)

const lockPrice = "Name,Price\nLock,45\n"

func managed(t *testing.T, paths ...string) *knowledge.Index {
	t.Helper()
	return open(t, knowledge.Options{Paths: paths, Log: slog.New(slog.DiscardHandler)})
}

func TestFilesAreListedWithWhatTheyGave(t *testing.T) {
	dir := folder(t, map[string]string{"a/prices.csv": lockPrice, "bad.txt": "\x00"})
	alone := filepath.Join(folder(t, map[string]string{"jobs.md": jobs}), "jobs.md")
	index := managed(t, dir, alone)

	files := index.Files()

	require.Len(t, files, 3)
	info, err := os.Stat(filepath.Join(dir, "a/prices.csv"))
	require.NoError(t, err)
	assert.Equal(t, knowledge.File{Folder: dir, Name: "a/prices.csv", Size: 19, Modified: info.ModTime(), Rows: 1}, files[0])
	assert.Regexp(t, "^line 1 is neither UTF-8", files[1].Problem)
	assert.Equal(t, knowledge.File{Name: "jobs.md", Size: int64(len(jobs)), Modified: files[2].Modified, Passages: 2}, files[2])
	assert.Equal(t, []string{dir}, index.Folders())
}

func TestAPutOrADeleteShowsInTheNextSearchAndAfterARestart(t *testing.T) {
	dir := folder(t, map[string]string{"prices.csv": lockPrice, "old.xls": "x"})
	index := managed(t, dir)

	require.NoError(t, index.Put(t.Context(), dir, "prices.csv", strings.NewReader("Name,Price\nLock,49\n")))
	require.NoError(t, index.Put(t.Context(), dir, "taller/guía.md", strings.NewReader("Oil a lock.")))
	require.NoError(t, index.Delete(t.Context(), dir, "old.xls"))

	want := []string{"taller/guía.md|guía|Oil a lock.", "prices.csv|prices|Name: Lock | Price: 49"}
	assert.Equal(t, want, find(t, index, "lock"))
	assert.Equal(t, want, find(t, load(t, dir), "lock"))

	require.NoError(t, index.Delete(t.Context(), dir, "prices.csv"))
	assert.Equal(t, want[:1], find(t, index, "lock"))
	assert.ErrorIs(t, index.Delete(t.Context(), dir, "prices.csv"), fs.ErrNotExist)
}

func TestARefusedUploadChangesNothing(t *testing.T) {
	dir := folder(t, map[string]string{"prices.csv": lockPrice})
	index := managed(t, dir)

	for _, c := range []struct{ name, content, cause string }{
		{"prices.csv", "Name,Price\n\"Lock,1\n", "line 2"},
		{"prices.csv", strings.Repeat("x", documents.MaxBytes+1), "larger than 32 MiB"},
		{"blank.md", " \n", "no text"},
		{"run.sh", "echo", "only Markdown"},
	} {
		err := index.Put(t.Context(), dir, c.name, strings.NewReader(c.content))

		assert.ErrorIs(t, err, knowledge.ErrRefused)
		assert.ErrorContains(t, err, c.cause)
	}
	cut := io.MultiReader(strings.NewReader("Name,Price\nLock,4"), iotest.ErrReader(io.ErrUnexpectedEOF))
	assert.ErrorIs(t, index.Put(t.Context(), dir, "prices.csv", cut), io.ErrUnexpectedEOF)

	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	assert.Equal(t, []string{"prices.csv|prices|Name: Lock | Price: 45"}, find(t, load(t, dir), "lock"))
}

func TestNothingOutsideTheFoldersIsChanged(t *testing.T) {
	parent := folder(t, map[string]string{"set/dir.md/a.md": "a", "outside.md": "kept", "other/outside.md": "kept"})
	dir := filepath.Join(parent, "set")
	require.NoError(t, os.Symlink(filepath.Join(parent, "other"), filepath.Join(dir, "link")))
	require.NoError(t, os.Symlink("../outside.md", filepath.Join(dir, "linked.md")))
	index := managed(t, dir)

	for _, name := range []string{
		"../outside.md", filepath.Join(parent, "outside.md"), `..\outside.md`, "link/outside.md", "link/new/a.md",
		"", ".", "dir.md", ".hidden.md", ".git/a.md", "a\n.md", strings.Repeat("a", 200) + ".md", strings.Repeat("a/", 8) + "a.md",
	} {
		assert.ErrorIs(t, index.Put(t.Context(), dir, name, strings.NewReader("new")), knowledge.ErrRefused, name)
		assert.ErrorIs(t, index.Delete(t.Context(), dir, name), knowledge.ErrRefused, name)
	}
	assert.ErrorIs(t, index.Put(t.Context(), parent, "outside.md", strings.NewReader("new")), knowledge.ErrRefused)
	require.NoError(t, index.Put(t.Context(), dir, "linked.md", strings.NewReader("new")), "it replaces the link")

	assert.Len(t, find(t, load(t, filepath.Join(parent, "outside.md"), filepath.Join(parent, "other")), "kept"), 2)
}

func TestASearchDuringUploadsSeesOneWholeVersion(t *testing.T) {
	dir := folder(t, map[string]string{"prices.csv": lockPrice})
	index := managed(t, dir)
	var all sync.WaitGroup
	for price := range 10 {
		all.Go(func() {
			assert.NoError(t, index.Put(t.Context(), dir, "prices.csv", strings.NewReader(fmt.Sprint("Name,Price\nLock,", price))))
		})
		all.Go(func() {
			for range 20 {
				assert.Regexp(t, `^prices.csv\|prices\|Name: Lock \| Price: \d+$`, strings.Join(find(t, index, "lock"), "\n"))
			}
		})
	}
	all.Wait()

	assert.Equal(t, find(t, load(t, dir), "lock"), find(t, index, "lock"))
}

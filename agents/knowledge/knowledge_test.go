package knowledge_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"switchboard/agents"
	"switchboard/agents/knowledge"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const guide = "---\nlayout: page\n---\nWelcome.\n\n# Workshop\n\n## Brakes ##\n\nWe replace the pads.\n\n```\n# no heading\n```\n\n" +
	"Gears\n-----\n- We adjust them,\n- and check the brakes.\n\n## Closed on Sundays\n\n# Café\n\nCoffee is free."

func folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func load(t testing.TB, paths ...string) *knowledge.Index {
	t.Helper()
	index, err := knowledge.Open(t.Context(), knowledge.Options{Paths: paths})
	require.NoError(t, err)
	require.NoError(t, index.Problems())
	t.Cleanup(func() { assert.NoError(t, index.Close()) })
	return index
}

func open(t testing.TB, options knowledge.Options) *knowledge.Index {
	t.Helper()
	index, err := knowledge.Open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, index.Close()) })
	return index
}

func call(t testing.TB, tools agents.Toolbox, name, arguments string) agents.Result {
	t.Helper()
	actions, err := tools.Actions(t.Context())
	require.NoError(t, err)
	at := slices.IndexFunc(actions, func(a agents.Action) bool { return a.Name == name })
	require.GreaterOrEqual(t, at, 0, "no tool "+name)
	result, err := actions[at].Run(t.Context(), agents.Invocation{Arguments: []byte(arguments)})
	require.NoError(t, err)
	return result
}

// find lists the passages for a query as source|title|text.
func find(t testing.TB, index agents.Knowledge, query string) []string {
	t.Helper()
	passages, err := index.Search(t.Context(), query)
	assert.NoError(t, err)
	var found []string
	for _, p := range passages {
		found = append(found, p.Source+"|"+p.Title+"|"+p.Text)
	}
	return found
}

func TestAFileIsSearchedByHeadingHoweverItWasSaved(t *testing.T) {
	windows := strings.ReplaceAll(guide, "\n", "\r\n")
	little, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	big, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(guide)
	require.NoError(t, err)

	for name, content := range map[string]string{"UTF-8": guide, "BOM and CRLF": "\ufeff" + windows, "UTF-16LE": little, "UTF-16BE": big} {
		t.Run(name, func(t *testing.T) {
			index := load(t, folder(t, map[string]string{"guide.md": content}))

			assert.Equal(t, []string{
				"guide.md|Workshop › Brakes|We replace the pads.\n\n```\n# no heading\n```",
				"guide.md|Workshop › Gears|- We adjust them,\n- and check the brakes.",
			}, find(t, index, "my BRAKING is poor"))
			assert.Equal(t, []string{"guide.md|Café|Coffee is free."}, find(t, index, "cafe"))
			assert.Equal(t, []string{"guide.md|guide|Welcome."}, find(t, index, "wélcome"))
			assert.Equal(t, []string{"guide.md|Workshop › Closed on Sundays|Closed on Sundays"}, find(t, index, "Sunday?"))
			assert.Empty(t, find(t, index, "layout"))
			assert.Empty(t, find(t, index, "Hi, is it on the, and we?"))
		})
	}
}

func TestNoWordOfAMarkdownFileIsLost(t *testing.T) {
	line := rapid.SampledFrom([]string{"", "# a", "## b", "#", "===", "---", "text", "  # c", "> # d", "- e", "-", "  - > h", "\t- f", "```", "<div>", "[x]: y", "    g"})
	file := filepath.Join(t.TempDir(), "page.md")
	rapid.Check(t, func(r *rapid.T) {
		before, after := rapid.SliceOfN(line, 0, 6).Draw(r, "before"), rapid.SliceOfN(line, 0, 6).Draw(r, "after")
		content := strings.Join(before, "\n") + "\n" + line.Draw(r, "start") + " needle\n" + strings.Join(after, "\n")
		require.NoError(r, os.WriteFile(file, []byte(content), 0o600))
		index, err := knowledge.Open(t.Context(), knowledge.Options{Paths: []string{file}})
		require.NoError(r, err)
		require.NoError(r, index.Problems())
		defer func() { assert.NoError(r, index.Close()) }()

		assert.NotEmpty(r, find(t, index, "needle"))
	})
}

func TestDeepNestingDoesNotStallLoading(t *testing.T) {
	index := load(t, folder(t, map[string]string{"thread.md": strings.Repeat("> - ", 200_000) + "needle"}))

	assert.Len(t, find(t, index, "needle"), 1)
}

func TestALongSectionIsCutAtItsBestGaps(t *testing.T) {
	paragraph := strings.Repeat("Chains wear out. ", 40) + "Oil them."
	index := load(t, folder(t, map[string]string{
		"care.txt":  strings.Repeat(paragraph+"\n\n", 5),
		"solid.txt": "x" + strings.Repeat("é", 1000),
	}))

	want := "care.txt|care|" + paragraph
	assert.Equal(t, []string{want, want, want}, find(t, index, "chain"))
	assert.Equal(t, []string{"solid.txt|solid|x" + strings.Repeat("é", 599), "solid.txt|solid|" + strings.Repeat("é", 401)}, find(t, index, "solid"))
}

func TestACustomersWordsAreNeverQuerySyntax(t *testing.T) {
	index := load(t, folder(t, map[string]string{"guide.md": guide}))
	syntax := rapid.SampledFrom([]string{`"`, "'", "*", "NOT ", " NEAR(", " AND ", "title:", "^", "-", "{", "\x00", "\xff", "＂"})

	rapid.Check(t, func(r *rapid.T) {
		noise := strings.Join(rapid.SliceOf(rapid.OneOf(syntax, rapid.String())).Draw(r, "noise"), "")

		found, err := index.Search(t.Context(), "NOT coffee "+noise)

		require.NoError(r, err)
		assert.Contains(r, found, agents.Passage{Source: "guide.md", Title: "Café", Text: "Coffee is free."})
	})
}

func TestFoldersAreReadThroughLinksOnceAndWithoutLitter(t *testing.T) {
	dir := folder(t, map[string]string{"a/b.TXT": "# tyre", ".draft.md": "tyre", ".git/index": "\x00", "empty.md": "", "~$prices.xlsx": "", "Thumbs.db": ""})
	outside := folder(t, map[string]string{"linked.md": "tyre tube"})
	require.NoError(t, os.Symlink(outside, filepath.Join(dir, "more")))
	require.NoError(t, os.Symlink(dir, filepath.Join(dir, "a", "loop")))
	file := filepath.Join(dir, "a", "b.TXT")

	assert.Equal(t, []string{"a/b.TXT|b|# tyre", "more/linked.md|linked|tyre tube"}, find(t, load(t, dir, file), "tyres"))
	assert.Equal(t, []string{"b.TXT|b|# tyre"}, find(t, load(t, file), "tyres"))
}

func TestEveryFileThatCannotBeReadIsNamedWithItsCause(t *testing.T) {
	dir := folder(t, map[string]string{
		"prices.xls": "x", "list.csv": "a,b\n1,2,3", "latin.txt": "caf\xe9", "binary.md": "a\x00b\x00", "huge.txt": strings.Repeat("x", 32<<20+1),
	})

	index, err := knowledge.Open(t.Context(), knowledge.Options{Paths: []string{dir, filepath.Join(dir, "gone")}})
	require.NoError(t, err)
	err = index.Problems()
	require.NoError(t, index.Close())

	for _, problem := range []string{"prices.xls: only Markdown", "list.csv: line 2", "latin.txt: line 1 is neither UTF-8", "binary.md: line 1 is neither", "huge.txt: it is larger than 32 MiB", "gone: "} {
		assert.ErrorContains(t, err, filepath.Join(dir, problem))
	}
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestCancelledSearchesLeaveTheIndexWhole(t *testing.T) {
	index := load(t, folder(t, map[string]string{"guide.md": guide}))
	var searches sync.WaitGroup
	for range 50 {
		ctx, cancel := context.WithCancel(t.Context())
		searches.Go(func() { _, _ = index.Search(ctx, "brakes") })
		searches.Go(cancel)
		searches.Go(func() { assert.Len(t, find(t, index, "brakes"), 2) })
	}
	searches.Wait()
}

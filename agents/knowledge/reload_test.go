package knowledge_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/knowledge"
)

// running is an index that follows its files, on a fake clock.
func running(t *testing.T, options knowledge.Options) *knowledge.Index {
	t.Helper()
	options.Log = slog.New(slog.DiscardHandler)
	index := open(t, options)
	var run sync.WaitGroup
	run.Go(func() { index.Run(t.Context()) })
	t.Cleanup(run.Wait)
	synctest.Wait()
	return index
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestAChangedFolderLeavesNothingStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := folder(t, map[string]string{"prices.csv": "Name,Price\nLock,45\nBell,5\n", "sale.md": "Every lock is half price."})
		index := running(t, knowledge.Options{Paths: []string{dir}})
		write := func(name, content string) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
			pass(2 * time.Second)
		}

		require.NoError(t, os.Remove(filepath.Join(dir, "sale.md")))
		write("prices.csv", "Name,Price\nLock,49\n")
		write("new.txt", "Pumps are in.")
		assert.Equal(t, []string{"prices.csv|prices|Name: Lock | Price: 49"}, find(t, index, "lock or bell"))
		assert.Contains(t, call(t, index, knowledge.LookupTool, `{"value":"bell"}`).Text, "No row matches")
		assert.Len(t, find(t, index, "pump"), 1)

		write("prices.csv", "Name,Price\n\"Lock,52\n")
		assert.Empty(t, find(t, index, "lock"), "the old price is not quoted")
		assert.ErrorContains(t, index.Problems(), "prices.csv: line 2")
		assert.Len(t, find(t, index, "pump"), 1)

		write("prices.csv", "Name,Price\nLock,52\n")
		assert.Equal(t, []string{"prices.csv|prices|Name: Lock | Price: 52"}, find(t, index, "lock"))
		assert.NoError(t, index.Problems())
	})
}

// topics is an embedder that knows two meanings.
type topics struct {
	texts atomic.Int64
	down  atomic.Bool
}

func (*topics) Name() string { return "topics" }

func (e *topics) Embed(_ context.Context, texts []string) ([][]float32, error) {
	if e.down.Load() {
		return nil, errors.New("no answer")
	}
	e.texts.Add(int64(len(texts)))
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		if vectors[i] = []float32{1, 0}; strings.Contains(text, "Puncture") || strings.Contains(text, "flat") {
			vectors[i] = []float32{0, 1}
		}
	}
	return vectors, nil
}

const jobs = "# Puncture\nA new tube.\n# Brakes\nNew pads.\n"

func TestMeaningFindsWhatWordsMissAndEachPassageIsPaidForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		embedder, dir := &topics{}, folder(t, map[string]string{"a.md": jobs})
		options := knowledge.Options{Paths: []string{dir}, Embedder: embedder, CacheDir: t.TempDir()}
		require.NoError(t, open(t, options).Embed(t.Context()))
		assert.EqualValues(t, 2, embedder.texts.Swap(0))

		restarted := running(t, options)
		assert.Zero(t, embedder.texts.Load())
		assert.Equal(t, []string{"a.md|Puncture|A new tube."}, find(t, restarted, "flat"))
		assert.Len(t, find(t, restarted, "flat pads"), 2)

		embedder.texts.Store(0)
		require.NoError(t, restarted.Put(t.Context(), dir, "a.md", strings.NewReader(strings.Replace(jobs, "tube", "patch", 1))))
		synctest.Wait()
		assert.EqualValues(t, 1, embedder.texts.Load())
		assert.Equal(t, []string{"a.md|Puncture|A new patch."}, find(t, restarted, "flat"))
	})
}

func TestWordsAloneServeWhileTheEmbedderIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		embedder := &topics{}
		embedder.down.Store(true)
		index := running(t, knowledge.Options{Paths: []string{folder(t, map[string]string{"a.md": jobs})}, Embedder: embedder, CacheDir: t.TempDir()})
		assert.Equal(t, []string{"a.md|Brakes|New pads."}, find(t, index, "flat pads"))

		embedder.down.Store(false)
		pass(time.Minute)
		assert.Len(t, find(t, index, "flat pads"), 2)

		embedder.down.Store(true)
		assert.Equal(t, []string{"a.md|Brakes|New pads."}, find(t, index, "flat pads"))
	})
}

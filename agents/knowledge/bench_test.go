package knowledge_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/agents/knowledge"
)

var sizes = []int{10_000, 100_000}

// writer draws made-up words by Zipf's law, from a vocabulary of 200,000. The hundred commonest words
// of a language are filler, which is not indexed, so it starts below them.
type writer struct {
	random *rand.Rand
	ranks  *rand.Zipf
}

func newWriter(seed uint64) writer {
	random := rand.New(rand.NewPCG(seed, seed))
	return writer{random, rand.NewZipf(random, 1.05, 100, 200_000)}
}

func (w writer) words(count int) string {
	const consonants, vowels = "bdfgklmnprtvz", "aiou"
	var text []byte
	for range count {
		for n := w.ranks.Uint64() + 52; n > 0; n /= 52 {
			text = append(text, consonants[n%13], vowels[n/13%4])
		}
		text = append(text, ' ')
	}
	return strings.TrimSpace(string(text))
}

// prose is a folder of passages, each with 3 keywords in its heading and 40 to 100 below.
func prose(b *testing.B, count int) string {
	w, files := newWriter(1), map[string]string{}
	for file := range count / 500 {
		var text strings.Builder
		for range 500 {
			fmt.Fprintf(&text, "## %s\n\n%s\n\n", w.words(3), w.words(40+w.random.IntN(61)))
		}
		files[fmt.Sprint(file, ".md")] = text.String()
	}
	return folder(b, files)
}

func priceList(b *testing.B, count int) string {
	w := newWriter(1)
	var text strings.Builder
	text.WriteString("SKU;Name;Category;Price;Stock;Details\n")
	for i := range count {
		fmt.Fprintf(&text, "A%06d;%s;group%d;%d,%02d;%d;%s\n", i, w.words(3), i%50, w.random.IntN(2000), i%100, i%30, w.words(8))
	}
	return folder(b, map[string]string{"prices.csv": text.String()})
}

// percentiles reports the median and the 95th percentile of a step.
func percentiles(b *testing.B, step func()) {
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		step()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// BenchmarkOpen counts Go's heap, and so not SQLite's index.
func BenchmarkOpen(b *testing.B) {
	for _, kind := range []struct {
		name string
		make func(*testing.B, int) string
	}{{"passages", prose}, {"rows", priceList}} {
		for _, size := range sizes {
			b.Run(fmt.Sprint(kind.name, "/", size), func(b *testing.B) {
				dir, held := kind.make(b, size), 0.0
				for b.Loop() {
					before := heap()
					index, err := knowledge.Open(b.Context(), knowledge.Options{Paths: []string{dir}})
					require.NoError(b, err)
					require.NoError(b, index.Problems())
					held = heap() - before
					require.NoError(b, index.Close())
				}
				b.ReportMetric(held, "heap-MB")
			})
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			index := load(b, prose(b, size))
			for _, words := range []int{1, 2, 4, 8, 16} {
				b.Run(fmt.Sprint(words, "keywords"), func(b *testing.B) {
					w := newWriter(2)
					percentiles(b, func() { find(b, index, w.words(words)) })
				})
			}
		})
	}
}

// noise is an embedder that takes almost no time.
type noise struct{ size int }

func (noise) Name() string { return "noise" }

func (n noise) Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		seed := fnv.New64()
		seed.Write([]byte(text))
		random := rand.New(rand.NewPCG(seed.Sum64(), 0))
		vectors[i] = make([]float32, n.size)
		for j := range vectors[i] {
			vectors[i][j] = random.Float32() - 0.5
		}
	}
	return vectors, nil
}

func BenchmarkBlendedSearch(b *testing.B) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			index := open(b, knowledge.Options{Paths: []string{prose(b, size)}, Embedder: noise{1536}, CacheDir: b.TempDir()})
			require.NoError(b, index.Embed(b.Context()))
			w := newWriter(2)
			percentiles(b, func() { find(b, index, w.words(4)) })
		})
	}
}

func BenchmarkRows(b *testing.B) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			index, w := load(b, priceList(b, size)), newWriter(2)
			lookup := func(format string, value any) {
				require.False(b, call(b, index, knowledge.LookupTool, fmt.Sprintf(format, value)).Failed)
			}
			b.Run("sku", func(b *testing.B) { percentiles(b, func() { lookup(`{"value":"A%06d"}`, w.random.IntN(size)) }) })
			b.Run("contains", func(b *testing.B) {
				percentiles(b, func() { lookup(`{"filters":[{"column":"Name","contains":%q}]}`, w.words(1)) })
			})
			b.Run("range", func(b *testing.B) {
				percentiles(b, func() {
					lookup(`{"filters":[{"column":"Category","equals":"group7"},{"column":"Price","max":%d}]}`, w.random.IntN(2000))
				})
			})
			b.Run("search", func(b *testing.B) { percentiles(b, func() { find(b, index, w.words(4)) }) })
		})
	}
}

package knowledge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	blendDepth     = 20  // how many of each ranking's best are blended
	passagesAtOnce = 256 // embedded between two writes to the cache
	maxQueryBytes  = 2000
	queryTimeout   = 2 * time.Second
	batchTimeout   = 5 * time.Minute
	embedderPause  = 30 * time.Second // after a failure
)

// Embedder turns texts into vectors that are close when their meanings are. It is called concurrently.
type Embedder interface {
	// Name tells the model from any other, since their vectors cannot be compared.
	Name() string
	// Embed returns a vector for each text, in order. Its errors hold no secret.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// vector has length 1.
type vector []float32

func (v vector) dot(w vector) float64 {
	var a, b, c, d float32 // four sums run side by side
	for ; len(v) >= 4 && len(w) >= 4; v, w = v[4:], w[4:] {
		a, b, c, d = a+v[0]*w[0], b+v[1]*w[1], c+v[2]*w[2], d+v[3]*w[3]
	}
	for i := range v {
		a += v[i] * w[i]
	}
	return float64(a + b + c + d)
}

func embed(ctx context.Context, embedder Embedder, texts []string, timeout time.Duration) ([]vector, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	given, err := embedder.Embed(ctx, texts)
	if err != nil {
		return nil, fmt.Errorf("embedding with %s: %w", embedder.Name(), err)
	}
	if len(given) != len(texts) {
		return nil, fmt.Errorf("embedding with %s: it gave %d vectors for %d texts", embedder.Name(), len(given), len(texts))
	}
	vectors := make([]vector, len(given))
	for i, v := range given {
		length := math.Sqrt(vector(v).dot(v))
		if length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
			return nil, fmt.Errorf("embedding with %s: it gave a vector that is empty or not finite", embedder.Name())
		}
		vectors[i] = make(vector, len(v))
		for j := range v {
			vectors[i][j] = v[j] / float32(length)
		}
	}
	return vectors, nil
}

// Embed gives each passage its vector, from the cache or else the embedder, if there is one. Run calls it too.
// Searches go on meanwhile, and whatever it has done is kept if it fails.
func (x *Index) Embed(ctx context.Context) (err error) {
	s := x.current.Load()
	if x.options.Embedder == nil || s == nil {
		return nil
	}
	cache, err := openCache(x.options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cache.close()) }()

	text := func(place int) string { return s.passages[place].Title + "\n" + s.passages[place].Text }
	keys := make([]cacheKey, len(s.passages))
	for place := range keys {
		keys[place] = cache.key(text(place))
	}
	// A file that is unreadable for a while is not paid for again.
	vectors, err := cache.load(keys, x.Problems() == nil)
	if err != nil {
		return err
	}
	show := func() { s.vectors.Store(new(slices.Clone(vectors))) }
	show()
	var missing []int
	for place, v := range vectors {
		if v == nil {
			missing = append(missing, place)
		}
	}
	for places := range slices.Chunk(missing, passagesAtOnce) {
		if x.current.Load() != s {
			return nil // the files have changed, and Run starts over
		}
		texts, textKeys := make([]string, len(places)), make([]cacheKey, len(places))
		for i, place := range places {
			texts[i], textKeys[i] = text(place), keys[place]
		}
		fresh, err := embed(ctx, x.options.Embedder, texts, batchTimeout)
		if err != nil {
			return err
		}
		if err := cache.save(textKeys, fresh); err != nil {
			return err
		}
		for i, place := range places {
			vectors[place] = fresh[i]
		}
		show()
	}
	return nil
}

func (x *Index) keepEmbedded(ctx context.Context) {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = embedderPause, 10*time.Minute
	for {
		var retry <-chan time.Time
		if err := x.Embed(ctx); err == nil {
			pause.Reset()
		} else if ctx.Err() == nil {
			x.options.Log.Warn("some passages are searched by words alone for now", "error", err)
			retry = time.After(pause.NextBackOff())
		}
		select {
		case <-ctx.Done():
			return
		case <-x.changed:
		case <-retry:
		}
	}
}

// meaningOf returns a query's vector, or nil if the set is to be searched by words alone.
// Known holds what each model has made of this query so far.
func (x *Index) meaningOf(ctx context.Context, query string, known map[string]vector) vector {
	s := x.current.Load()
	if s == nil || s.vectors.Load() == nil || time.Now().UnixNano() < x.embedAfter.Load() {
		return nil
	}
	vectors := *s.vectors.Load()
	first := slices.IndexFunc(vectors, func(v vector) bool { return v != nil })
	if query = strings.TrimSpace(strings.ToValidUTF8(query[:min(len(query), maxQueryBytes)], "")); first < 0 || query == "" {
		return nil
	}
	model := x.options.Embedder.Name()
	if meaning, ok := known[model]; ok {
		return meaning
	}
	given, err := embed(ctx, x.options.Embedder, []string{query}, queryTimeout)
	if err == nil && len(given[0]) != len(vectors[first]) {
		err = fmt.Errorf("%s now gives vectors of another size: delete %s and restart", model, cachePath(x.options))
	}
	if err == nil {
		known[model] = given[0]
	} else if known[model] = nil; ctx.Err() == nil {
		x.embedAfter.Store(time.Now().Add(embedderPause).UnixNano())
		x.options.Log.Warn("searching by words alone for now", "error", err)
	}
	return known[model]
}

// nearest compares a meaning with every vector.
func nearest(vectors []vector, meaning vector) []hit {
	hits := make([]hit, 0, blendDepth+1)
	for place, v := range vectors {
		if len(v) != len(meaning) {
			continue
		}
		if h := (hit{place, v.dot(meaning)}); h.score > 0 && (len(hits) < blendDepth || h.score > hits[blendDepth-1].score) {
			at, _ := slices.BinarySearchFunc(hits, h, bestFirst)
			hits = slices.Insert(hits, at, h)
			hits = hits[:min(len(hits), blendDepth)]
		}
	}
	return hits
}

// blend is reciprocal rank fusion, which needs no common scale for the two kinds of score.
func blend(rankings ...[]hit) []hit {
	const damping = 10
	var all []hit
	for _, ranking := range rankings {
		for rank, h := range ranking {
			at := slices.IndexFunc(all, func(other hit) bool { return other.place == h.place })
			if at < 0 {
				at, all = len(all), append(all, hit{place: h.place})
			}
			all[at].score += 1 / float64(damping+rank)
		}
	}
	slices.SortFunc(all, bestFirst)
	return all
}

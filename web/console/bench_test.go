package console_test

import (
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/sessions"
	"switchboard/sessions/redis"
	"switchboard/sessions/redis/redistest"
	"switchboard/sessions/sqlite"
	"switchboard/web/api"
	"switchboard/web/webtest"
)

const originals = 1000

// BenchmarkPages reports a page's median time among 1,000 sessions and among 100,000, on each store.
// It asks the two gateways by turns, so that a busy machine slows both alike.
func BenchmarkPages(b *testing.B) {
	records, session := converse(b)
	for _, kind := range []string{"sqlite", "redis"} {
		b.Run(kind, func(b *testing.B) {
			small := openShop(b, webtest.Options{Store: filled(b, kind, records, originals)})
			large := openShop(b, webtest.Options{Store: filled(b, kind, records, 100*originals)})
			for _, page := range []struct{ name, path, shows string }{
				{"list", "/console", "Everyone else"},
				{"filter", "/console?handling=workshop", "Bring it in"},
				{"search-common", "/console?search=mario", "Mario Example"},
				{"search-rare", "/console?search=zuleika", "Zuleika Example"},
				{"search-rare-with-common-start", "/console?search=marisol", "Marisol Example"},
				{"session", pageOf(session), "Bring it in"},
			} {
				b.Run(page.name, func(b *testing.B) {
					var few, many []float64
					for b.Loop() {
						few, many = append(few, milliseconds(b, small, page.path, page.shows)), append(many, milliseconds(b, large, page.path, page.shows))
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(median(few), "ms/1k")
					b.ReportMetric(median(many), "ms/100k")
					b.ReportMetric(median(many)/median(few), "ratio")
				})
			}
		})
	}
}

func milliseconds(b *testing.B, s shop, path, shows string) float64 {
	request, response := httptest.NewRequestWithContext(b.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+webtest.Token)
	began := time.Now()
	s.Handler.ServeHTTP(response, request)
	took := time.Since(began)
	require.Contains(b, response.Body.String(), shows)
	return took.Seconds() * 1000
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// converse has a gateway answer customers, of whom 1 in 40 asks for a person and 1 in 10 is a Mario.
// The two with rare names come first in the result.
func converse(b *testing.B) (records []sessions.StoredSession, last api.Transcript) {
	s := openShop(b, webtest.Options{})
	rare := map[sessions.ID]bool{}
	for i := range originals - 2 {
		name, text := "Ana Example", []string{"hello", "my brakes squeak", "my invoice"}[i%3]
		if i%10 == 0 {
			name = "Mario Example"
		} else if i%40 == 1 {
			text = "get me the manager"
		}
		s.chat(strconv.Itoa(600_000_000+i), name, text)
	}
	for i, name := range []string{"Zuleika Example", "Marisol Example"} {
		last = s.chat(strconv.Itoa(i), name, "hello", "my invoice", "my brakes squeak")
		rare[sessions.ID(last.ID)] = true
	}
	require.NoError(b, s.Store.Export(b.Context(), func(record sessions.Record) error {
		if stored := record.Session; stored != nil && rare[stored.ID] {
			records = append([]sessions.StoredSession{*stored}, records...)
		} else if stored != nil {
			records = append(records, *stored)
		}
		return nil
	}))
	require.Len(b, records, originals)
	return records, last
}

// filled is a store with the records, and then ever older copies of all but the two rare ones.
func filled(b *testing.B, kind string, records []sessions.StoredSession, count int) (store sessions.Store) {
	var err error
	if kind == "redis" {
		store, err = redis.Open(b.Context(), redistest.Start(b).URL, slog.New(slog.DiscardHandler))
	} else {
		store, err = sqlite.Open(b.Context(), b.TempDir())
	}
	require.NoError(b, err)
	require.NoError(b, store.Import(b.Context(), func(yield func(sessions.Record, error) bool) {
		for i, more := 0, true; i < count && more; i++ {
			stored := records[min(i, 2+(i+originals-4)%(originals-2))]
			if age := int64(i/originals) * time.Hour.Microseconds(); age > 0 {
				stored.ID = sessions.ID(fmt.Sprintf("%s%06d", stored.ID[:len(stored.ID)-6], i))
				stored.LastMessage, stored.Places = stored.LastMessage-age, maps.Clone(stored.Places)
				for label := range stored.Places {
					stored.Places[label] -= age
				}
			}
			more = yield(sessions.Record{Session: &stored}, nil)
		}
	}))
	return store
}

package benchmarks

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkChannel compares a whole turn on each channel with one on Telegram, by polling. The model answers at once.
// By default it is streamed only for the web chat, whose visitor watches; a name says where both sides are set otherwise.
func BenchmarkChannel(b *testing.B) {
	for _, store := range stores {
		for _, l := range []load{{exchange: small, chats: 50, turns: 6}, {exchange: large, chats: 50, turns: 3}} {
			for _, c := range []struct {
				name   string
				via    channel
				stream string
			}{
				{"cloud", viaCloud(), ""},
				{"cloud-with-statuses", viaCloud("sent", "delivered", "read"), ""},
				{"web", viaWeb, ""},
				{"web-both-streamed", viaWeb, "always"},
				{"web-neither-streamed", viaWeb, "never"},
				{"runs", viaRuns, ""},
				{"openai", viaOpenAI(l.answer), ""},
			} {
				b.Run(store+"/"+l.name+"/"+c.name, func(b *testing.B) {
					start := func() *gateway { return newGateway(b, store, l.exchange).start(c.stream) }
					l.compare(b, side{start(), c.via}, side{start(), viaTelegram})
				})
			}
		}
	}
}

// BenchmarkDrafts is the web chat against Telegram with a model that takes its time over a stream, so that visitors are shown drafts.
func BenchmarkDrafts(b *testing.B) {
	for _, c := range []struct{ name, stream string }{{"web", ""}, {"web-both-streamed", "always"}} {
		b.Run(c.name, func(b *testing.B) {
			start := func() *gateway {
				g := newGateway(b, "sqlite", small)
				g.modelURL = slowed(b, g.modelURL)
				return g.start(c.stream)
			}
			load{exchange: small, chats: 100, turns: 3}.compare(b, side{start(), viaWeb}, side{start(), viaTelegram})
		})
	}
}

// slowed is the address of a model that streams 100 chunks a second.
func slowed(b *testing.B, model string) string {
	address, err := url.Parse(model)
	require.NoError(b, err)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: address.Scheme, Host: address.Host})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		proxy.ServeHTTP(whole, r)
		w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
		for chunk := range bytes.SplitAfterSeq(whole.Body.Bytes(), []byte("\n\n")) {
			time.Sleep(10 * time.Millisecond)
			_, _ = w.Write(chunk)
			_ = http.NewResponseController(w).Flush()
		}
	}))
	b.Cleanup(server.Close)
	return server.URL + address.Path
}

package faults

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("it runs with -soak 20m")
	}
	t.Run("embedded", func(t *testing.T) { soakOn(t, "") })
	t.Run("redis", func(t *testing.T) { soakOn(t, urlOf(startRedis(t).Addr)) })
}

func soakOn(t *testing.T, redisURL string) {
	t.Parallel()
	w := newWorld(t, false)
	g := w.gateway(redisURL)
	var customers sync.WaitGroup
	defer w.report()
	defer customers.Wait()

	var heap, resident, goroutines []float64
	arrivals, sampling := time.Tick(time.Second/6), time.Tick(time.Second)
	for end := time.Now().Add(*soak); time.Now().Before(end) && w.ctx.Err() == nil; {
		select {
		case <-arrivals:
			customers.Go(func() { comeAndGo(w.anyone(), g, end) })
		case <-sampling:
			metric := g.metrics()
			heap = append(heap, metric("go_memstats_heap_alloc_bytes")/1e6)
			resident = append(resident, metric("process_resident_memory_bytes")/1e6)
			goroutines = append(goroutines, metric("go_goroutines"))
		}
	}

	// The least heap is what a collection leaves. Caches fill in the first third, so the other two are compared.
	heap, resident, goroutines = byThirds(t, heap, 0), byThirds(t, resident, .5), byThirds(t, goroutines, .5)
	t.Logf("least heap %.1f MB, median resident %.1f MB, median goroutines %.0f; %.0f s of CPU",
		heap, resident, goroutines, g.metrics()("process_cpu_seconds_total"))
	assert.Less(t, heap[2], heap[1]*1.1, "the heap grows")
	assert.Less(t, goroutines[2], goroutines[1]+10, "goroutines pile up")
}

// comeAndGo is a customer's life. One in three comes back within a minute, and one in ten is erased at last.
func comeAndGo(c *customer, g *gateway, end time.Time) {
	c.visit(1 + c.dice.IntN(2))
	for c.dice.IntN(3) == 0 && pause(c.w.ctx, time.Duration(c.dice.IntN(60))*time.Second) && time.Now().Before(end) {
		c.w.count("return visits")
		c.visit(1 + c.dice.IntN(2))
	}
	if c.dice.IntN(10) > 0 {
		return
	}
	if id := g.sessionOf(c); id != "" { // a caller of the API has no chat ID to be found by
		status, answer := g.try(c.w.t.Context(), http.MethodDelete, "/api/v1/sessions/"+id, "")
		assert.Equal(c.w.t, http.StatusNoContent, status, answer)
		c.w.count("erasures")
	}
}

// sessionOf searches for a customer's session, and returns its ID or "".
func (g *gateway) sessionOf(c *customer) string {
	var list struct{ Sessions []struct{ ID string } }
	_, answer := g.try(g.w.t.Context(), http.MethodGet, fmt.Sprint("/api/v1/sessions?limit=1&search=", c.last.chat), "")
	if !assert.NoError(g.w.t, json.Unmarshal([]byte(answer), &list), answer) || len(list.Sessions) == 0 {
		return ""
	}
	return list.Sessions[0].ID
}

// metrics reads them once, and gives each by its name.
func (g *gateway) metrics() func(name string) float64 {
	page := g.call(http.MethodGet, "/metrics", "")
	return func(name string) float64 {
		found := regexp.MustCompile(`\n` + name + ` (\S+)`).FindStringSubmatch(page)
		require.NotNil(g.w.t, found, name)
		value, err := strconv.ParseFloat(found[1], 64)
		require.NoError(g.w.t, err)
		return value
	}
}

// byThirds gives a quantile of each third of the samples.
func byThirds(t *testing.T, samples []float64, quantile float64) (thirds []float64) {
	require.GreaterOrEqual(t, len(samples), 3, "too few samples")
	for i := range 3 {
		third := slices.Sorted(slices.Values(samples[i*len(samples)/3 : (i+1)*len(samples)/3]))
		thirds = append(thirds, third[int(quantile*float64(len(third)))])
	}
	return thirds
}

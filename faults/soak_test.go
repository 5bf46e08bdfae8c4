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

	var samples []sample
	arrivals, sampling := time.Tick(time.Second/6), time.Tick(time.Second)
	for end := time.Now().Add(*soak); time.Now().Before(end) && w.ctx.Err() == nil; {
		select {
		case <-arrivals:
			customers.Go(func() { comeAndGo(w.anyone(), g, end) })
		case <-sampling:
			samples = append(samples, sampleOf(g))
		}
	}

	var thirds []sample
	for part := range slices.Chunk(samples, (len(samples)+2)/3) {
		s := sample{quantile(part, 0, sample.heapMB), quantile(part, .5, sample.residentMB), quantile(part, .5, sample.routines), 0}
		t.Logf("least heap %.1f MB, median resident %.1f MB, median goroutines %.0f, CPU so far %.0f s", s.heap, s.resident, s.goroutines, part[len(part)-1].cpu)
		thirds = append(thirds, s)
	}
	require.Len(t, thirds, 3) // in the first, caches fill
	assert.Less(t, thirds[2].heap, thirds[1].heap*1.1, "the heap grows")
	assert.Less(t, thirds[2].goroutines, thirds[1].goroutines+10, "goroutines pile up")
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

type sample struct{ heap, resident, goroutines, cpu float64 }

func (s sample) heapMB() float64     { return s.heap / 1e6 }
func (s sample) residentMB() float64 { return s.resident / 1e6 }
func (s sample) routines() float64   { return s.goroutines }

func sampleOf(g *gateway) sample {
	metrics := g.call(http.MethodGet, "/metrics", "")
	read := func(name string) float64 {
		found := regexp.MustCompile(`\n` + name + ` (\S+)`).FindStringSubmatch(metrics)
		require.NotNil(g.w.t, found, name)
		value, err := strconv.ParseFloat(found[1], 64)
		require.NoError(g.w.t, err)
		return value
	}
	return sample{read("go_memstats_heap_alloc_bytes"), read("process_resident_memory_bytes"), read("go_goroutines"), read("process_cpu_seconds_total")}
}

func quantile(samples []sample, q float64, of func(sample) float64) float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = of(s)
	}
	slices.Sort(values)
	return values[int(q*float64(len(values)))]
}

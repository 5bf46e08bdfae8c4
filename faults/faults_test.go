package faults

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"switchboard/sessions"
)

// pastLease is long enough for a lease to run out, and for another gateway to take the work.
const pastLease = sessions.LeaseTime + 2*time.Second

// fault breaks something, and returns once it is mended. Which picks among the gateways.
type fault struct {
	name  string
	cause func(which int)
}

func TestThreeGatewaysOnRedisUnderFaults(t *testing.T) {
	t.Parallel()
	w, redis := newWorld(t, true), startRedis(t)
	var links []*link
	for range 3 {
		links = append(links, w.link(redis.Addr))
		w.gateway(urlOf(links[len(links)-1].address))
	}
	cut := func(links ...*link) {
		for _, l := range links {
			l.cut.Lock()
			defer l.cut.Unlock()
		}
		pause(w.ctx, pastLease)
	}
	w.endure(w.processFaults(), []fault{
		{"Redis killed", func(int) {
			redis.Kill()
			w.dawdle(2000)
			redis.Restart()
		}},
		{"Redis cut off from one gateway", func(which int) { cut(links[which]) }},
		{"Redis cut off from all", func(int) { cut(links...) }},
		{"Redis full", func(int) {
			redis.Set("maxmemory", "1")
			pause(w.ctx, 2*time.Second)
			redis.Set("maxmemory", "0")
		}},
		{"Redis's replies dropped", func(int) {
			for _, l := range links {
				l.lossy.Store(true)
				defer l.lossy.Store(false)
			}
			pause(w.ctx, 2*time.Second)
		}},
	})
}

func TestTheEmbeddedStoreUnderFaults(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	g := w.gateway("")
	w.endure(append(w.processFaults(),
		fault{"disk full", func(int) {
			g.limitFiles(0)
			pause(w.ctx, 2*time.Second)
			g.limitFiles(-1)
		}},
		fault{"disk full, then killed", func(int) {
			g.limitFiles(0)
			pause(w.ctx, time.Second)
			g.kill()
			g.start()
		}},
		fault{"second process", func(int) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			output, err := g.command(ctx).CombinedOutput()
			assert.Error(t, err)
			assert.Contains(t, string(output), "another gateway is using")
		}},
	))
}

func (w *world) processFaults() []fault {
	return []fault{
		{"gateway killed", func(which int) {
			w.gateways[which].kill()
			w.dawdle(1000)
			w.gateways[which].start()
		}},
		{"gateway stopped", func(which int) {
			w.gateways[which].stop()
			w.gateways[which].start()
		}},
		{"gateway frozen", func(which int) {
			w.gateways[which].signal(syscall.SIGSTOP)
			pause(w.ctx, pastLease)
			w.gateways[which].signal(syscall.SIGCONT)
		}},
	}
}

// endure keeps customers writing while faults come: those of a lane one at a time, and the lanes side by side.
// Faults are spaced by answers and not by time, so a slow machine only takes longer.
func (w *world) endure(lanes ...[]fault) {
	began, crowd := time.Now(), min(max(*messages/200, 40), 500)
	var enough atomic.Bool
	var customers, breakers sync.WaitGroup
	for range crowd {
		customers.Go(func() {
			for !enough.Load() && w.ctx.Err() == nil {
				c := w.anyone()
				for visits := 1 + c.dice.IntN(6); visits > 0 && !enough.Load(); visits-- {
					c.visit(1 + c.dice.IntN(3))
				}
			}
		})
	}
	for i, lane := range lanes {
		breakers.Go(func() {
			w.inflict(lane, max(len(lane), (*faults+len(lanes)-1)/len(lanes)), rand.New(rand.NewPCG(*seed, uint64(1+i))))
		})
	}
	breakers.Wait()
	w.awaitAnswers(*messages)
	enough.Store(true)
	customers.Wait()
	for _, g := range w.gateways {
		g.stop() // whatever it still has to send is judged too
	}

	w.report()
	w.t.Logf("seed %d, %d customers at once, %s", *seed, crowd, time.Since(began).Round(time.Second))
	assert.Equal(w.t, w.counted("messages written"), w.counted(answered))
	assert.Positive(w.t, w.counted("side effects"))
	assert.Positive(w.t, w.counted("replies after a handoff"))
	assert.LessOrEqual(w.t, w.counted(resent), w.counted(unconfirmed)+w.counted("faults")*crowd, "a fault explains one resend in each open chat")
}

// inflict causes n faults, going through the kinds in one shuffled round after another.
func (w *world) inflict(kinds []fault, n int, dice *rand.Rand) {
	const respite = 20 // answers between two faults, at least
	for i := 0; i < n && w.awaitAnswers(max((i+1)**messages/(n+1), w.counted(answered)+respite)); i++ {
		if i%len(kinds) == 0 {
			dice.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		}
		f, which := kinds[i%len(kinds)], dice.IntN(len(w.gateways))
		w.t.Logf("%s %s (%d), after %d answers", time.Now().Format("15:04:05.000"), f.name, which, w.counted(answered))
		w.count("faults")
		w.count("faults: " + f.name)
		f.cause(which)
	}
}

// awaitAnswers reports whether that many messages were answered before any violation.
func (w *world) awaitAnswers(n int) bool {
	for pause(w.ctx, 20*time.Millisecond) {
		if w.counted(answered) >= n {
			return true
		}
	}
	return false
}

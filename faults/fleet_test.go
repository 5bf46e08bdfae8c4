package faults

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/agents/openai/openaitest"
	"switchboard/schedules"
)

// fleet is a calm world, and gateways on one Redis.
func fleet(t *testing.T, gateways int) (w *world, redisURL string) {
	t.Parallel()
	w, redisURL = newWorld(t, false), urlOf(startRedis(t).Addr)
	for range gateways {
		w.gateway(redisURL)
	}
	return w, redisURL
}

func TestAnotherGatewayPollsWhenTheOwnerFails(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP, "stopped": syscall.SIGTERM} {
		t.Run(name, func(t *testing.T) {
			w, url := fleet(t, 0)
			c := w.customer(viaTelegram)
			owner := w.gateway(url)
			c.visit(1)
			heir := w.gateway(url)
			w.telegram.AwaitIdle(t)

			owner.ending.Store(true)
			owner.signal(signal)
			failed := time.Now()
			eventually(t, "the other gateway answers", func() bool {
				c.visit(1)
				return heir.logged("msg=turn") > 0 || t.Failed()
			})

			t.Logf("the other gateway had answered %s after the signal", time.Since(failed).Round(100*time.Millisecond))
		})
	}
}

func TestAWebChatHasItsStreamItsPostAndItsTurnOnDifferentGateways(t *testing.T) {
	w, _ := fleet(t, 3)
	m, visitor := w.greeting(), []string{"Authorization", "Bearer " + strings.Repeat("v", 32)}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	// Either of the two may make the turn, and then the other has only a stream.
	var streams []*bufio.Scanner
	for _, g := range w.gateways[1:] {
		response, err := g.open(ctx, http.MethodGet, "/c/front/events", "", visitor...)
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		streams = append(streams, bufio.NewScanner(response.Body))
	}

	func() {
		w.stall.Lock()
		defer w.stall.Unlock()
		w.gateways[0].call(http.MethodPost, "/c/front/messages", fmt.Sprintf(`{"id":"1","text":%q}`, m), visitor...)
		w.gateways[0].kill()
	}()

	for _, events := range streams {
		for !strings.Contains(events.Text(), `"by":"bot"`) {
			require.True(t, events.Scan(), "the stream ended with no reply: %v", events.Err())
		}
		assert.Contains(t, events.Text(), m.desk+" answers "+m.mark())
	}
}

func TestATeamEditHoldsOnAnotherGateway(t *testing.T) {
	w, _ := fleet(t, 2)
	a, b := w.gateways[0], w.gateways[1]
	prompt := func() string {
		b.run()
		requests := w.model.Requests()
		return requests[len(requests)-1].System()
	}
	require.NotContains(t, prompt(), "closed on Mondays")

	a.call(http.MethodPatch, "/api/v1/teams/shop", `{"instructions":"We are closed on Mondays."}`)

	eventually(t, "the edit is in a prompt", func() bool { return strings.Contains(prompt(), "closed on Mondays") })
}

// run has the team answer a new caller of the API with one model call, and returns the run.
func (g *gateway) run() string {
	return g.call(http.MethodPost, "/api/agents/shop/runs", g.w.greeting().question())
}

func TestATakeoverHoldsOnAnotherGateway(t *testing.T) {
	w, _ := fleet(t, 2)
	a, b := w.gateways[0], w.gateways[1]
	c := w.customer(func(w *world, m message) {
		body, signed := w.notification(m)
		b.call(http.MethodPost, webhook, body, signed...)
	})
	c.visit(1)
	session, prompts := "/api/v1/sessions/"+a.sessionOf(c), len(w.model.Requests())
	eventually(t, "the reply is marked as sent", func() bool { return strings.Contains(a.call(http.MethodGet, session, ""), `"delivery":"sent"`) })

	a.call(http.MethodPost, session+"/takeover", "")
	c.write()

	eventually(t, "the message is in the transcript", func() bool { return strings.Contains(a.call(http.MethodGet, session+"/export", ""), c.last.mark()) })
	eventually(t, "it has left the inbox", func() bool { return strings.Contains(a.call(http.MethodGet, session, ""), `"inbox":[]`) })
	assert.Len(t, w.model.Requests(), prompts)
	a.call(http.MethodPost, session+"/release", "")
	c.visit(1)
}

func TestTheDailyLimitHoldsOnAnotherGateway(t *testing.T) {
	const turns, tokens = 3, openaitest.InputTokens + openaitest.OutputTokens
	w, _ := fleet(t, 2)
	a, b := w.gateways[0], w.gateways[1]
	// In this zone the day does not end during the test.
	zone := map[bool]string{true: "Asia/Tokyo", false: "UTC"}[time.Now().UTC().Hour() > 20]
	a.call(http.MethodPatch, "/api/v1/teams/shop", fmt.Sprintf(`{"timezone":%q,"limits":{"daily_tokens":%d}}`, zone, turns*tokens))
	eventually(t, "the other has the limit", func() bool {
		return strings.Contains(b.call(http.MethodGet, "/api/v1/teams/shop", ""), fmt.Sprintf(`"daily_tokens":%d`, turns*tokens))
	})

	for range turns {
		require.Contains(t, a.run(), "COMPLETED")
	}

	eventually(t, "the spending is shared", func() bool {
		return strings.Contains(b.call(http.MethodGet, "/api/v1/usage?days=2", ""), fmt.Sprintf(`"turns":%d`, turns))
	})
	assert.Contains(t, b.run(), "reached daily_tokens")
	assert.Len(t, w.model.Requests(), turns)
}

func TestAGatewayStartsOnAFullRedisAndCanMakeRoom(t *testing.T) {
	t.Parallel()
	w, redis := newWorld(t, false), startRedis(t)
	g, c := w.gateway(urlOf(redis.Addr)), w.customer(viaTelegram)
	c.visit(1)
	g.stop()
	redis.Set("maxmemory", "1")

	_, ready := g.launch()

	require.True(t, ready)
	g.call(http.MethodDelete, "/api/v1/sessions/"+g.sessionOf(c), "")
	assert.Empty(t, g.sessionOf(c))
}

func TestAScheduleRunsOnce(t *testing.T) {
	const every = 5 * time.Second
	w, url := fleet(t, 0)
	began := time.Now()
	m := w.greeting()
	for range 3 {
		w.gateway(url, fmt.Sprintf(`schedules: {tick: {cron: "@every %s", team: shop, message: %q}}`, every, m))
	}

	// Each asks for the runs of the last minutes one after another, and for the next at the same moment as the others.
	next := time.Now().Add(every).Truncate(every).UTC().Format(time.RFC3339)
	eventually(t, "the next run is asked for", func() bool {
		return strings.Contains(w.gateways[0].call(http.MethodGet, "/api/v1/sessions?limit=500", ""), "tick "+next)
	})
	eventually(t, "the runs are made", func() bool { return len(w.model.Requests()) >= int(schedules.Lateness/every) })
	turns := 0
	for _, g := range w.gateways {
		g.stop()
		turns += g.logged("msg=turn")
	}

	times := time.Since(began.Add(-schedules.Lateness).Truncate(every)) / every
	assert.LessOrEqual(t, turns, int(times))
}

package telegram_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/telegram/telegramtest"
)

// gateway is the fake, with a bot that is receiving for it.
type gateway struct {
	*channeltest.Gateway
	stop    func()                // ends Receive, and waits for it
	storing func(context.Context) // if set, runs before each Accept
}

func receive(t *testing.T, bot channels.Channel) *gateway {
	g := &gateway{Gateway: channeltest.NewGateway()}
	g.run(t, bot)
	return g
}

func (g *gateway) run(t *testing.T, bot channels.Channel) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	g.stop = func() { cancel(); running.Wait() }
	running.Go(func() { bot.Receive(ctx, g) })
	t.Cleanup(g.stop)
}

func (g *gateway) Accept(ctx context.Context, messages ...channels.Message) error {
	if g.storing != nil {
		g.storing(ctx)
	}
	return g.Gateway.Accept(ctx, messages...)
}

// reports has "up" for nil.
func (g *gateway) reports() (reports []string) {
	for _, problem := range g.Reports() {
		reports = append(reports, cmp.Or(problem, errors.New("up")).Error())
	}
	return reports
}

// status is the latest report.
func (g *gateway) status() string {
	reports := g.reports()
	return reports[len(reports)-1]
}

// pass moves the fake clock on, and lets the bot do all that it can by then.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func onFakeClock(t *testing.T, test func(*testing.T, fixture), options ...option) {
	synctest.Test(t, func(t *testing.T) { test(t, newFixture(options...)) })
}

func TestAnIdleBotIsUpAtOnceAndPollsRarely(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		g := receive(t, f)
		pass(0)
		assert.Equal(t, "up", g.status())

		pass(500 * time.Second)
		assert.Equal(t, 12, f.api.Calls("getUpdates"))
		assert.Equal(t, []string{"up"}, g.reports())
	})
}

func TestABacklogIsStoredInOrderWithOneAcceptForEachBatch(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		var said []string
		for i := range 250 {
			said = append(said, fmt.Sprint(i))
			f.api.Say(int64(1+i%7), said[i])
		}
		accepts := 0
		g := &gateway{Gateway: channeltest.NewGateway(), storing: func(context.Context) { accepts++ }}
		g.run(t, f)
		f.api.AwaitIdle(t)
		assert.Equal(t, said, g.Texts())
		assert.Equal(t, 3, accepts)
	})
}

func TestNothingIsConfirmedWhileTheStoreFails(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		g := receive(t, f)
		g.Fail(errors.New("disk full"))
		f.api.Say(chat, "hello")
		pass(10 * time.Minute)
		assert.Contains(t, g.status(), "disk full")
		assert.NotZero(t, f.api.Pending())
		assert.Less(t, f.api.Calls("getUpdates"), 80)

		g.Fail(nil)
		f.api.AwaitIdle(t)
		assert.Equal(t, []string{"hello"}, g.Texts())
		assert.Equal(t, "up", g.status())
	})
}

func TestAStopWhileStoringLeavesTheMessageForTheNextStartUnderTheSameID(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		first := &gateway{Gateway: channeltest.NewGateway(), storing: func(ctx context.Context) { <-ctx.Done() }}
		first.run(t, f)
		pass(0)
		f.api.Say(chat, "hello")
		pass(time.Minute)
		first.stop()
		assert.Equal(t, []string{"up"}, first.reports())

		second := receive(t, f)
		f.api.AwaitIdle(t)
		assert.Equal(t, []string{"hello"}, second.Texts())
		assert.Equal(t, first.Messages(), second.Messages())
	})
}

func TestUpdateIDsMayStartAfresh(t *testing.T) {
	for _, shift := range []int{-1, -5, -400_000, 900_000} {
		onFakeClock(t, func(t *testing.T, f fixture) {
			g := receive(t, f)
			f.api.Say(chat, "before")
			pass(time.Hour)
			f.api.ShiftIDs(shift)
			f.api.Refuse("getUpdates", telegramtest.BadGateway) // so that a new poll, with its offset, finds the update
			pass(50 * time.Second)
			f.api.Say(chat, "after")
			f.api.AwaitIdle(t)

			require.Equal(t, []string{"before", "after"}, g.Texts())
			assert.NotEqual(t, g.Messages()[0].ID, g.Messages()[1].ID)
		})
	}
}

func TestAFailedPollIsReportedAndRiddenOut(t *testing.T) {
	for want, refusal := range map[string]telegramtest.Refusal{
		"(401 Unauthorized): get a new one from @BotFather": telegramtest.Unauthorized,
		"500 Internal Server Error: restart":                telegramtest.Restarting,
		"(HTTP 502) is not the Bot API's":                   telegramtest.BadGateway,
		"deadline exceeded":                                 {Hang: true},
		"no update has an update_id":                        {Code: 200, Page: `{"ok":true,"result":[{"update_id":"x"},{}]}`},
	} {
		onFakeClock(t, func(t *testing.T, f fixture) {
			f.api.Refuse("getUpdates", refusal, refusal)
			f.api.Say(chat, "hello")
			g := receive(t, f)
			f.api.AwaitIdle(t)

			require.Len(t, g.reports(), 3)
			assert.Contains(t, g.reports()[0], want)
			assert.NotContains(t, g.reports()[0], tokenTail)
			assert.Equal(t, "up", g.status())
			assert.Equal(t, []string{"hello"}, g.Texts())
		})
	}
}

func TestPollingObeysRetryAfter(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		f.api.Refuse("getUpdates", telegramtest.Flood(90))
		g := receive(t, f)
		pass(89 * time.Second)
		assert.Equal(t, 1, f.api.Calls("getUpdates"))
		assert.Contains(t, g.status(), "retry after 90")

		pass(time.Second)
		assert.Equal(t, "up", g.status())
	})
}

func TestAnotherPollerIsReportedUntilItStops(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		g := receive(t, f)
		pass(0)
		rival := receive(t, f)
		pass(3 * time.Second)
		rival.stop()
		assert.Contains(t, g.status(), "another program is taking this bot's messages")

		pass(15 * time.Second)
		assert.Equal(t, "up", g.status())
	})
}

func TestAWebhookIsDeletedWithoutDroppingUpdates(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		f.api.SetWebhook("https://old.example/hook")
		f.api.Refuse("deleteWebhook", telegramtest.Restarting)
		f.api.Say(chat, "waiting")
		g := receive(t, f)
		f.api.AwaitIdle(t)
		assert.Contains(t, g.reports()[0], "the bot has a webhook")

		f.api.SetWebhook("https://new.example/hook") // this one ends an open poll
		f.api.Say(chat, "later")
		f.api.AwaitIdle(t)

		assert.Equal(t, []string{"waiting", "later"}, g.Texts())
		assert.Empty(t, f.api.Webhook())
		assert.Equal(t, 2, strings.Count(f.log.String(), "deleted the bot's webhook"))
		assert.Equal(t, "up", g.status())
	})
}

func TestABatchOverTheSizeCapIsFetchedInSmallerOnes(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		for range 99 {
			f.api.Post(chat, `"text":"hi","padding":"`+strings.Repeat("x", 86_000)+`"`)
		}
		g := receive(t, f)
		f.api.AwaitIdle(t)
		assert.Contains(t, g.reports()[0], "over 8 MiB")
		assert.Len(t, g.Messages(), 99)
	})
}

func TestTheKindsOfUpdateThatAnotherProgramAskedForAreReplaced(t *testing.T) {
	f := newFixture()
	f.api.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/bot"+telegramtest.Token+`/getUpdates?allowed_updates=["poll"]`, nil))
	g := receive(t, f)
	for _, text := range []string{"one", "two"} {
		f.api.AwaitIdle(t)
		f.api.Say(chat, text)
		assert.Equal(t, text, g.Next(t).Text)
	}
}

package schedules_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"switchboard/agents"
	"switchboard/agents/agentstest"
	"switchboard/configs"
	"switchboard/router"
	"switchboard/schedules"
	"switchboard/sessions/sqlite"
)

type oneTeam struct{ team *agents.Team }

func (o oneTeam) Team(string) *agents.Team { return o.team }

func TestEachRunIsMadeOnceHoweverManyGatewaysThereAre(t *testing.T) {
	dir, quiet := t.TempDir(), slog.New(slog.DiscardHandler)
	synctest.Test(t, func(t *testing.T) {
		store, err := sqlite.Open(t.Context(), dir)
		require.NoError(t, err)
		defer func() { require.NoError(t, store.Close()) }()
		models := agentstest.New(t, agentstest.ByTopic)
		file := map[string]configs.Schedule{"digest": {Cron: "15,20,40 * * * *", Timezone: "UTC", Team: "shop", Message: "Sum up."}}
		run := func(gateways int, d time.Duration) {
			ctx, stop := context.WithTimeout(t.Context(), d)
			defer stop()
			var all sync.WaitGroup
			for range gateways {
				r := router.New(router.Options{Store: store, Teams: oneTeam{agents.NewTeam(models.Shop())}, Log: quiet})
				all.Go(func() { r.Run(ctx) })
				all.Go(func() { schedules.Run(ctx, r, func() map[string]configs.Schedule { return file }, quiet) })
			}
			all.Wait()
		}
		minutes := func() (all []int) {
			for _, p := range models.Prompts() {
				require.Equal(t, []string{"Sum up."}, p.Texts())
				all = append(all, p.At.Minute())
			}
			return all
		}

		time.Sleep(14 * time.Minute)
		run(3, 2*time.Minute)
		require.Equal(t, []int{15}, minutes())
		time.Sleep(6 * time.Minute) // all are down at :20
		run(2, time.Minute)
		require.Equal(t, []int{15, 22}, minutes())
		time.Sleep(28 * time.Minute) // and for too long after :40
		run(1, time.Minute)
		require.Equal(t, []int{15, 22}, minutes())
	})
}

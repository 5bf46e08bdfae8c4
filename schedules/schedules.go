// Package schedules gives teams their messages at set times.
//
// Every gateway asks for every run, under a key made of its time, and the store keeps only the first.
// So a run is made once however many gateways there are, and needs no leader.
package schedules

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"switchboard/configs"
	"switchboard/router"
)

// Lateness is how long after its time a run is still made, if no gateway could make it then.
const Lateness = 10 * time.Minute

// Asker is the router.
type Asker interface {
	Ask(ctx context.Context, q router.Question, progress router.Progress) (*router.Call, error)
}

// Run makes the runs of the current schedules until ctx ends.
func Run(ctx context.Context, asker Asker, current func() map[string]configs.Schedule, log *slog.Logger) {
	type timing struct{ name, cron, zone string }
	next := map[timing]time.Time{}
	for oldest := time.Now().Add(-Lateness); ; oldest = time.Now() {
		for name, schedule := range current() {
			key := timing{name, schedule.Cron, schedule.Timezone}
			at, known := next[key]
			if !known {
				at = schedule.Next(oldest)
			}
			for !at.IsZero() && !at.After(time.Now()) && ask(ctx, asker, name, schedule, at, log) {
				at = schedule.Next(at)
			}
			next[key] = at
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
}

// ask reports whether the run is dealt with, and else leaves it to be asked for again.
func ask(ctx context.Context, asker Asker, name string, schedule configs.Schedule, at time.Time, log *slog.Logger) bool {
	when := at.UTC().Format(time.RFC3339)
	if time.Since(at) > Lateness {
		log.Error("a scheduled run was missed", "schedule", name, "time", when)
		return true
	}
	call, err := asker.Ask(ctx, router.Question{
		Team: schedule.Team, Caller: "schedule:" + name, Session: name + " " + when, Key: when, Text: schedule.Message,
		Unattended: true, Deliver: (*router.Destination)(schedule.Deliver),
	}, router.Progress{})
	if err != nil {
		_, made := errors.AsType[router.Conflict](err)
		return made
	}
	call.Close()
	log.Info("scheduled run", "schedule", name, "run", call.RunID)
	return true
}

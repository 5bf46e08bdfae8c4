package router

import (
	"fmt"
	"log/slog"
	"strings"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/sessions"
)

// failuresToAlarm is how many runs in a row must fail before staff are told.
const failuresToAlarm = 3

// Report is a run that was committed.
type Report struct {
	Session  sessions.ID
	Channel  string
	Messages int           // how many items of the inbox it took
	Wait     time.Duration // from the first one's arrival to the commit
	Run      *conversation.Run
}

// account tells the log, the tally and whoever waits for it of a turn that was committed. Asked is its first item, if it had one.
func (a *answering) account(asked item) {
	w := a.w
	w.finished(asked.Request, a.Lines)
	if a.record == nil {
		return
	}
	report := Report{Session: w.lease.Session, Channel: w.route.Name, Messages: a.Consume, Wait: a.record.Took, Run: a.record}
	if a.Consume > 0 {
		report.Wait = time.Since(asked.At)
	}
	w.meter.add(w.team, func(t *Tally) { t.count(report) })
	if a.run != nil && w.meter.failing(w.team, a.record.Status == conversation.Failed) == failuresToAlarm {
		w.raise(w.team, w.team.ID, time.Hour, Event{Type: ModelFailing, Text: fmt.Sprintf("The last %d runs of %s failed: %s", failuresToAlarm, w.team.Name, a.record.Problem)})
	}
	if w.options.Observe != nil {
		w.options.Observe(report)
	}
	level, attrs := slog.LevelInfo, []slog.Attr{
		slog.Int("messages", a.Consume), slog.String("agent", a.record.Agent), slog.String("status", string(a.record.Status)),
		slog.Int64("tokens", agents.Tokens(a.record.Usage)), slog.Int64("ms", a.record.Took.Milliseconds()),
	}
	if a.record.Problem != "" {
		level, attrs = slog.LevelWarn, append(attrs, slog.String("problem", a.record.Problem))
	}
	w.report(level, "turn", attrs...)
}

// exhausted says which daily limit the team has reached, or is "". The first to find that out alerts staff.
func (w *worker) exhausted(team *agents.Team) string {
	why, news := w.meter.exhausted(w.writing, team)
	if news {
		w.raise(team, team.ID+":"+team.Day(time.Now()), 24*time.Hour, Event{Type: SpendLimit, Text: team.Name + " answers nobody more today: " + why + "."})
	}
	return why
}

// handoffs lists those of a run's last draft.
func handoffs(run *conversation.Run) (steps []conversation.Step) {
	root := ""
	for _, step := range run.Steps {
		if step.Kind == conversation.Restart {
			root, steps = strings.TrimSuffix(step.Path, "restart"), nil
		} else if step.Kind == conversation.Handoff && strings.HasPrefix(step.Path, root) {
			steps = append(steps, step)
		}
	}
	return steps
}

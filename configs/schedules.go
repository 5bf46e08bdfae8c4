package configs

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"switchboard/secrets"
)

// Webhook is an address that events are posted to.
type Webhook struct {
	URL     secrets.Secret `yaml:"url" format:"endpoint" required:"give the address to post to"`
	Secret  secrets.Secret `yaml:"secret" format:"credential"` // signs each post, if set
	Project string         `yaml:"project" format:"project"`
}

// Schedule gives a team a message at set times.
type Schedule struct {
	Cron     string    `yaml:"cron" required:"say when it runs, such as \"0 9 * * MON-FRI\""`
	Team     string    `yaml:"team" required:"name the team or the agent that runs"`
	Message  string    `yaml:"message" required:"write what the team is asked"`
	Timezone string    `yaml:"timezone"` // default: the team's
	Deliver  *Delivery `yaml:"deliver"`  // nil if the result is only kept
	Project  string    `yaml:"project" format:"project"`
}

// Delivery is the chat that gets a schedule's result.
type Delivery struct {
	Channel string `yaml:"channel" required:"name the channel to send on"`
	To      string `yaml:"to" required:"give the ID of the chat"`
}

// Next is the first time after a moment at which a checked schedule runs. It is the same on every gateway.
func (s Schedule) Next(after time.Time) time.Time {
	next, _ := s.next(after)
	return next
}

func (s Schedule) next(after time.Time) (time.Time, error) {
	if strings.Contains(s.Cron, "TZ=") {
		return time.Time{}, errors.New("a time zone goes in the key timezone")
	}
	times, err := cron.ParseStandard("TZ=" + s.Timezone + " " + strings.TrimSpace(s.Cron))
	if err != nil {
		return time.Time{}, err
	}
	if every, ok := times.(cron.ConstantDelaySchedule); ok { // the library counts from the moment that it is asked
		return after.Truncate(every.Delay).Add(every.Delay), nil
	}
	if next := times.Next(after); !next.IsZero() {
		return next, nil
	}
	return time.Time{}, errors.New("that date never comes")
}

// checkSchedules also fills in the defaults that depend on other values.
func (l *loader) checkSchedules(c *Config) {
	for _, n := range l.root.child("schedules").children {
		l.enter(n)
		schedule := c.Schedules[n.key]
		l.refersIfSet(n.child("team"), "team", schedule.Team, "teams", "agents")
		if schedule.Deliver != nil {
			l.checkSender(c, n.child("deliver").child("channel"), schedule.Deliver.Channel)
		}
		l.checkTimezone(n.child("timezone"), schedule.Timezone)
		if _, err := (Schedule{Cron: schedule.Cron, Timezone: "UTC"}).next(time.Now()); err != nil && schedule.Cron != "" {
			what := "this is not a cron schedule"
			if n.child("cron").variable == "" {
				what += ": " + err.Error()
			}
			l.reject(n.child("cron"), what, `write minute, hour, day, month and weekday, such as "0 9 * * MON-FRI", or @daily`)
		}
		schedule.Timezone = cmp.Or(schedule.Timezone, c.Teams[schedule.Team].Timezone, "UTC")
		c.Schedules[n.key] = schedule
	}
}

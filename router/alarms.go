package router

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"switchboard/agents"
	"switchboard/sessions"
)

const (
	maxAlarms = 64
	alarmTime = time.Hour // how long one is tried
)

// alarm is an alert about the gateway rather than a session. It is kept in memory only: a state that lasts raises it anew.
type alarm struct {
	Event
	to      []string
	subject string        // with the type, what it is about
	quiet   time.Duration // how long no gateway raises it again
}

// raise does not block.
func (r *Router) raise(team *agents.Team, subject string, quiet time.Duration, e Event) {
	if to := staffOf(team); len(to) > 0 {
		select {
		case r.alarms <- alarm{Event: e.stamped(team), to: to, subject: subject, quiet: quiet}:
		default:
		}
	}
}

func (r *Router) soundAlarms(ctx context.Context) {
	var sounding sync.WaitGroup
	defer sounding.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case a := <-r.alarms:
			// With the store down, a repeat is better than silence.
			if first, err := r.store.Hold(ctx, "alarm:"+string(a.Type)+":"+a.subject, a.ID, a.quiet); !first && err == nil {
				continue
			}
			body, _ := json.Marshal(a.Event) // texts and a time
			for _, to := range a.to {
				sounding.Go(func() { r.sound(ctx, sessions.Post{To: to, Body: body}) })
			}
		}
	}
}

func (r *Router) sound(ctx context.Context, post sessions.Post) {
	ctx, cancel := context.WithTimeout(ctx, alarmTime)
	defer cancel()
	for {
		err := r.send(ctx, post)
		if err == nil {
			return
		}
		if !retry(&post.Retry, err) || !sleep(ctx, time.Until(post.Retry.At)) {
			r.log.Error("an alert was given up", "error", err)
			return
		}
	}
}

package router

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"switchboard/conversation"
	"switchboard/sessions"
	"switchboard/texts"
)

// TakeOver gives a session to a person. The draft and the bot's unsent parts are dropped.
func (r *Router) TakeOver(ctx context.Context, id sessions.ID, by string) error {
	return r.edit(ctx, id, func(t *turn) error { return t.takeOver(by + " took over.") })
}

func (t *turn) takeOver(note string) error {
	s := &t.State
	begins := s.HumanUntil.IsZero()
	s.HumanUntil, s.Wanted, s.Problem = time.Now().Add(t.w.team.Service.TakeoverTimeout), "", ""
	if begins {
		t.note(note)
		t.abandon()
	}
	if len(s.Outbox) > 0 && !s.Outbox[0].Staff {
		s.Retry = sessions.Retry{}
	}
	unsent := s.Outbox
	s.Outbox = slices.DeleteFunc(slices.Clone(unsent), func(p conversation.Part) bool { return !p.Staff })
	for i, part := range unsent {
		if part.Staff || i > 0 && unsent[i-1].Line == part.Line {
			continue
		}
		if err := t.withdraw(part); err != nil {
			return err
		}
	}
	return nil
}

// withdraw marks a reply that is not sent from a part on.
func (t *turn) withdraw(part conversation.Part) error {
	place, _ := placeOf(part.Key)
	return t.amend(part.Line, func(line *conversation.Line) {
		// Agents must not believe that they said what never went out, nor do again what it would have reported.
		if line.Problem, line.Hidden = "a person took over before it was sent", place.first; !line.Hidden || line.Run == nil {
			return
		}
		t.State.Owed = true
		for _, step := range line.Run.Steps {
			if step.Effect && step.Outcome == conversation.Done {
				t.doubt(step.Subject)
			}
		}
	})
}

// Release gives a session back to the agents, who answer from the next message on.
// It also marks a request for a person, or a problem, as dealt with.
func (r *Router) Release(ctx context.Context, id sessions.ID, by string) error {
	return r.edit(ctx, id, func(t *turn) error {
		s := &t.State
		if !s.HumanUntil.IsZero() {
			t.note(by + " gave the conversation back to the agents.")
			s.HumanUntil, s.Muted, s.Owed = time.Time{}, t.w.inboxEnd, false
		}
		s.Wanted, s.Problem = "", ""
		return nil
	})
}

// pickUp ends a takeover that has timed out. What the customer is still owed, the agents then answer.
func (t *turn) pickUp() error {
	t.note("Staff were silent for too long, so the agents took over again.")
	t.State.HumanUntil = time.Time{}
	return nil
}

// listen writes messages that are for a person into the transcript.
func (w *worker) listen() error {
	n, err := w.readBatch()
	if err != nil {
		return err
	}
	var asked *request
	var heard []conversation.Line
	err = w.change(func(t *turn) error {
		t.hear(n)
		for _, line := range t.Lines {
			if !line.Hidden && !t.State.HumanUntil.IsZero() {
				t.State.Owed = line.Role == conversation.Customer
			}
		}
		asked, heard = w.inbox[0].Request, t.Lines
		return nil
	})
	if err == nil {
		w.finished(asked, heard)
	}
	return err
}

// staffWrote keeps a takeover going.
func (t *turn) staffWrote() {
	if t.State.Owed, t.State.Greeted = false, true; !t.State.HumanUntil.IsZero() {
		t.State.HumanUntil = time.Now().Add(t.w.team.Service.TakeoverTimeout)
	}
}

// wantPerson flags the session, and alerts staff unless it is flagged already.
func (t *turn) wantPerson(summary string) {
	if t.State.Wanted == "" && t.State.HumanUntil.IsZero() {
		t.State.Wanted = cmp.Or(shorten(summary, 500), "No reason was given.")
		t.alert(Event{Type: PersonWanted, Text: "A person is wanted. " + t.State.Wanted})
	}
}

// lately stands in for a summary where no model may be at hand: the customer's last few lines.
func (t *turn) lately() string {
	var said []string
	for _, line := range t.visible() {
		if line.Role == conversation.Customer && !line.Hidden {
			said = append(said, shorten(line.Text, 120))
		}
	}
	return "They wrote: " + strings.Join(said[max(0, len(said)-4):], " / ")
}

// promise tells the customer when to expect a person.
func (t *turn) promise() string {
	team, now := t.w.team, time.Now()
	if opens := team.Service.Escalation.Opens; opens != nil && opens(now).After(now) {
		when := opens(now).In(team.Location).Format("2006-01-02 15:04") + " (" + team.Location.String() + ")"
		return strings.ReplaceAll(t.text(texts.PersonLater), "{time}", when)
	}
	return t.text(texts.Person)
}

func shorten(text string, chars int) string {
	for i := range text {
		if chars--; chars < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

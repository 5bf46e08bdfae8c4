package router

import (
	"context"
	"errors"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

var (
	errWroteAgain = errors.New("the customer wrote again")
	errOverruled  = errors.New("a person took over")
)

// draft asks the team. It gives up as soon as staff write, or the customer does while the turn may still start over.
func (a *answering) draft(question agents.Turn, paused *sessions.Paused) agents.Answer {
	w := a.w
	switch {
	case a.run != nil:
	case w.state.Begun != nil:
		a.run = w.team.Resume(w.state.Begun.Journal)
	case paused != nil:
		a.run = w.team.Resume(paused.Journal)
	default:
		a.run = w.team.Begin()
	}
	ctx, cancel := context.WithCancelCause(w.ctx)
	defer cancel(nil)
	defer w.show(a.run)()
	defer w.watchInbox(func(u urgency) {
		if u == overruling {
			cancel(errOverruled)
		} else if u == joining && a.whole {
			a.run.IfRestartable(func() { cancel(errWroteAgain) })
		}
	})()

	s := &a.State
	question.Handling, question.Summary, question.Approvals, question.Unsure = s.Handling, s.Memory.Summary, s.Approvals, s.Unsure
	question.Customer, question.Language, question.LeadOnly = a.customer(), w.contact.Language, w.route.LeadOnly
	question.Desk = desk{w, w.team, a.Consume}
	if w.team.Service.Escalation != nil && !question.Unattended {
		question.PersonPromise = a.promise()
	}
	if previewer, ok := w.route.Channel.(channels.Previewer); ok && s.HumanUntil.IsZero() {
		question.Preview = previewer.Preview(ctx, w.address)
	} else if a.Consume > 0 {
		progress := w.callers.progress(w.inbox[0].Request)
		question.Preview, question.Observe = progress.Draft, progress.Step
	}
	return a.run.Draft(ctx, question)
}

func (t *turn) customer() agents.Customer {
	w := t.w
	c := Summary{Contact: w.contact, Attributes: w.state.Attributes}.Customer()
	if t.Consume > 0 && w.inbox[0].Request != nil {
		c.ID = w.inbox[0].Request.User // the contact's may be that of a run before or behind it
	}
	return c
}

// desk is a worker's agents.Desk for a turn on some items of the inbox.
type desk struct {
	w     *worker
	team  *agents.Team
	items int
}

func (d desk) Checkpoint(journal conversation.Journal, files []agents.Attachment) error {
	change := sessions.Change{State: d.w.state}
	change.State.Begun = &sessions.Begun{Messages: d.items, Journal: journal}
	for _, file := range files {
		keep(&change.Blobs, file)
	}
	_, err := d.w.write(change)
	if err != nil {
		d.w.stop(sessions.ErrLeaseLost)
	}
	return err
}

func (d desk) Load(ctx context.Context, id string) ([]byte, error) { return d.w.blob(ctx, id) }

func (d desk) Outlast() context.Context { return d.w.writing }

func (d desk) Spend(usage conversation.Usage) error {
	if usage != (conversation.Usage{}) {
		d.w.meter.add(d.team, func(t *Tally) { t.Usage = agents.Sum(t.Usage, usage) })
	}
	if why := d.w.exhausted(d.team); why != "" {
		return agents.LimitError(why)
	}
	return nil
}

package router

import (
	"context"
	"errors"
	"slices"
	"sort"
	"strconv"
	"strings"

	"switchboard/conversation"
	"switchboard/sessions"
)

// Outcome is a run, and what it told the customer.
type Outcome struct {
	ID      string
	Session Summary // set by Router.Outcome
	Run     conversation.Run
	Text    string
	Files   []conversation.File

	item, seq int64 // of the line that it was read from, if it has a run
}

// read takes a run from its line. A note's words are not for the customer.
func (o *Outcome) read(line conversation.Line) {
	o.Run, o.Text, o.Files, o.item, o.seq = *line.Run, line.Text, line.Files, line.Item, line.Seq
	if line.Role != conversation.Agent && line.Role != conversation.Gateway {
		o.Text, o.Files = "", nil
	}
}

const linesAtOnce = 64

// runID names the run that answered an inbox up to a position.
func runID(id sessions.ID, item int64) string { return string(id) + "-" + strconv.FormatInt(item, 10) }

func itemOf(runID string) int64 {
	_, number, _ := strings.Cut(runID, "-")
	item, _ := strconv.ParseInt(number, 10, 64) // 0 is no run's
	return item
}

// outcomeOf reads a run from the lines of its item. One that paused and then timed out has several, of which the last counts.
func outcomeOf(id string, lines []conversation.Line) Outcome {
	o := Outcome{ID: id, Run: conversation.Run{Status: conversation.Waiting}} // with no run, it is for a person to answer
	for _, line := range lines {
		// A note, or the history of the next question, may bear the item of a run that has ended.
		open := o.Run.Status == conversation.Waiting
		switch {
		case line.Item != itemOf(id):
		case line.Run != nil && (open || line.Role == conversation.Agent || line.Role == conversation.Gateway):
			o.read(line)
		case line.Role == conversation.Gateway && open:
			o.Run.Status, o.Text = conversation.Completed, line.Text
		}
	}
	return o
}

// Outcome reads a run, which may still be waiting for its turn or under way.
func (r *Router) Outcome(ctx context.Context, id string) (o Outcome, _ error) {
	item := itemOf(id)
	s, err := r.store.Get(ctx, SessionOf(id))
	switch {
	case err != nil && !errors.Is(err, sessions.ErrNotFound):
		return o, err
	case item < 1 || item > s.Inbox.End:
		return o, NotFound("run")
	case item > s.Inbox.First:
		o = Outcome{ID: id, Run: conversation.Run{Status: conversation.Running}}
		if live := r.live(s.ID, ""); len(live) > 0 && item == s.Inbox.First+1 {
			o.Run = live[0].Run
		}
	default:
		var lines []conversation.Line
		lines, err = r.linesOf(ctx, s, item)
		if o = outcomeOf(id, lines); err == nil {
			err = r.follow(ctx, s, &o)
		}
	}
	o.Session = r.summary(s)
	return o, err
}

// follow brings a run that paused up to date, since it goes on under later items of the inbox.
func (r *Router) follow(ctx context.Context, s sessions.Session, o *Outcome) error {
	wentOn := func() bool {
		return o.Run.Status == conversation.Waiting && o.item > 0 && (s.State.Paused == nil || s.State.Paused.Item != o.item)
	}
	for from := o.seq + 1; wentOn() && from < s.State.Lines; from += linesAtOnce {
		lines, err := r.store.Lines(ctx, s.ID, sessions.Span{From: from, To: min(from+linesAtOnce, s.State.Lines), Details: true})
		if err != nil {
			return err
		}
		for _, line := range lines {
			if line.Run != nil && line.Run.Resumes == o.item && wentOn() {
				o.read(line)
			}
		}
	}
	if wentOn() { // it was dropped with no record
		o.Run.Status, o.Text, o.Files = conversation.Cancelled, "", nil
	}
	return nil
}

// linesOf reads the last lines that were written while an inbox was consumed up to item.
func (r *Router) linesOf(ctx context.Context, s sessions.Session, item int64) (_ []conversation.Line, err error) {
	end := s.State.Lines
	if item < s.Inbox.First {
		end = int64(sort.Search(int(end), func(seq int) bool {
			line, failure := r.store.Lines(ctx, s.ID, sessions.Span{From: int64(seq), To: int64(seq) + 1})
			err = errors.Join(err, failure)
			return len(line) == 0 || line[0].Item > item
		}))
	}
	if err != nil {
		return nil, err
	}
	return r.store.Lines(ctx, s.ID, sessions.Span{From: max(0, end-linesAtOnce), To: end, Details: true})
}

// Cancel ends a run that is waiting for its turn, under way or paused.
func (r *Router) Cancel(ctx context.Context, id string) error {
	const over = Conflict("the run has ended")
	outcome, err := r.Outcome(ctx, id)
	switch status := outcome.Run.Status; {
	case err != nil:
		return err
	case status != conversation.Running && status != conversation.Waiting:
		return over
	case status == conversation.Running && outcome.Run.Team != "" && r.Stop(ctx, outcome.Session.ID, "") == nil:
		return nil // it is under way here, and so keeps its steps
	}
	return r.edit(ctx, outcome.Session.ID, func(t *turn) error {
		switch item, s := itemOf(id), &t.State; {
		case slices.Contains(s.Cancelled, item):
		case item > t.w.first:
			s.Cancelled = append(slices.Clip(s.Cancelled), item)
		case s.Paused != nil && s.Paused.Item == outcome.item:
			t.abandon()
		default:
			return over
		}
		return nil
	})
}

package router

import (
	"context"
	"slices"
	"strings"

	"switchboard/conversation"
	"switchboard/sessions"
)

// Asked finds the run that an earlier question with the same Key began, for a caller who did not get its answer.
// If that is not among the session's recent questions, the error is a sessions.ErrNotFound.
func (r *Router) Asked(ctx context.Context, q Question) (*Call, error) {
	const farthest = 200 // lines from the end
	s, err := r.store.Get(ctx, sessions.IDOf(AddressOf(q.Team, q.Caller, q.Session)))
	if err != nil {
		return nil, err
	}
	lines, err := r.store.Lines(ctx, s.ID, sessions.Span{From: max(0, s.State.Lines-farthest), To: s.State.Lines})
	if err != nil {
		return nil, err
	}
	for i, it := range itemsIn(s.Inbox) {
		line := it.line()
		line.Item = s.Inbox.First + int64(i) + 1
		lines = append(lines, line)
	}
	i := slices.IndexFunc(lines, func(l conversation.Line) bool { return l.Key != "" && l.Key == q.Key })
	switch {
	case i < 0:
		return nil, NotFound("run")
	case lines[i].Text != strings.TrimSpace(q.Text):
		return nil, Conflict("this idempotency key was used for another message")
	}
	call := &Call{RunID: runID(s.ID, lines[i].Item), router: r, lines: make(chan []conversation.Line, 1)}
	call.lines <- nil // so that Wait looks in the store at once
	return call, nil
}

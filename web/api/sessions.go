package api

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/router"
	"switchboard/sessions"
)

// Sessions is what operators can do with sessions, through the API and the console alike.
// Each of its errors is a huma.StatusError, fit to show to an operator.
type Sessions struct {
	Router *router.Router
	Log    *slog.Logger
}

// List reads up to limit sessions after a page's Next, or the latest if that is empty.
func (s Sessions) List(ctx context.Context, after string, limit int) (SessionList, error) {
	cursor, ok := parseCursor(after)
	if !ok {
		return SessionList{}, huma.Error422UnprocessableEntity("validation failed",
			&huma.ErrorDetail{Location: "query.after", Value: after, Message: "expected the next of an earlier page"})
	}
	page, next, err := s.Router.Sessions(ctx, cursor, limit)
	list := SessionList{Sessions: make([]Session, len(page)), Next: formatCursor(next)}
	for i, summary := range page {
		list.Sessions[i] = sessionOf(summary)
	}
	return list, s.problem(ctx, err)
}

// Read reads up to limit lines before a page's Earlier, or the latest if that is 0.
func (s Sessions) Read(ctx context.Context, id string, before int64, limit int) (Transcript, error) {
	transcript, err := s.Router.Transcript(ctx, sessions.ID(id), before, limit)
	return transcriptOf(transcript), s.problem(ctx, err)
}

// Forget has the agents start afresh. The transcript stays.
func (s Sessions) Forget(ctx context.Context, id string) error {
	return s.change(ctx, id, s.Router.Forget, "an operator had a session forgotten")
}

// Delete erases everything about a session.
func (s Sessions) Delete(ctx context.Context, id string) error {
	return s.change(ctx, id, s.Router.Erase, "an operator deleted a session")
}

func (s Sessions) change(ctx context.Context, id string, apply func(context.Context, sessions.ID) error, event string) error {
	err := apply(ctx, sessions.ID(id))
	if err == nil {
		s.Log.Info(event, "session", id)
	}
	return s.problem(ctx, err)
}

func (s Sessions) problem(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sessions.ErrNotFound):
		return huma.Error404NotFound(sessions.ErrNotFound.Error())
	case ctx.Err() == nil:
		s.Log.Warn("an operator's request failed", "error", err)
	}
	return huma.Error503ServiceUnavailable("the store is not available: " + err.Error())
}

func formatCursor(c sessions.Cursor) string {
	if c.ID == "" {
		return ""
	}
	return strconv.FormatInt(c.LastMessage.UnixMicro(), 36) + "." + string(c.ID)
}

func parseCursor(text string) (_ sessions.Cursor, ok bool) {
	if text == "" {
		return sessions.Cursor{}, true
	}
	at, id, _ := strings.Cut(text, ".")
	micros, err := strconv.ParseInt(at, 36, 64)
	return sessions.Cursor{LastMessage: time.UnixMicro(micros), ID: sessions.ID(id)}, err == nil && id != ""
}

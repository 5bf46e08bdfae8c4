package api

import (
	"context"
	"errors"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/router"
	"switchboard/sessions"
	"switchboard/teams"
	"switchboard/web/access"
)

// problem turns an error into one that is fit to show to the caller.
func (s *Service) problem(ctx context.Context, err error) error {
	if _, fit := errors.AsType[huma.StatusError](err); fit || err == nil {
		return err
	}
	if wrong, ok := errors.AsType[router.Invalid](err); ok {
		return invalid("body."+wrong.Field, wrong.Cause)
	}
	if wrong, ok := errors.AsType[*teams.InvalidError](err); ok {
		details := make([]error, len(wrong.Problems))
		for i, p := range wrong.Problems {
			details[i] = &huma.ErrorDetail{Location: strings.TrimSuffix("body."+p.Field, "."), Message: p.Cause + "; " + p.Fix}
		}
		return huma.Error422UnprocessableEntity(wrong.Error(), details...)
	}
	switch {
	case errors.Is(err, sessions.ErrNotFound), errors.Is(err, access.ErrNoKey), is[*teams.NotFoundError](err):
		return huma.Error404NotFound(err.Error())
	case is[router.Conflict](err), is[*teams.ConflictError](err), is[*teams.InUseError](err), errors.Is(err, sessions.ErrConflict):
		return huma.Error409Conflict(err.Error())
	case ctx.Err() == nil:
		s.Log.Warn("a request failed", "error", err)
	}
	return huma.Error503ServiceUnavailable("it could not be done now: " + err.Error())
}

func is[E error](err error) bool {
	_, is := errors.AsType[E](err)
	return is
}

// invalid blames a field of the request, such as body.text or query.after.
func invalid(location, cause string) error {
	return huma.Error422UnprocessableEntity(location+": "+cause, &huma.ErrorDetail{Location: location, Message: cause})
}

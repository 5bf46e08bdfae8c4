package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/router"
	"switchboard/sessions"
	"switchboard/teams"
	"switchboard/web/access"
)

const (
	unavailable = "it could not be done now"
	maxProblems = 100 // fields that one answer names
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
	if !seesCauses(ctx) {
		return huma.Error503ServiceUnavailable(unavailable)
	}
	return huma.Error503ServiceUnavailable(unavailable + ": " + err.Error())
}

func is[E error](err error) bool {
	_, is := errors.AsType[E](err)
	return is
}

// invalid blames a field of the request, such as body.text or query.after.
func invalid(location, cause string) error {
	return huma.Error422UnprocessableEntity(location+": "+cause, &huma.ErrorDetail{Location: location, Message: cause})
}

// turnAway answers a request that the guard did not let in.
func (s *Service) turnAway(w http.ResponseWriter, r *http.Request, err error) {
	status, detail := access.Status(err), err.Error()
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "60")
	case http.StatusServiceUnavailable:
		detail = s.problem(r.Context(), err).Error()
	}
	refuse(w, r, status, detail)
}

// refuse answers as huma does, for a request that does not reach it.
func refuse(w http.ResponseWriter, r *http.Request, status int, detail string) {
	if problem := huma.NewError(status, detail); strings.HasPrefix(r.URL.Path, openAIPrefix) {
		respond(w, status, "application/json", chatErrorOf(problem))
	} else {
		respond(w, status, "application/problem+json", problem)
	}
}

// reshapeProblem is a huma.Transformer. It gives OpenAI's clients their shape, and keeps a large input from being sent back.
func reshapeProblem(ctx huma.Context, _ string, body any) (any, error) {
	const longestValue = 200
	problem, ok := body.(*huma.ErrorModel)
	if !ok {
		return body, nil
	}
	if strings.HasPrefix(ctx.Operation().Path, openAIPrefix) {
		ctx.SetHeader("Content-Type", "application/json")
		return chatErrorOf(problem), nil
	}
	problem.Errors = problem.Errors[:min(len(problem.Errors), maxProblems)]
	for _, detail := range problem.Errors {
		switch value := detail.Value.(type) {
		case map[string]any, []any:
			detail.Value = nil
		case string:
			if len(value) > longestValue {
				detail.Value = nil
			}
		}
	}
	return problem, nil
}

package console

import (
	"errors"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/web/api"
)

const pageSize = 50

type sessionsView struct {
	frame
	api.SessionList
	After      string // where this page starts; empty on the first
	NoChannels bool
	Down       []api.Channel
	Failure    string // why the store gave no list
}

// sessions lists sessions in a template. A failure of the store is part of what it shows.
func (c console) sessions(template string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		channels := c.Channels(r.Context())
		view := sessionsView{
			frame: frame{Title: "Sessions", Notice: c.Notice, Version: c.Version, SignedIn: true},
			After: r.URL.Query().Get("after"), NoChannels: len(channels) == 0,
			Down: slices.DeleteFunc(channels, func(h api.Channel) bool { return h.Problem == "" }),
		}
		var err error
		view.SessionList, err = c.Sessions(r.Context(), api.SessionQuery{Paging: api.Paging{After: view.After, Limit: pageSize}})
		// An address that names no page is shown as an empty one.
		if problem, ok := errors.AsType[huma.StatusError](err); ok && problem.GetStatus() == http.StatusServiceUnavailable {
			view.Failure = problem.Error()
		}
		render(c.Log, w, http.StatusOK, template, view)
	}
}

// customer is the best name that the platform gave for a session's customer.
func customer(s api.Session) string {
	switch {
	case s.Name != "":
		return s.Name
	case s.Username != "":
		return "@" + s.Username
	case len(s.ChatID) > 20: // longer than any phone number: a hash, which its start tells apart
		return "Visitor " + s.ChatID[:6]
	}
	return s.ChatID
}

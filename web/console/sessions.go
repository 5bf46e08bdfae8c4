package console

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"switchboard/router"
	"switchboard/web/api"
)

const (
	pageSize   = 50
	urgentSize = 20 // of those who need a person, above the rest

	needsPerson = "needs_person" // a choice beside the states
)

type sessionsView struct {
	api.SessionList
	Urgent     api.SessionList
	Query      api.SessionQuery
	Filters    []filter
	NoChannels bool
	Down       []api.Channel

	address url.Values
}

// filter is a select, whose first choice is everything.
type filter struct {
	Name, Label, Chosen string
	Choices             []choice
}

type choice struct{ Value, Label string }

func (c console) sessionList(r *http.Request) (v sessionsView, err error) {
	ctx, address := r.Context(), r.URL.Query()
	v.address, v.Query = address, api.SessionQuery{
		Paging: api.Paging{After: address.Get("after"), Limit: pageSize},
		Search: strings.TrimSpace(address.Get("search")), Channel: address.Get("channel"), Handling: address.Get("handling"),
	}
	if v.Query.NeedsPerson = address.Get("state") == needsPerson; !v.Query.NeedsPerson {
		v.Query.State = router.State(address.Get("state"))
	}
	if v.SessionList, err = c.Sessions(ctx, v.Query); err != nil {
		return v, err
	}
	v.Urgent, err = c.urgent(ctx, v.Query, v.Sessions)
	v.Sessions = slices.DeleteFunc(v.Sessions, func(s api.Session) bool {
		return slices.ContainsFunc(v.Urgent.Sessions, func(shown api.Session) bool { return shown.ID == s.ID })
	})
	v.Filters, v.Down, v.NoChannels = c.filters(ctx, address)
	return v, err
}

// urgent is the sessions that go above a page, because they need a person.
func (c console) urgent(ctx context.Context, q api.SessionQuery, page []api.Session) (api.SessionList, error) {
	switch {
	case q.After != "" || q.NeedsPerson:
		return api.SessionList{}, nil
	case filtered(q): // no index has both, so looking beyond the page would be slower the more sessions there are
		return api.SessionList{Sessions: slices.DeleteFunc(slices.Clone(page), func(s api.Session) bool { return !s.NeedsPerson })}, nil
	}
	q.NeedsPerson, q.Limit = true, urgentSize
	return c.Sessions(ctx, q)
}

func (c console) filters(ctx context.Context, address url.Values) (_ []filter, down []api.Channel, noChannels bool) {
	state := filter{Name: "state", Label: "Status", Choices: []choice{
		{"", "Any status"}, {needsPerson, "Needs a person"}, {string(router.Waiting), "Waiting for staff"},
		{string(router.Human), "With staff"}, {string(router.Bot), "With the agents"},
	}}
	channel := filter{Name: "channel", Label: "Channel", Choices: []choice{{"", "Any channel"}}}
	handling := filter{Name: "handling", Label: "Handling", Choices: []choice{{"", "Any agent"}}}
	all := c.Channels(ctx)
	for _, ch := range all {
		channel.offer(ch.ID, ch.ID)
		if ch.Problem != "" {
			down = append(down, ch)
		}
		if team := c.Catalog.Team(ch.Team); team != nil {
			for _, member := range team.Members {
				handling.offer(member.ID, member.Name)
			}
		}
	}
	channel.offer(router.API, "API")
	filters := []filter{state, channel, handling}
	for i := range filters {
		f := &filters[i]
		f.Chosen = address.Get(f.Name)
		f.offer(f.Chosen, f.Chosen) // a link may name one that has gone
	}
	return filters, down, len(all) == 0
}

func (f *filter) offer(value, label string) {
	if !slices.ContainsFunc(f.Choices, func(c choice) bool { return c.Value == value }) {
		f.Choices = append(f.Choices, choice{value, cmp.Or(label, value)})
	}
}

// Filtered reports whether any session could be left out.
func (v sessionsView) Filtered() bool { return filtered(v.Query) }

func filtered(q api.SessionQuery) bool { return q != api.SessionQuery{Paging: q.Paging} }

// With is this page's address with one parameter changed.
func (v sessionsView) With(name, value string) string {
	changed := url.Values{}
	for other := range v.address {
		if other != name && v.address.Get(other) != "" {
			changed.Set(other, v.address.Get(other))
		}
	}
	if value != "" {
		changed.Set(name, value)
	}
	return strings.TrimSuffix(Path+"?"+changed.Encode(), "?")
}

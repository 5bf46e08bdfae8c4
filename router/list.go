package router

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"switchboard/conversation"
	"switchboard/sessions"
)

// State says who has a session.
type State string

// The states of a session.
const (
	Bot     State = "bot"
	Waiting State = "waiting" // an approval or a request for a person is open
	Human   State = "human"
)

func stateOf(s *sessions.State) State {
	switch {
	case !s.HumanUntil.IsZero():
		return Human
	case s.Wanted != "" || len(s.Approvals) > 0:
		return Waiting
	}
	return Bot
}

// Summary is a session as operators see it.
type Summary struct {
	ID           sessions.ID
	Contact      conversation.Contact
	Team         string // empty if its channel is no longer configured
	Project      string
	Handling     string // the ID of the agent that answers its next message
	HandlingName string
	State        State
	HumanUntil   time.Time
	NeedsPerson  bool
	Wanted       string // why a person was asked for
	Approvals    int
	Problem      string // what is wrong with its latest turn or reply
	Attributes   map[string]string
	LastMessage  time.Time
	LastText     string // the start of the latest line
	Waiting      int    // items of its inbox
}

func (r *Router) summary(s sessions.Session) Summary {
	rt, state := r.routeOf(s.Contact.Channel), &s.State
	team := rt.teamOf(s.Contact.Address, state)
	handling := innermost(cmp.Or(team.Handling(state.Handling, state.LastTurn), state.Handling))
	summary := Summary{
		ID: s.ID, Contact: contactOf(s), Team: team.ID, Project: cmp.Or(state.Project, rt.project(team)),
		Handling: handling, HandlingName: team.NameOf(handling), State: stateOf(state), HumanUntil: state.HumanUntil,
		NeedsPerson: needsPerson(state), Wanted: state.Wanted, Approvals: len(state.Approvals), Problem: state.Problem,
		Attributes: state.Attributes, LastMessage: s.LastMessage, LastText: state.LastText, Waiting: s.Inbox.Len(),
	}
	if state.Retry.Reason != "" {
		summary.Problem = "a reply is waiting to be sent again: " + state.Retry.Reason
	}
	if rt.Channel == nil && s.Inbox.Len()+len(state.Outbox) > 0 {
		summary.Problem = cmp.Or(summary.Problem, "its channel is not configured on this gateway")
	}
	return summary
}

// Session reads one session's summary.
func (r *Router) Session(ctx context.Context, id sessions.ID) (Summary, error) {
	s, err := r.store.Get(ctx, id)
	if err != nil {
		return Summary{}, err
	}
	return r.summary(s), nil
}

// Filter selects sessions. What is left empty selects all.
type Filter struct {
	Project, Channel, Team, Handling string
	State                            State
	NeedsPerson                      bool
	// Search finds the start of words of a name or username, or the end of a phone number or chat ID.
	Search string
}

// Sessions lists up to limit sessions, latest message first. Next is zero after the last page.
// A rare combination of filters may give a short page that is not the last.
func (r *Router) Sessions(ctx context.Context, filter Filter, after sessions.Cursor, limit int) (page []Summary, next sessions.Cursor, _ error) {
	found, next, err := r.scan(ctx, r.listFor(filter), r.matcher(filter), after, limit)
	for _, s := range found {
		page = append(page, r.summary(s))
	}
	slices.SortStableFunc(page, func(a, b Summary) int { return b.LastMessage.Compare(a.LastMessage) })
	return page, next, err
}

func (r *Router) scan(ctx context.Context, list sessions.Label, matches func(sessions.Session) bool, after sessions.Cursor, limit int) (found []sessions.Session, _ sessions.Cursor, _ error) {
	const maxScanned = 2000
	for scanned, size := 0, limit+1; scanned < maxScanned; scanned, size = scanned+size, max(limit+1, claimBatch) {
		page, err := r.store.List(ctx, list, after, size)
		for _, s := range page {
			if matches(s) {
				if len(found) == limit {
					return found, after, nil
				}
				found = append(found, s)
			}
			after = sessions.Cursor{Place: s.Place, ID: s.ID}
		}
		if err != nil || len(page) < size {
			return found, sessions.Cursor{}, err
		}
	}
	return found, after, nil
}

// listFor picks the list that is likely the shortest.
func (r *Router) listFor(f Filter) sessions.Label {
	var word sessions.Label
	for _, w := range searchWords(f.Search) {
		if lists := listsOfWord(w); lists != nil {
			word = lists[len(lists)-1] // the last word is the family name, more often than not
		}
	}
	switch {
	case f.State == Human:
		return humanList
	case f.State == Waiting:
		return waitingList
	case f.NeedsPerson:
		return attentionList
	case word != "":
		return word
	case f.Handling != "" && !r.resetsTo(f.Handling):
		return handlingList + sessions.Label(f.Handling)
	case f.Channel != "":
		return channelList + sessions.Label(f.Channel)
	case f.Project != "":
		return projectList + sessions.Label(f.Project)
	}
	return ""
}

// resetsTo reports whether idle sessions fall to an agent, which no list shows.
func (r *Router) resetsTo(agent string) bool {
	return slices.ContainsFunc(r.names, func(name string) bool {
		team := r.routes[name].team(conversation.Address{})
		return team.Default == agent && team.IdleReset > 0
	})
}

// searchWords takes a number as one word, however it is spaced, and without a trunk or international prefix.
func searchWords(search string) []string {
	words := wordsOf(search)
	if joined := strings.Join(words, ""); len(words) > 0 && isNumber(joined) {
		return []string{cmp.Or(strings.TrimLeft(joined, "0"), joined)}
	}
	return words
}

func (r *Router) matcher(f Filter) func(sessions.Session) bool {
	words := searchWords(f.Search)
	fits := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return func(session sessions.Session) bool {
		s := r.summary(session)
		if len(words) > 0 {
			text := strings.Join(wordsOf(searchable(s.Contact)), " ")
			if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
				return false
			}
		}
		return fits(f.Project, s.Project) && fits(f.Channel, s.Contact.Channel) && fits(f.Team, s.Team) && fits(f.Handling, s.Handling) &&
			fits(string(f.State), string(s.State)) && (s.NeedsPerson || !f.NeedsPerson)
	}
}

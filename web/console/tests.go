package console

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"switchboard/conversation"
	"switchboard/evals"
	"switchboard/web/access"
	"switchboard/web/api"
)

// testedTeam is a team that cases can be for.
type testedTeam struct {
	ID     string           `json:"id"`
	Name   string           `json:"name"`
	Alone  bool             `json:"-"` // it is one agent
	Agents []api.Assignable `json:"agents"`
}

// roster is the teams, and after them the agents that can be tested alone.
type roster []testedTeam

func (c console) roster(ctx context.Context) (all roster) {
	teams := c.Testable(ctx)
	var alone roster
	for _, id := range slices.Sorted(maps.Keys(teams)) {
		team := teams[id]
		t := testedTeam{ID: id, Name: cmp.Or(team.Name, id), Alone: team.Default == id}
		for _, agent := range evals.AgentsOf(team) {
			t.Agents = append(t.Agents, api.Assignable{ID: agent, Name: cmp.Or(team.NameOf(agent), agent)})
		}
		if t.Alone {
			alone = append(alone, t)
		} else {
			all = append(all, t)
		}
	}
	return append(all, alone...)
}

// Has reports whether a team is still there.
func (r roster) Has(id string) bool {
	return slices.ContainsFunc(r, func(t testedTeam) bool { return t.ID == id })
}

// Name is that of a team or an agent, or the ID if it is gone.
func (r roster) Name(id string) string {
	if i := slices.IndexFunc(r, func(t testedTeam) bool { return t.ID == id }); i >= 0 {
		return r[i].Name
	}
	return id
}

type casesView struct {
	Cases   []evals.Saved
	Choice  api.CaseChoice
	Tested  []string // the teams that have cases
	Roster  roster
	MayEdit bool
}

func (c console) caseList(r *http.Request) (casesView, error) {
	ctx := r.Context()
	v := casesView{Choice: api.CaseChoice{Team: r.URL.Query().Get("team")}, Roster: c.roster(ctx), MayEdit: access.From(ctx).May(access.Admin)}
	all, err := c.Cases(ctx, "")
	for _, saved := range all {
		if v.Tested = append(v.Tested, saved.Team); v.Choice.Team == "" || v.Choice.Team == saved.Team {
			v.Cases = append(v.Cases, saved)
		}
	}
	v.Tested = slices.Compact(v.Tested)
	return v, err
}

// Message is the one that a case's team is to answer.
func (casesView) Message(c evals.Saved) string { return c.Conversation[len(c.Conversation)-1].Customer }

type caseView struct {
	evals.Saved
	Roster  roster
	MayEdit bool
}

// casePage edits a case, or makes one at the ID "new".
func (c console) casePage(r *http.Request) (v caseView, err error) {
	ctx := r.Context()
	v.Roster, v.MayEdit = c.roster(ctx), access.From(ctx).May(access.Admin)
	if id := r.PathValue("id"); id != "new" {
		v.Saved, err = c.Case(ctx, id)
	} else {
		v.Team, v.Conversation = r.URL.Query().Get("team"), []evals.Line{{}}
	}
	return v, err
}

func (v caseView) PageTitle() string { return cmp.Or(v.Name, "New test") }

// unedited is what a case's form has no field for, and sends back as it was.
type unedited struct {
	Customer evals.Customer `json:"customer,omitzero"`
	Revision int64          `json:"revision,omitempty"`
}

func (v caseView) Kept() unedited { return unedited{v.Customer, v.Revision} }

type captureView struct {
	api.Transcript
	Messages []capturable
}

// capturable is a customer's message that a case can end with.
type capturable struct {
	api.Line
	AnsweredBy string
	Latest     bool
}

func (c console) capturePage(r *http.Request) (captureView, error) {
	before, _ := strconv.ParseInt(r.URL.Query().Get("before"), 10, 64) // 0 is the latest
	t, err := c.Transcript(r.Context(), r.PathValue("id"), max(before, 0), pageSize)
	v := captureView{Transcript: t}
	var answeredBy string
	for _, line := range slices.Backward(t.Lines) {
		if line.Role == conversation.Customer && !line.Hidden {
			v.Messages = append(v.Messages, capturable{line, answeredBy, len(v.Messages) == 0})
		} else if line.Role != conversation.Note {
			answeredBy = line.AgentName
		}
	}
	return v, err
}

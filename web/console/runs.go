package console

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/conversation"
	"switchboard/web/api"
)

// Runs are kept with their sessions, so the recent ones are those at the end of the latest sessions.
const (
	recentSessions = 15
	recentLines    = 6
)

type runsView struct {
	Only        *api.Session // set if the page is about one session
	Running     []runView
	Recent      []runView
	After, Next string
}

func (c console) runList(r *http.Request) (v runsView, err error) {
	ctx, only := r.Context(), r.URL.Query().Get("session")
	v.After = r.URL.Query().Get("after")
	if only != "" {
		t, err := c.Transcript(ctx, only, 0, 2*pageSize)
		if err != nil {
			return v, err
		}
		v.Only, v.Recent = &t.Session, c.runsIn(t)
	} else if v.Recent, v.Next, err = c.recentRuns(r, v.After); err != nil {
		return v, err
	}
	slices.SortStableFunc(v.Recent, func(a, b runView) int { return b.Began.Compare(a.Began) })

	running, err := c.Running(ctx, only)
	for _, live := range running.Runs {
		// A session that cannot be read, such as one that was just deleted, has nothing to steer.
		if t, err := c.Transcript(ctx, live.Session, 0, 1); err == nil {
			v.Running = append(v.Running, runView{RunLog: api.RunLog{Trace: live.Trace}, Session: t.Session, name: c.namesIn(live.Team)})
		}
	}
	return v, err
}

func (c console) recentRuns(r *http.Request, after string) (recent []runView, next string, _ error) {
	latest, err := c.Sessions(r.Context(), api.SessionQuery{Paging: api.Paging{After: after, Limit: recentSessions}})
	for _, session := range latest.Sessions {
		t, err := c.Transcript(r.Context(), session.ID, 0, recentLines)
		if problem, failed := errors.AsType[huma.StatusError](err); failed && problem.GetStatus() != http.StatusNotFound {
			return nil, "", err
		}
		recent = append(recent, c.runsIn(t)...)
	}
	return recent, latest.Next, err
}

// runsIn lists a page's runs. One that paused is on several lines, of which the last counts.
func (c console) runsIn(t api.Transcript) (runs []runView) {
	for _, line := range slices.Backward(t.Lines) {
		if line.Run != nil && !slices.ContainsFunc(runs, func(v runView) bool { return v.ID == line.RunID }) {
			runs = append(runs, runView{RunLog: api.RunLog{ID: line.RunID, Trace: api.Trace{Run: *line.Run}}, Session: t.Session, name: c.namesIn(line.Run.Team)})
		}
	}
	return runs
}

type runView struct {
	api.RunLog
	Session api.Session
	name    func(agent string) string
}

func (c console) runPage(r *http.Request) (runView, error) {
	log, err := c.RunLog(r.Context(), r.PathValue("id"))
	if err != nil {
		return runView{}, err
	}
	t, err := c.Transcript(r.Context(), log.Session, 0, 1)
	return runView{RunLog: log, Session: t.Session, name: c.namesIn(log.Team)}, err
}

// Name is an agent's.
func (v runView) Name(agent string) string { return v.name(agent) }

// Reply is what the customer read.
func (v runView) Reply() string { return plain(v.Content) }

// Tokens is those that were read and written.
func (runView) Tokens(usage conversation.Usage) int64 { return usage.Input + usage.Output }

// Involved names the agents that a run passed through.
func (v runView) Involved() (names []string) {
	for _, step := range v.Steps {
		if name := v.name(step.Agent); step.Kind == conversation.ModelCall && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// moment is a step, and its bar on a track that is 100 wide.
type moment struct {
	conversation.Step
	Who, Whom   string // the names of its Agent, and of its Subject where that is one
	Left, Width float64
}

// Timeline is the steps in the order in which they began.
func (v runView) Timeline() (all []moment) {
	const thinnest = 1.0
	whole := max(v.Took, 1)
	for _, step := range v.Steps {
		whole = max(whole, step.At)
	}
	for _, step := range v.Steps {
		began := max(step.At-step.Took, 0)
		m := moment{Step: step, Who: v.name(step.Agent), Whom: v.name(step.Subject), Width: max(100*float64(step.At-began)/float64(whole), thinnest)}
		m.Left = min(100*float64(began)/float64(whole), 100-m.Width)
		all = append(all, m)
	}
	slices.SortStableFunc(all, func(a, b moment) int { return cmp.Compare(a.At-a.Took, b.At-b.Took) })
	return all
}

package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/router"
	"switchboard/sessions"
	"switchboard/web/access"
)

// LiveRun is a run that is under way.
type LiveRun struct {
	Session string `json:"session"`
	Channel string `json:"channel"`
	Project string `json:"project,omitempty"`
	Trace
}

// LiveRunList is runs that are under way, the oldest first.
type LiveRunList struct {
	Runs []LiveRun `json:"runs" nullable:"false"`
}

// RunLog is a run on any channel, with all that operators may know of it.
type RunLog struct {
	ID      string `json:"id"`
	Session string `json:"session"`
	Content string `json:"content" doc:"What the customer was told"`
	Trace
}

// RunLogList is the runs in a page of a transcript, the latest first.
type RunLogList struct {
	Runs    []RunLog `json:"runs" nullable:"false"`
	Earlier int64    `json:"earlier" doc:"Pass it as before for the runs before these; 0 if there are none"`
}

type (
	runningInput struct {
		Session string `query:"session" maxLength:"100" doc:"Only this session's"`
	}
	tellInput struct {
		ByID
		Body struct {
			Member string `json:"member,omitempty" maxLength:"100" doc:"Absent for the lead"`
			Text   string `json:"text" minLength:"1" maxLength:"8000"`
		}
	}
	stopInput struct {
		ByID
		Body *struct {
			Member string `json:"member,omitempty" maxLength:"100" doc:"Absent for the whole run"`
		}
	}
)

func (s *Service) runLogRoutes(api huma.API) {
	operator := func(method, path, name, summary string) route {
		return route{role: access.Operator, method: method, path: path, name: name, summary: summary}
	}
	serve(api, operator(http.MethodGet, "/api/v1/running", "list-running", "List the runs that are under way"),
		func(ctx context.Context, in *runningInput) (LiveRunList, error) { return s.Running(ctx, in.Session) })
	serve(api, operator(http.MethodGet, "/api/v1/runs/{id}", "read-run-log", "Read a run's steps, and each agent's tokens, cost and time"),
		func(ctx context.Context, in *ByID) (RunLog, error) { return s.RunLog(ctx, in.ID) })
	serve(api, operator(http.MethodGet, sessionPath+"/runs", "list-run-logs", "List the runs in a page of a session's transcript, the latest first"), s.runLogs)
	act(api, operator(http.MethodPost, sessionPath+"/run/tell", "tell-member", "Give words to a member of the run under way, before its next model call"),
		func(ctx context.Context, in *tellInput) error {
			return s.change(ctx, in.ID, "run.tell", func(ctx context.Context, id sessions.ID) error {
				return s.Router.Tell(ctx, id, in.Body.Member, in.Body.Text)
			})
		})
	act(api, operator(http.MethodPost, sessionPath+"/run/stop", "stop-member", "Stop a member's task, or the whole run under way"),
		func(ctx context.Context, in *stopInput) error {
			member := ""
			if in.Body != nil {
				member = in.Body.Member
			}
			return s.change(ctx, in.ID, "run.stop", func(ctx context.Context, id sessions.ID) error { return s.Router.Stop(ctx, id, member) })
		})
}

// Running lists the runs under way that the caller may see: one session's, or with "" those of all.
// Runs on other gateways are as of the call before this one, so a view that wants them asks every second.
func (s *Service) Running(ctx context.Context, sessionID string) (LiveRunList, error) {
	live := s.Router.Running(ctx, sessions.ID(sessionID), access.From(ctx).Project)
	return LiveRunList{each(live, func(l router.Live) LiveRun {
		return LiveRun{Session: string(l.Session), Channel: l.Channel, Project: l.Project, Trace: s.traceOf(l.Run)}
	})}, nil
}

// RunLog reads a run of any session that the caller may see.
func (s *Service) RunLog(ctx context.Context, runID string) (RunLog, error) {
	o, err := s.outcome(ctx, runID)
	if err != nil {
		return RunLog{}, err
	}
	return RunLog{ID: o.ID, Session: string(o.Session.ID), Content: o.Text, Trace: s.traceOf(o.Run)}, nil
}

// outcome finds a run that the caller may see. A run-only key sees only those that it asked for.
func (s *Service) outcome(ctx context.Context, runID string) (router.Outcome, error) {
	o, err := s.Router.Outcome(ctx, runID)
	caller, at := access.From(ctx), o.Session.Contact.Address
	own := at.Channel == router.API && at.Account == caller.ID
	if err == nil && (!caller.Sees(o.Session.Project) || !own && !caller.May(access.Operator)) {
		err = router.NotFound("run")
	}
	return o, s.problem(ctx, err)
}

func (s *Service) runLogs(ctx context.Context, in *readInput) (RunLogList, error) {
	page, err := s.Transcript(ctx, in.ID, in.Before, in.Limit)
	list := RunLogList{Runs: []RunLog{}, Earlier: page.Earlier}
	for _, line := range slices.Backward(page.Lines) {
		if line.Run == nil {
			continue
		}
		log := RunLog{ID: line.RunID, Session: page.ID, Trace: s.traceOf(*line.Run)}
		if !line.Hidden {
			log.Content = line.Text
		}
		list.Runs = append(list.Runs, log)
	}
	return list, err
}

package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/agents"
	"switchboard/configs"
	"switchboard/evals"
	"switchboard/teams"
	"switchboard/web/access"
)

const (
	casesPath = "/api/v1/cases"
	casePath  = casesPath + "/{id}"
)

// CaseChoice selects saved cases. What is left empty selects all.
type CaseChoice struct {
	Team  string   `json:"team,omitempty" maxLength:"100"`
	Cases []string `json:"cases,omitempty" maxItems:"500" doc:"Their IDs"`
}

type (
	caseQuery struct {
		Team string `query:"team" maxLength:"100"`
	}
	caseList struct {
		Cases []evals.Saved `json:"cases" nullable:"false"`
	}
	addCaseInput     struct{ Body evals.Case }
	runCasesInput    struct{ Body *CaseChoice }
	replaceCaseInput struct {
		ByID
		Body struct {
			evals.Case
			Revision int64 `json:"revision,omitempty" minimum:"0" doc:"The one that was read; the change conflicts unless it is still current"`
			// These are here so that what was read can be sent back.
			ID      string `json:"id,omitempty" readOnly:"true"`
			Project string `json:"project,omitempty" readOnly:"true"`
			Session string `json:"session,omitempty" readOnly:"true"`
		}
	}
	captureInput struct {
		ByID
		Body struct {
			Line *int64 `json:"line,omitempty" minimum:"0" maximum:"1000000000" doc:"The seq of the message that the case ends with, or of its answer; the latest if absent"`
			Name string `json:"name,omitempty" doc:"The start of that message if absent"`
		}
	}
)

func (s *Service) evalRoutes(api huma.API) {
	serve(api, route{role: access.Operator, method: http.MethodGet, path: casesPath, name: "list-cases", summary: "List saved test cases by team and name"},
		func(ctx context.Context, in *caseQuery) (caseList, error) {
			cases, err := s.Cases(ctx, in.Team)
			return caseList{cases}, err
		})
	serve(api, route{role: access.Operator, method: http.MethodGet, path: casePath, name: "read-case", summary: "Read a test case"},
		func(ctx context.Context, in *ByID) (evals.Saved, error) { return s.Case(ctx, in.ID) })
	serve(api, route{role: access.Operator, method: http.MethodPost, path: casesPath + "/run", name: "run-cases", summary: "Run saved test cases, with no side effect"}, s.runCases)
	serve(api, route{role: access.Admin, method: http.MethodPost, path: casesPath, name: "add-case", summary: "Add a test case"}.creating(),
		func(ctx context.Context, in *addCaseInput) (evals.Saved, error) {
			return s.keepCase(ctx, "case.create", evals.Saved{Case: in.Body}, s.shelved().Add)
		})
	serve(api, route{role: access.Admin, method: http.MethodPost, path: sessionPath + "/cases", name: "save-as-case", summary: "Save a conversation as a test case"}.creating(), s.captureCase)
	serve(api, route{role: access.Admin, method: http.MethodPut, path: casePath, name: "replace-case", summary: "Change a test case"}, s.replaceCase)
	act(api, route{role: access.Admin, method: http.MethodDelete, path: casePath, name: "delete-case", summary: "Delete a test case"}, s.deleteCase)
	shelf{s, api, configs.TeamKind, "team"}.replayRoute()
	shelf{s, api, configs.AgentKind, "agent"}.replayRoute()
}

func (s *Service) shelved() evals.Shelf { return evals.Shelf{Store: s.Store} }

// Testable is the teams that the caller's cases may be for, by ID.
func (s *Service) Testable(ctx context.Context) map[string]*agents.Team {
	return s.Catalog.Teams(editorOf(ctx))
}

// Cases lists the saved cases of a team, or all.
func (s *Service) Cases(ctx context.Context, team string) ([]evals.Saved, error) {
	all, err := s.shelved().List(ctx, access.From(ctx).Project)
	return slices.DeleteFunc(all, func(c evals.Saved) bool { return team != "" && c.Team != team }), s.problem(ctx, err)
}

// Case reads a saved case. Another project's looks like none.
func (s *Service) Case(ctx context.Context, id string) (evals.Saved, error) {
	c, err := s.shelved().Get(ctx, id)
	if err == nil && !access.From(ctx).Sees(c.Project) {
		return evals.Saved{}, s.problem(ctx, evals.ErrNoCase)
	}
	return c, s.problem(ctx, err)
}

// keepCase checks a case against its team, and writes it. The audit trail gets none of its words, which an erasure must reach.
func (s *Service) keepCase(ctx context.Context, action string, c evals.Saved, write func(context.Context, evals.Saved) (evals.Saved, error)) (evals.Saved, error) {
	visible := s.Testable(ctx)
	team := visible[c.Team]
	if team == nil {
		return c, s.problem(ctx, &teams.InvalidError{Problems: []configs.Problem{configs.Unknown("team", "team", c.Team, slices.Sorted(maps.Keys(visible)))}})
	}
	if problems := c.Problems(team); len(problems) > 0 {
		return c, s.problem(ctx, &teams.InvalidError{Problems: problems})
	}
	if c.Session == "" { // a customer's words stay in the project that they were written to
		c.Project = team.Service.Project
	}
	c, err := write(ctx, c)
	if err == nil {
		s.record(ctx, c.Project, action, c.ID, "")
	}
	return c, s.problem(ctx, err)
}

func (s *Service) captureCase(ctx context.Context, in *captureInput) (evals.Saved, error) {
	session, err := s.session(ctx, in.ID)
	if err != nil {
		return evals.Saved{}, err
	}
	team := s.Testable(ctx)[session.Team]
	if team == nil {
		return evals.Saved{}, huma.Error409Conflict("this conversation has no team any more to run a test on")
	}
	c, err := evals.Capture(ctx, s.Router, session.ID, in.Body.Line, team)
	if err != nil {
		return evals.Saved{}, s.problem(ctx, err)
	}
	c.Name = cmp.Or(in.Body.Name, c.Name)
	return s.keepCase(ctx, "case.create", evals.Saved{Case: c, Project: session.Project, Session: session.ID}, s.shelved().Add)
}

func (s *Service) replaceCase(ctx context.Context, in *replaceCaseInput) (evals.Saved, error) {
	c, err := s.Case(ctx, in.ID)
	if err != nil {
		return c, err
	}
	if in.Body.Revision != 0 && in.Body.Revision != c.Revision {
		return c, huma.Error409Conflict("someone else changed this test case meanwhile; read it again and repeat the change")
	}
	c.Case = in.Body.Case
	return s.keepCase(ctx, "case.edit", c, s.shelved().Replace)
}

func (s *Service) deleteCase(ctx context.Context, in *ByID) error {
	c, err := s.Case(ctx, in.ID)
	if err == nil {
		err = s.shelved().Delete(ctx, c.ID)
	}
	if err == nil {
		s.record(ctx, c.Project, "case.delete", c.ID, "")
	}
	return s.problem(ctx, err)
}

func (s *Service) runCases(ctx context.Context, in *runCasesInput) (evals.Report, error) {
	choice := cmp.Or(in.Body, &CaseChoice{})
	cases, err := s.Cases(ctx, choice.Team)
	if err != nil {
		return evals.Report{}, err
	}
	if len(choice.Cases) > 0 {
		cases = slices.DeleteFunc(cases, func(c evals.Saved) bool { return !slices.Contains(choice.Cases, c.ID) })
		if len(cases) < len(slices.Compact(slices.Sorted(slices.Values(choice.Cases)))) {
			return evals.Report{}, s.problem(ctx, evals.ErrNoCase)
		}
	}
	return evals.Run(ctx, cases, s.Testable(ctx), s.Router.Spend), nil
}

// RunCases runs saved cases, and waits for as long as that takes.
func (c Client) RunCases(ctx context.Context, choice CaseChoice) (report evals.Report, _ error) {
	body, _ := json.Marshal(choice) // only texts
	response, err := c.open(ctx, http.MethodPost, casesPath+"/run", body)
	if err != nil {
		return report, err
	}
	defer response.Close() //nolint:errcheck // it is only read
	if err := json.NewDecoder(response).Decode(&report); err != nil {
		return report, fmt.Errorf("%s did not answer like a gateway: %w", c.BaseURL, err)
	}
	return report, nil
}

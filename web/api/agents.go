package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/agents"
	"switchboard/configs"
	"switchboard/teams"
	"switchboard/web/access"
)

const (
	runnablesPath = "/api/agents"
	runnablePath  = runnablesPath + "/{id}"
)

// Runnable is an agent or a team, as a program that runs it sees it.
type Runnable struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description" doc:"Its purpose"`
	IsTeam      bool   `json:"is_team"`
}

// runRoute is a route that any key may call.
func runRoute(method, path, name, summary string) route {
	return route{role: access.Run, method: method, path: path, name: name, summary: summary}
}

func (s *Service) runnableRoutes(api huma.API) {
	serve(api, runRoute(http.MethodGet, runnablesPath, "list-runnables", "List the agents and teams that can be run"),
		func(ctx context.Context, _ *struct{}) ([]Runnable, error) {
			items, err := s.runnables(ctx)
			return each(items, runnableOf), err
		})
	serve(api, runRoute(http.MethodGet, runnablePath, "read-runnable", "Describe an agent or a team"),
		func(ctx context.Context, in *ByID) (Runnable, error) {
			item, err := s.runnable(ctx, in.ID)
			return runnableOf(item), err
		})
}

// runnables reads the documents, since the names of running teams may hold the values of variables.
func (s *Service) runnables(ctx context.Context) ([]teams.Item, error) {
	items, err := s.Catalog.List(ctx, teams.Actor{Project: access.From(ctx).Project}, teams.Filter{})
	return items, s.problem(ctx, err)
}

func (s *Service) runnable(ctx context.Context, id string) (teams.Item, error) {
	item, err := s.Catalog.Get(ctx, teams.Actor{Project: access.From(ctx).Project}, teams.Ref{ID: id})
	if err == nil && item.Archived {
		err = &teams.NotFoundError{What: "agent or team", ID: id}
	}
	return item, s.problem(ctx, err)
}

// teamToRun is the running team for an ID that the caller may run.
func (s *Service) teamToRun(ctx context.Context, id string) (*agents.Team, error) {
	if _, err := s.runnable(ctx, id); err != nil {
		return nil, err
	}
	team := s.Catalog.Team(id)
	if team == nil {
		return nil, huma.Error409Conflict("this gateway cannot build " + id + "; an operator can see why")
	}
	return team, nil
}

func runnableOf(item teams.Item) Runnable {
	return Runnable{ID: item.ID, Name: item.Name, Description: item.Purpose, IsTeam: item.Kind == configs.TeamKind}
}

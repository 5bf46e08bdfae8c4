package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/configs"
	"switchboard/teams"
	"switchboard/web/access"
)

const teamPath = "/api/v1/teams/{id}"

// LibraryQuery selects agents or teams. What is left empty selects all that are not archived.
type LibraryQuery struct {
	Search   string `query:"search" maxLength:"200" doc:"Words that are all in the ID, the name, the purpose or the folder"`
	Folder   string `query:"folder" maxLength:"200" doc:"Includes the folders under it"`
	Archived bool   `query:"archived" doc:"List the archived ones instead"`
}

type (
	teamList struct {
		Teams []teams.Item `json:"teams" nullable:"false"`
	}
	agentList struct {
		Agents []teams.Item `json:"agents" nullable:"false"`
	}
	// teamTemplate has a name of its own in the OpenAPI document.
	teamTemplate configs.Template
	templateList struct {
		Templates []teamTemplate `json:"templates" nullable:"false"`
	}
	fromTemplateInput struct {
		Name string `path:"name" maxLength:"100"`
		Body struct {
			ID    string           `json:"id" minLength:"1" doc:"The team's; its agents' IDs start with it"`
			Model configs.ModelRef `json:"model" minLength:"1" maxLength:"200" doc:"For all of its agents, as provider/model"`
		}
	}
	choicesInput struct {
		Project string `query:"project" maxLength:"64" doc:"A project's key gets its own"`
	}
)

func (s *Service) teamRoutes(api huma.API) {
	serve(api, route{role: access.Operator, method: http.MethodGet, path: "/api/v1/teams", name: "list-teams", summary: "List teams by ID"},
		func(ctx context.Context, in *LibraryQuery) (teamList, error) {
			items, err := s.Library(ctx, configs.TeamKind, *in)
			return teamList{items}, err
		})
	serve(api, route{role: access.Operator, method: http.MethodGet, path: "/api/v1/agents", name: "list-agent-documents", summary: "List agents by ID"},
		func(ctx context.Context, in *LibraryQuery) (agentList, error) {
			items, err := s.Library(ctx, configs.AgentKind, *in)
			return agentList{items}, err
		})
	for _, sh := range []shelf{{s, api, configs.TeamKind, "team"}, {s, api, configs.AgentKind, "agent"}} {
		sh.editRoutes()
		sh.historyRoutes()
	}
	s.memberRoutes(api)

	serve(api, route{role: access.Operator, method: http.MethodGet, path: "/api/v1/templates", name: "list-templates", summary: "List the teams to start from"},
		func(context.Context, *struct{}) (templateList, error) {
			return templateList{each(configs.Templates(), func(t configs.Template) teamTemplate { return teamTemplate(t) })}, nil
		})
	serveItem(s, api, route{role: access.Admin, method: http.MethodPost, path: "/api/v1/templates/{name}/teams", name: "create-from-template", summary: "Make a team and its agents from a template", status: http.StatusCreated},
		func(ctx context.Context, in *fromTemplateInput) (teams.Item, error) {
			return s.Catalog.CreateFromTemplate(ctx, editorOf(ctx), in.Name, in.Body.ID, in.Body.Model)
		})
	serve(api, route{role: access.Operator, method: http.MethodGet, path: "/api/v1/choices", name: "list-choices", summary: "List the names that agents and teams may use"},
		func(ctx context.Context, in *choicesInput) (teams.Choices, error) { return s.Choices(ctx, in.Project) })
	huma.Register(api, route{role: access.Operator, method: http.MethodGet, path: "/api/v1/export", name: "export-teams", summary: "Download the agents and teams as YAML"}.operation(),
		func(ctx context.Context, _ *struct{}) (*download, error) {
			text, err := s.Catalog.Export(ctx, editorOf(ctx))
			file := downloadOf("teams.yaml", text)
			file.Type = "application/yaml"
			return file, s.problem(ctx, err)
		})
}

// editorOf is the caller, as the catalog knows callers.
func editorOf(ctx context.Context) teams.Actor {
	caller := access.From(ctx)
	return teams.Actor{Name: caller.Name, Project: caller.Project}
}

// Library lists agents or teams by ID, or both if kind is empty.
func (s *Service) Library(ctx context.Context, kind configs.Kind, q LibraryQuery) ([]teams.Item, error) {
	items, err := s.Catalog.List(ctx, editorOf(ctx), teams.Filter{Kind: kind, Search: q.Search, Folder: q.Folder, Archived: q.Archived})
	return items, s.problem(ctx, err)
}

// Item reads an agent or a team.
func (s *Service) Item(ctx context.Context, ref teams.Ref) (teams.Item, error) {
	item, err := s.Catalog.Get(ctx, editorOf(ctx), ref)
	return item, s.problem(ctx, err)
}

// Choices lists the names that a project's agents and teams may use.
func (s *Service) Choices(ctx context.Context, project string) (teams.Choices, error) {
	choices, err := s.Catalog.Choices(ctx, editorOf(ctx), project)
	return choices, s.problem(ctx, err)
}

// MemberHealth probes the models and tools of an agent, or of a team's agents.
func (s *Service) MemberHealth(ctx context.Context, ref teams.Ref) (teams.Health, error) {
	health, err := s.Catalog.Health(ctx, editorOf(ctx), ref)
	return health, s.problem(ctx, err)
}

package api

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/audit"
	"switchboard/web/access"
)

// KeyList is API keys, the latest first.
type KeyList struct {
	Keys []access.Key `json:"keys" nullable:"false"`
}

// NewKey is a key that was just made.
type NewKey struct {
	access.Key
	Token string `json:"token" doc:"It is shown only this once"`
}

// AuditPage is changes, the latest first.
type AuditPage audit.Page

type keyInput struct {
	Body struct {
		Name    string      `json:"name" minLength:"1" maxLength:"100" doc:"Who or what holds it; transcripts and the audit trail show it"`
		Role    access.Role `json:"role" enum:"run,operator,admin"`
		Project string      `json:"project,omitempty" maxLength:"64" pattern:"^[A-Za-z0-9][A-Za-z0-9_.-]*$" doc:"Keeps it to that project's things"`
	}
}

func (s *Service) keyRoutes(api huma.API) {
	const path = "/api/v1/keys"
	serve(api, route{role: access.Admin, method: http.MethodGet, path: path, name: "list-keys", summary: "List the API keys"},
		func(ctx context.Context, _ *struct{}) (KeyList, error) { return s.Keys(ctx) })
	serve(api, route{role: access.Admin, method: http.MethodPost, path: path, name: "create-key", summary: "Make an API key", status: http.StatusCreated},
		func(ctx context.Context, in *keyInput) (NewKey, error) {
			caller := access.From(ctx)
			if in.Body.Project != "" && !caller.Sees(in.Body.Project) {
				return NewKey{}, invalid("body.project", "a project's key makes keys of its own project")
			}
			name := strings.TrimSpace(in.Body.Name)
			if name == "" {
				return NewKey{}, invalid("body.name", "say who or what holds the key")
			}
			key, token, err := s.Guard.Create(ctx, caller, name, in.Body.Role, in.Body.Project)
			return NewKey{key, string(token)}, s.problem(ctx, err)
		})
	act(api, route{role: access.Admin, method: http.MethodDelete, path: path + "/{id}", name: "revoke-key", summary: "Revoke an API key"},
		func(ctx context.Context, in *ByID) error {
			return s.problem(ctx, s.Guard.Revoke(ctx, access.From(ctx), in.ID))
		})
	serve(api, route{role: access.Admin, method: http.MethodGet, path: "/api/v1/audit", name: "read-audit", summary: "Read the audit trail, the latest first"},
		func(ctx context.Context, in *Paging) (AuditPage, error) { return s.Audit(ctx, *in) })
}

// Keys lists the keys that the caller may see.
func (s *Service) Keys(ctx context.Context) (KeyList, error) {
	keys, err := s.Guard.List(ctx, access.From(ctx))
	slices.SortFunc(keys, func(a, b access.Key) int { return b.Created.Compare(a.Created) })
	return KeyList{keys}, s.problem(ctx, err)
}

// Audit reads a page of the audit trail.
func (s *Service) Audit(ctx context.Context, page Paging) (AuditPage, error) {
	found, err := audit.List(ctx, s.Store, audit.Query{Project: access.From(ctx).Project, After: page.After, Limit: page.Limit})
	return AuditPage(found), s.problem(ctx, err)
}

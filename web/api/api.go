// Package api is the HTTP API, and a client for it.
//
// Service holds what can be done, one file to a topic, each with its routes. The console's pages call the same
// methods. A route's role is checked before its body is read; the methods themselves keep a caller to their project.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"path"
	"reflect"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"switchboard/audit"
	"switchboard/router"
	"switchboard/sessions"
	"switchboard/teams"
	"switchboard/web/access"
	"switchboard/web/intake"
)

// Service is what callers can do. Each method takes its caller from the context, and each of its errors is a huma.StatusError.
type Service struct {
	Router  *router.Router
	Catalog *teams.Catalog
	Store   sessions.Store
	Guard   *access.Guard
	Reload  func(context.Context) (Reloaded, error) // reads the configuration file again
	Version string
	Log     *slog.Logger
	Rate    int // requests a second from one key; 0 for any number

	Knowledge func() map[string]KnowledgeIndex // the current sets by ID, which a reload replaces
	Chats     map[string]string                // the web chats' addresses, by channel
}

// Mount serves all of /api/ and /v1/. The caller is checked before any routing, so that no route can be left open.
func Mount(mux *http.ServeMux, s *Service) {
	// Deriving the schemas can wait for the first caller.
	routes, count := sync.OnceValue(s.routes), intake.PerSecond(s.Rate)
	guarded := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		caller, err := s.Guard.Caller(r)
		if err != nil {
			s.turnAway(w, r, err)
			return
		}
		if refusal := count(caller.ID); refusal != nil {
			holdBack(w, r, refusal)
			return
		}
		routes().ServeHTTP(w, r.WithContext(access.With(r.Context(), caller)))
	}
	mux.HandleFunc("/api/", guarded)
	mux.HandleFunc("/v1/", guarded)
}

func (s *Service) routes() http.Handler {
	config := huma.DefaultConfig("Switchboard", s.Version)
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Transformers, config.Formats = []huma.Transformer{reshapeProblem}, boundedFormats()
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}

	mux := http.NewServeMux()
	api := humago.New(mux, config)
	api.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		if needed, _ := ctx.Operation().Extensions[roleExtension].(access.Role); access.From(ctx.Context()).May(needed) {
			next(ctx)
		} else {
			_ = huma.WriteErr(api, ctx, http.StatusForbidden, "this needs a key with the role "+string(needed)) // fails only if the caller has gone
		}
	}, withinRoom(intake.NewRoom(bodyRoom)))
	s.sessionRoutes(api)
	s.peopleRoutes(api)
	s.channelRoutes(api)
	s.keyRoutes(api)
	s.reloadRoutes(api)
	s.usageRoutes(api)
	s.knowledgeRoutes(api)
	s.teamRoutes(api)
	s.evalRoutes(api)
	s.runLogRoutes(api)
	s.runnableRoutes(api)
	s.runRoutes(api)
	s.openAIRoutes(api)

	mux.HandleFunc("GET /api/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, "application/openapi+json", api.OpenAPI())
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, r, http.StatusNotFound, "there is no route "+r.Method+" "+r.URL.Path+": /api/openapi.json lists them")
	})
	return mux
}

// schemaName puts the package before the name of a type from elsewhere, since two packages may have a Run.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if from := t.PkgPath(); from != "" && from != reflect.TypeFor[Service]().PkgPath() {
		return path.Base(from) + "." + name
	}
	return name
}

// roleExtension is where an operation, and so the OpenAPI document, has the least role that may call it.
const roleExtension = "x-role"

// route describes an operation.
type route struct {
	role          access.Role
	method, path  string
	name, summary string
	status        int   // of a success, if not 200 with a body or 204 without
	maxBody       int64 // if not 1 MiB
}

func (r route) operation() huma.Operation {
	return huma.Operation{
		OperationID: r.name, Method: r.method, Path: r.path, Summary: r.summary, DefaultStatus: r.status,
		MaxBodyBytes: cmp.Or(r.maxBody, 1<<20), BodyReadTimeout: 2 * time.Minute, Extensions: map[string]any{roleExtension: r.role},
	}
}

type output[T any] struct{ Body T }

// serve adds a route that answers with JSON.
func serve[In, Out any](api huma.API, r route, handle func(context.Context, *In) (Out, error)) {
	huma.Register(api, r.operation(), func(ctx context.Context, in *In) (*output[Out], error) {
		body, err := handle(ctx, in)
		return &output[Out]{body}, err
	})
}

// act adds a route that answers with no body.
func act[In any](api huma.API, r route, handle func(context.Context, *In) error) {
	huma.Register(api, r.operation(), func(ctx context.Context, in *In) (*struct{}, error) { return nil, handle(ctx, in) })
}

// record adds to the audit trail something that has been done already, so a failure can only be logged.
func (s *Service) record(ctx context.Context, project, action, subject, detail string) {
	entry := audit.Entry{Actor: access.From(ctx).Name, Project: project, Action: action, Subject: subject, Detail: detail}
	if err := audit.Record(context.WithoutCancel(ctx), s.Store, entry); err != nil {
		s.Log.Error("an action is missing from the audit trail", "actor", entry.Actor, "action", action, "subject", subject, "error", err)
	}
}

func respond[T any](w http.ResponseWriter, status int, contentType string, body T) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the caller has gone
}

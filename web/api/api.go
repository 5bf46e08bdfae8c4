// Package api is the operators' HTTP API, and a client for it.
package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"switchboard/web/internal/admin"
)

const sessionsPath = "/api/v1/sessions"

// Mount serves all of /api/. The token is checked before any routing, so that no route can be left open.
func Mount(mux *http.ServeMux, sessions Sessions, token admin.Token, version string) {
	// Deriving the schemas can wait for the first operator.
	routes := sync.OnceValue(func() http.Handler { return newRoutes(sessions, version) })
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || !token.Is(strings.TrimSpace(credential)) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "the admin token is missing or wrong: send it as `Authorization: Bearer TOKEN`; `switchboard token` prints it")
			return
		}
		routes().ServeHTTP(w, r)
	})
}

func newRoutes(sessions Sessions, version string) http.Handler {
	config := huma.DefaultConfig("Switchboard", version)
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}

	mux := http.NewServeMux()
	api := humago.New(mux, config)
	addSessionRoutes(api, sessions)
	mux.HandleFunc("GET /api/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, "application/openapi+json", api.OpenAPI())
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, http.StatusNotFound, "there is no route "+r.Method+" "+r.URL.Path+": /api/openapi.json lists them")
	})
	return mux
}

type (
	listInput struct {
		After string `query:"after" maxLength:"100" doc:"The previous page's next"`
		Limit int    `query:"limit" default:"100" minimum:"1" maximum:"500"`
	}
	sessionInput struct {
		ID string `path:"id"`
	}
	readInput struct {
		ID     string `path:"id"`
		Before int64  `query:"before" minimum:"0" doc:"The previous page's earlier; 0 for the latest lines"`
		Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"500"`
	}
	output[T any] struct{ Body T }
)

func addSessionRoutes(api huma.API, sessions Sessions) {
	huma.Register(api, huma.Operation{
		OperationID: "list-sessions", Method: http.MethodGet, Path: sessionsPath,
		Summary: "List sessions, latest message first",
	}, func(ctx context.Context, in *listInput) (*output[SessionList], error) {
		list, err := sessions.List(ctx, in.After, in.Limit)
		return &output[SessionList]{list}, err
	})
	huma.Register(api, huma.Operation{
		OperationID: "read-session", Method: http.MethodGet, Path: sessionsPath + "/{id}",
		Summary: "Read a page of a session's transcript",
	}, func(ctx context.Context, in *readInput) (*output[Transcript], error) {
		transcript, err := sessions.Read(ctx, in.ID, in.Before, in.Limit)
		return &output[Transcript]{transcript}, err
	})
	huma.Register(api, huma.Operation{
		OperationID: "forget-session", Method: http.MethodPost, Path: sessionsPath + "/{id}/forget",
		Summary: "Have the agents start afresh, and keep the transcript",
	}, func(ctx context.Context, in *sessionInput) (*struct{}, error) {
		return nil, sessions.Forget(ctx, in.ID)
	})
	huma.Register(api, huma.Operation{
		OperationID: "delete-session", Method: http.MethodDelete, Path: sessionsPath + "/{id}",
		Summary: "Erase everything about a session",
	}, func(ctx context.Context, in *sessionInput) (*struct{}, error) {
		return nil, sessions.Delete(ctx, in.ID)
	})
}

// refuse answers as huma does, for a request that does not reach it.
func refuse(w http.ResponseWriter, status int, detail string) {
	respond(w, status, "application/problem+json", huma.NewError(status, detail))
}

func respond[T any](w http.ResponseWriter, status int, contentType string, body T) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the caller has gone
}

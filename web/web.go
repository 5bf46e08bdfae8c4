// Package web is everything that the gateway serves over HTTP: probes, channels, the API and the console.
package web

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"time"

	"switchboard/web/access"
	"switchboard/web/api"
	"switchboard/web/console"
	"switchboard/web/intake"
)

// readyTime is how long a probe waits for the store.
const readyTime = 2 * time.Second

// Options are a handler's parts.
type Options struct {
	*api.Service
	TrustedProxies []netip.Prefix
	Metrics        http.Handler // optional
	Notice         string       // optional; shown at the top of the console
}

// Handler serves a router. It mounts the router's channels, so call it once, before the router runs.
func Handler(o Options) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.RedirectHandler(console.Path, http.StatusFound))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyTime)
		defer cancel()
		if err := o.Router.Ready(ctx); err != nil {
			o.Log.Debug("not ready", "error", err)
			http.Error(w, "not ready", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	if o.Metrics != nil {
		mux.Handle("GET /metrics", forOperators(o.Guard, o.Metrics))
	}
	platforms := http.NewServeMux()
	o.Router.Mount(platforms)
	mux.Handle("/", platforms)
	mux.Handle("/webhooks/", intake.Webhooks(platforms))

	api.Mount(mux, o.Service)
	console.Mount(mux, o.Service, o.Notice)
	return behindProxies(o.TrustedProxies, mux)
}

// forOperators guards what is about the whole gateway, and so is not for a project's key.
func forOperators(guard *access.Guard, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch caller, err := guard.Caller(r); {
		case err != nil:
			http.Error(w, err.Error(), access.Status(err))
		case !caller.May(access.Operator) || caller.Project != "":
			http.Error(w, "this needs an operator's key that has no project", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// Package console is the operators' pages.
package console

import (
	"bytes"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"sync"

	"switchboard/web/api"
)

// Path is where the console is served.
const Path = "/console"

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

//go:embed static templates
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"customer": customer}).ParseFS(files, "templates/*.html"))
})

type console struct {
	*api.Service
	Notice string
}

// Mount serves the console at Path.
func Mount(mux *http.ServeMux, service *api.Service, notice string) {
	c := console{service, notice}
	pages := http.NewServeMux()
	pages.HandleFunc("GET "+Path, c.page(c.sessions("sessions.html")))
	pages.HandleFunc("GET "+Path+"/live/sessions", c.page(c.sessions("session list")))
	pages.HandleFunc("POST "+Path, c.signIn)
	pages.HandleFunc("POST "+Path+"/sign-out", signOut)
	pages.Handle("GET "+Path+"/{$}", http.RedirectHandler(Path, http.StatusFound))
	pages.Handle("GET "+Path+"/static/{file}", http.StripPrefix(Path, http.FileServerFS(files)))

	guarded := withHeaders(http.NewCrossOriginProtection().Handler(pages))
	mux.Handle(Path, guarded)
	mux.Handle(Path+"/", guarded)
}

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		// With no-referrer, our own forms would post with no Origin to tell them by.
		w.Header().Set("Referrer-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}

// frame is what every page shows around its own content.
type frame struct {
	Title    string
	Notice   string
	Version  string // empty for strangers
	SignedIn bool
}

func render[View any](log *slog.Logger, w http.ResponseWriter, status int, name string, view View) {
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, name, view); err != nil {
		log.Error("a console page failed", "page", name, "error", err)
		http.Error(w, "This page failed. The gateway's log says why.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // fails only if the browser has gone
}

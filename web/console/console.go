// Package console is the operators' pages. They read through api.Service, and the browser acts through the JSON API,
// so a page can do nothing that its viewer's key could not.
//
// # Adding a topic
//
//  1. TOPIC.go has a view function, func (c console) keys(r *http.Request) (keysView, error). It calls the Service with
//     r.Context(), and returns its errors as they are. What a template must work out is a method of the view.
//  2. templates/TOPIC.html defines each page's content, heading included: {{define "keys"}}…{{end}}, with the view as dot.
//     It may use the templates of parts.html and the functions of words.go.
//  3. static/TOPIC.css and static/TOPIC.js, a module, are loaded if they exist. console.css has the shared classes.
//     The content security policy allows no inline script and no style attribute: draw with SVG attributes, or <meter>.
//  4. A line in pages.go names them, with the least role and the section of the navigation.
//
// # Live regions
//
// An element with an id and data-live keeps itself up to date: the page's own address, asked for as an event stream,
// renders the content again each second and sends it if it changed. Elements are updated in place, so give rows an id.
// Fields, open dialogs and anything with data-keep are left alone. The region then gets a bubbling "live" event.
//
// # Actions
//
// A form or button with data-api calls the API, and a refusal is shown beside the field that it blames, or as a toast:
//
//	<form data-api="POST /api/v1/keys" data-done="Key made" data-then="reload">
//	<button data-api="DELETE /api/v1/keys/{{segment .ID}}" data-confirm="Revoke this key?" data-detail="It stops at once." class="button danger">
//	<button data-open="new-key">, with <dialog id="new-key">, and in that <button type="button" data-close>
//
// static/actions.js lists the attributes, and exports call, toast and confirm for a topic's own script.
// Package consoletest opens a page in a signed-in Chromium.
package console

import (
	"embed"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/web/api"
)

// Path is where the console is served.
const Path = "/console"

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

//go:embed static templates
var files embed.FS

type console struct {
	*api.Service
	notice string
}

// Mount serves the console at Path, with a notice, unless it is empty, at the top of each page.
func Mount(mux *http.ServeMux, service *api.Service, notice string) {
	c := console{service, notice}
	routes := http.NewServeMux()
	for _, p := range pages() {
		routes.Handle("GET "+Path+p.path, c.serve(p))
	}
	routes.Handle("GET "+Path+"/", c.serve(missing))
	routes.Handle("GET "+Path+"/{$}", http.RedirectHandler(Path, http.StatusFound))
	routes.HandleFunc("GET "+Path+"/static/{file}", static)
	// The sign-in form stands in a page's place, and posts to that page's address.
	routes.HandleFunc("POST "+Path, c.signIn)
	routes.HandleFunc("POST "+Path+"/", c.signIn)
	routes.HandleFunc("POST "+Path+"/sign-out", signOut)

	guarded := withHeaders(http.NewCrossOriginProtection().Handler(routes))
	mux.Handle(Path, guarded)
	mux.Handle(Path+"/", guarded)
}

var missing = page{role: everyone, view: view(func(console, *http.Request) (struct{}, error) {
	return struct{}{}, huma.Error404NotFound("the console has no page at this address")
})}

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

// static serves a file that a browser may keep, and checks by its hash.
func static(w http.ResponseWriter, r *http.Request) {
	name := "static/" + r.PathValue("file")
	if data, err := files.ReadFile(name); err == nil {
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", `"`+digest(data)+`"`)
		http.ServeFileFS(w, r, files, name)
	} else {
		http.NotFound(w, r)
	}
}

package webchat

import (
	"embed"
	"html/template"
	"net/http"
	"sync"

	"switchboard/texts"
)

// policy leaves out frame-ancestors, so that a site can show the chat in a frame.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'none'; base-uri 'none'"

var (
	//go:embed static
	static embed.FS
	//go:embed page.html
	pageSource string

	page = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageSource)) })
)

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Referrer-Policy", "no-referrer") // the address holds the chat's token
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

type pageView struct {
	Name, Path, Title, Notice string
	Intro                     template.HTML
	Words                     *words
	MaxText                   int
	TooLong                   string
}

func (c *Chat) servePage(w http.ResponseWriter, r *http.Request) {
	o, words := c.options, c.wordsFor(r)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = page().Execute(w, pageView{ // fails only if the browser has gone
		Name: o.Name, Path: c.Path(), Title: o.Title, Notice: o.Notice,
		Intro: toHTML(o.Texts.Text(texts.Intro, languageOf(r))), Words: words, MaxText: maxText, TooLong: words.refusals[tooLong],
	})
}

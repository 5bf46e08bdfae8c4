package webchat

import (
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"sync"

	"switchboard/conversation"
	"switchboard/texts"
)

// policy leaves out frame-ancestors, so that a site can show the chat in a frame.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; media-src blob:; " +
	"connect-src 'self'; form-action 'none'; base-uri 'none'"

var (
	//go:embed static
	static embed.FS
	//go:embed page.html
	pageSource string
	//go:embed launcher.js
	launcherSource string
	//go:embed launcher.css
	launcherStyle string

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
	MaxText, MaxFile          int
	TooLong, TooLarge         string
}

func (c *Chat) servePage(w http.ResponseWriter, r *http.Request) {
	o, words := c.options, c.wordsFor(r)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = page().Execute(w, pageView{ // fails only if the browser has gone
		Name: o.Name, Path: c.Path(), Title: o.Title, Notice: o.Notice,
		Intro: toHTML(o.Texts().Text(texts.Intro, languageOf(r))), Words: words,
		MaxText: maxText, MaxFile: conversation.MaxFileSize, TooLong: words.refusals[tooLong], TooLarge: words.refusals[tooLarge],
	})
}

// serveLauncher serves the script that a site embeds. The block keeps its names out of the site's own.
func (c *Chat) serveLauncher(w http.ResponseWriter, r *http.Request) {
	words := c.wordsFor(r)
	settings, _ := json.Marshal(struct{ Name, Path, Title, Label, Unread, Style string }{ // strings cannot fail
		c.options.Name, c.Path(), c.options.Title, words.Launcher, words.Unread, launcherStyle,
	})
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	w.Header().Set("Cache-Control", "private, max-age=600")
	fmt.Fprintf(w, "\"use strict\";\n{\nconst settings = %s;\n%s}\n", settings, launcherSource)
}

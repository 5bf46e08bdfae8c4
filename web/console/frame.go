package console

import (
	"html/template"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// topics holds each topic's templates, which are parsed when first shown.
var topics sync.Map

func render(topic, name string, data any) (template.HTML, error) {
	parsed, ok := topics.Load(topic)
	if !ok {
		set, err := template.New("").Funcs(words).ParseFS(files, "templates/parts.html", "templates/"+topic+".html")
		if err != nil {
			return "", err
		}
		parsed, _ = topics.LoadOrStore(topic, set)
	}
	var html strings.Builder
	err := parsed.(*template.Template).ExecuteTemplate(&html, name, data)
	return template.HTML(html.String()), err //nolint:gosec // a template escaped it
}

// frameView is what every page shows around its own content.
type frameView struct {
	Title, Notice  string
	Name, Version  string // empty for strangers
	Style, Script  string
	Sections, Tabs []navLink
	Content        template.HTML
}

type navLink struct {
	Name, Href string
	Current    bool
}

func (c console) frame(current page, shown content) frameView {
	f := frameView{Title: shown.title, Notice: c.notice, Content: shown.html}
	if !shown.caller.May(everyone) {
		return f
	}
	f.Name, f.Version = shown.caller.Name, c.Version
	if shown.status == http.StatusOK {
		f.Style, f.Script = asset(current.topic+".css"), asset(current.topic+".js")
	}
	all := pages()
	for _, s := range sections {
		var tabs []navLink
		for _, p := range all {
			if p.section == s && shown.caller.May(p.role) && !strings.Contains(p.path, "{") {
				tabs = append(tabs, navLink{p.title, Path + p.path, p.path == current.path})
			}
		}
		if len(tabs) > 0 {
			f.Sections = append(f.Sections, navLink{string(s), tabs[0].Href, s == current.section})
		}
		if s == current.section && len(tabs) > 1 && slices.ContainsFunc(tabs, func(l navLink) bool { return l.Current }) {
			f.Tabs = tabs
		}
	}
	return f
}

// asset is the address of a static file, if there is one.
func asset(name string) string {
	if _, err := fs.Stat(files, "static/"+name); err != nil {
		return ""
	}
	return Path + "/static/" + name
}

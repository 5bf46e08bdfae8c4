package console

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"switchboard/configs"
	"switchboard/teams"
	"switchboard/web/access"
	"switchboard/web/api"
)

// shelfView is what every page of agents or of teams knows.
type shelfView struct {
	Shelf configs.Kind
	Admin bool
}

// shelfOf reads the kind from a page's address, which starts with it.
func shelfOf(r *http.Request) shelfView {
	kind, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, Path+"/"), "/")
	return shelfView{configs.Kind(kind), access.From(r.Context()).May(access.Admin)}
}

func (v shelfView) IsTeam() bool { return v.Shelf == configs.TeamKind }

func (v shelfView) Noun() string { return strings.TrimSuffix(string(v.Shelf), "s") }

type libraryView struct {
	shelfView
	api.LibraryQuery
	Items   []teams.Item
	Folders []string
	Choices teams.Choices
	Deleted string // the ID of what was deleted just now
}

func (c console) library(r *http.Request) (v libraryView, err error) {
	ctx, query := r.Context(), r.URL.Query()
	v.shelfView = shelfOf(r)
	v.LibraryQuery = api.LibraryQuery{Search: query.Get("search"), Folder: query.Get("folder"), Archived: query.Get("archived") == "true"}
	all, err := c.Library(ctx, v.Shelf, api.LibraryQuery{Archived: v.Archived})
	if err != nil {
		return v, err
	}
	for _, item := range all {
		for folder := item.Folder; folder != "" && folder != "." && folder != "/"; folder = path.Dir(folder) {
			v.Folders = append(v.Folders, folder)
		}
	}
	slices.Sort(v.Folders)
	v.Folders = slices.Compact(v.Folders)
	if id := query.Get("deleted"); id != "" {
		if revisions, _ := c.Revisions(ctx, teams.Ref{Kind: v.Shelf, ID: id}, 0); len(revisions) > 0 && revisions[0].Deleted {
			v.Deleted = id
		}
	}
	if v.Items, err = c.Library(ctx, v.Shelf, v.LibraryQuery); err == nil {
		v.Choices, err = c.Choices(ctx, "")
	}
	return v, err
}

// In is the address of this list in a folder, of the archived ones or the others.
func (v libraryView) In(folder string, archived bool) string {
	query := url.Values{"search": {v.Search}, "folder": {folder}}
	if archived {
		query.Set("archived", "true")
	}
	return Path + "/" + string(v.Shelf) + "?" + query.Encode()
}

type templatesView struct {
	shelfView
	Templates []configs.Template
	Choices   teams.Choices
}

func (c console) teamTemplates(r *http.Request) (templatesView, error) {
	choices, err := c.Choices(r.Context(), "")
	return templatesView{shelfOf(r), configs.Templates(), choices}, err
}

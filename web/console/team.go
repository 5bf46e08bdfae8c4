package console

import (
	"net/http"
	"net/url"

	"switchboard/teams"
	"switchboard/web/api"
)

// itemView is the heading that an agent's or a team's pages share.
type itemView struct {
	shelfView
	teams.Item
	Tab string
}

func (c console) itemHeading(r *http.Request, tab string) (itemView, error) {
	shelf := shelfOf(r)
	item, err := c.Item(r.Context(), teams.Ref{Kind: shelf.Shelf, ID: r.PathValue("id")})
	return itemView{shelf, item, tab}, err
}

func (v itemView) PageTitle() string { return v.Name }

func (v itemView) ref() teams.Ref { return teams.Ref{Kind: v.Shelf, ID: v.ID} }

func (v itemView) Page() string { return Path + "/" + string(v.Shelf) + "/" + url.PathEscape(v.ID) }

func (v itemView) API() string { return "/api/v1/" + string(v.Shelf) + "/" + url.PathEscape(v.ID) }

func (v itemView) Previous() int64 { return v.Revision - 1 }

type editorView struct {
	itemView
	Groups  []settingGroup
	Choices teams.Choices
	Canvas  canvasData // a team's
}

// canvasData is what static/team-editor.js draws from.
type canvasData struct {
	Team    teams.Item      `json:"team"`
	Cast    []teams.Item    `json:"cast"` // the members that the viewer may read
	Traffic api.TeamTraffic `json:"traffic"`
	Choices teams.Choices   `json:"choices"`
	Admin   bool            `json:"admin"`
}

func (c console) itemEditor(r *http.Request) (v editorView, err error) {
	ctx := r.Context()
	if v.itemView, err = c.itemHeading(r, "edit"); err != nil {
		return v, err
	}
	if v.Choices, err = c.Choices(ctx, v.Project); err != nil {
		return v, err
	}
	if v.Groups = settingsOf(v.Item, v.Choices); !v.IsTeam() {
		return v, nil
	}
	v.Canvas = canvasData{Team: v.Item, Cast: []teams.Item{}, Choices: v.Choices, Admin: v.Admin}
	for _, id := range v.Members {
		if member, err := c.Item(ctx, teams.Ref{ID: id}); err == nil { // any other is drawn by its ID alone
			v.Canvas.Cast = append(v.Canvas.Cast, member)
		}
	}
	v.Canvas.Traffic, err = c.TeamTraffic(ctx, v.ID)
	return v, err
}

func (c console) itemChat(r *http.Request) (itemView, error) { return c.itemHeading(r, "try") }

type itemHealthView struct {
	itemView
	Health teams.Health
}

func (c console) itemHealth(r *http.Request) (v itemHealthView, err error) {
	if v.itemView, err = c.itemHeading(r, "health"); err == nil {
		v.Health, err = c.MemberHealth(r.Context(), v.ref())
	}
	return v, err
}

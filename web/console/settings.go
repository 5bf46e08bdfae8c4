package console

import (
	"net/http"
	"slices"
	"strings"

	"switchboard/web/access"
	"switchboard/web/api"
)

const auditRows = 50

type keysView struct {
	Active, Revoked []access.Key
	Viewer          access.Caller
	Projects        []string
}

func (c console) keyList(r *http.Request) (keysView, error) {
	v := keysView{Viewer: access.From(r.Context())}
	list, err := c.Keys(r.Context())
	if err != nil {
		return v, err
	}
	for _, key := range list.Keys {
		if key.Revoked.IsZero() {
			v.Active = append(v.Active, key)
		} else {
			v.Revoked = append(v.Revoked, key)
		}
	}
	items, err := c.Library(r.Context(), "", api.LibraryQuery{})
	for _, item := range items {
		if item.Project != "" && !slices.Contains(v.Projects, item.Project) {
			v.Projects = append(v.Projects, item.Project)
		}
	}
	return v, err
}

type auditView struct {
	api.AuditPage
	After string
}

func (c console) auditTrail(r *http.Request) (v auditView, err error) {
	v.After = r.URL.Query().Get("after")
	v.AuditPage, err = c.Audit(r.Context(), api.Paging{After: v.After, Limit: auditRows})
	return v, err
}

// Action words an action such as key.revoke, whichever there may come to be.
func (auditView) Action(action string) string {
	return sentence(strings.NewReplacer(".", ": ", "_", " ").Replace(action))
}

func (console) configuration(r *http.Request) (access.Caller, error) {
	return access.From(r.Context()), nil
}

package console

import (
	"net/http"
	"net/url"

	"switchboard/documents"
	"switchboard/web/access"
	"switchboard/web/api"
)

type knowledgeView struct {
	api.KnowledgeSet
	MayChange bool
}

func (c console) knowledge(r *http.Request) (sets []knowledgeView, _ error) {
	for _, set := range c.KnowledgeSets(r.Context()) {
		sets = append(sets, knowledgeView{set, len(set.Folders) > 0 && access.From(r.Context()).Sees(set.Project)})
	}
	return sets, nil
}

func (v knowledgeView) Route() string { return "/api/v1/knowledge/" + url.PathEscape(v.ID) }

func (v knowledgeView) RouteOf(file api.KnowledgeFile) string {
	return v.Route() + "/file?" + url.Values{"folder": {file.Folder}, "name": {file.Name}}.Encode()
}

func (knowledgeView) MaxBytes() int { return documents.MaxBytes }

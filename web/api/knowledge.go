package api

import (
	"context"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/agents"
	"switchboard/agents/knowledge"
	"switchboard/configs"
	"switchboard/web/access"
)

const knowledgePath = "/api/v1/knowledge/{id}"

// KnowledgeIndex is an open entry of the file's knowledge section.
type KnowledgeIndex struct {
	*knowledge.Index
	Project string
}

// KnowledgeSet is a set of files, as searches see it now.
type KnowledgeSet struct {
	ID      string          `json:"id"`
	Project string          `json:"project,omitempty" doc:"A set with none is shared by all"`
	Folders []string        `json:"folders" nullable:"false" doc:"Where files can be put"`
	Files   []KnowledgeFile `json:"files" nullable:"false"`
}

// KnowledgeFile is a file of a set.
type KnowledgeFile struct {
	Folder   string    `json:"folder,omitempty" doc:"A file with none is configured by itself, and cannot be changed or downloaded"`
	Name     string    `json:"name" doc:"Its path in the folder"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified,omitzero" required:"false"`
	Passages int       `json:"passages"`
	Rows     int       `json:"rows"`
	Problem  string    `json:"problem,omitempty" doc:"Why it is left out"`
}

// KnowledgePassage is what an agent would be given.
type KnowledgePassage struct {
	Source string `json:"source"`
	Title  string `json:"title,omitempty"`
	Text   string `json:"text"`
}

type (
	knowledgeList struct {
		Sets []KnowledgeSet `json:"sets" nullable:"false"`
	}
	knowledgeSearchInput struct {
		ByID
		Query string `query:"q" required:"true" maxLength:"1000" doc:"What a customer might write"`
	}
	knowledgeFinds struct {
		Passages []KnowledgePassage `json:"passages" nullable:"false"`
	}
)

func (s *Service) knowledgeRoutes(api huma.API) {
	serve(api, route{role: access.Operator, method: http.MethodGet, path: "/api/v1/knowledge", name: "list-knowledge", summary: "List the knowledge sets, and their files"},
		func(ctx context.Context, _ *struct{}) (knowledgeList, error) {
			return knowledgeList{s.KnowledgeSets(ctx)}, nil
		})
	serve(api, route{role: access.Operator, method: http.MethodGet, path: knowledgePath + "/search", name: "search-knowledge", summary: "Search a set as an agent would"},
		func(ctx context.Context, in *knowledgeSearchInput) (knowledgeFinds, error) {
			index, err := s.knowledgeIndex(ctx, in.ID)
			if err != nil {
				return knowledgeFinds{}, err
			}
			found, err := index.Search(ctx, in.Query)
			return knowledgeFinds{each(found, func(p agents.Passage) KnowledgePassage { return KnowledgePassage(p) })}, s.problem(ctx, err)
		})
	s.knowledgeFileRoutes(api)
}

// KnowledgeSets lists the sets that the caller may see, by ID.
func (s *Service) KnowledgeSets(ctx context.Context) []KnowledgeSet {
	indexes := s.Knowledge()
	sets := []KnowledgeSet{}
	for _, id := range slices.Sorted(maps.Keys(indexes)) {
		if indexes[id].seenBy(access.From(ctx)) {
			sets = append(sets, indexes[id].describe(id))
		}
	}
	return sets
}

func (s *Service) knowledgeIndex(ctx context.Context, id string) (KnowledgeIndex, error) {
	if index, ok := s.Knowledge()[id]; ok && index.seenBy(access.From(ctx)) {
		return index, nil
	}
	return KnowledgeIndex{}, huma.Error404NotFound("no such knowledge set")
}

// seenBy lets a project read the shared sets too, since its agents may.
func (k KnowledgeIndex) seenBy(caller access.Caller) bool {
	return caller.Sees(k.Project) || configs.MayUse(caller.Project, k.Project)
}

func (k KnowledgeIndex) describe(id string) KnowledgeSet {
	folders := k.Folders()
	labels := map[string]string{}
	set := KnowledgeSet{ID: id, Project: k.Project, Folders: folderLabels(folders)}
	for i, folder := range folders {
		labels[folder] = set.Folders[i]
	}
	set.Files = each(k.Files(), func(f knowledge.File) KnowledgeFile { return knowledgeFileOf(f, labels[f.Folder]) })
	return set
}

func knowledgeFileOf(f knowledge.File, folder string) KnowledgeFile {
	return KnowledgeFile{Folder: folder, Name: f.Name, Size: f.Size, Modified: f.Modified.UTC(), Passages: f.Passages, Rows: f.Rows, Problem: f.Problem}
}

// folderLabels names each folder by as much of its path's end as tells it from the others. The rest is the machine's business.
func folderLabels(folders []string) []string {
	return each(folders, func(folder string) string {
		label, above := filepath.Base(folder), filepath.Dir(folder)
		sharesEnd := func(other string) bool {
			return other != folder && strings.HasSuffix(other, string(filepath.Separator)+label)
		}
		for above != filepath.Dir(above) && slices.ContainsFunc(folders, sharesEnd) {
			label, above = filepath.Join(filepath.Base(above), label), filepath.Dir(above)
		}
		return filepath.ToSlash(label)
	})
}

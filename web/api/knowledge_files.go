package api

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/agents/knowledge"
	"switchboard/documents"
	"switchboard/web/access"
)

// KnowledgeRef names a file of a set. The name is in the query, since proxies rewrite the slashes of a path.
type KnowledgeRef struct {
	ByID
	Name   string `query:"name" required:"true" maxLength:"1000" doc:"Its path in the folder, such as prices.csv or bikes/sizes.md"`
	Folder string `query:"folder" maxLength:"1000" doc:"One of the set's folders; needed if it has several"`
}

type knowledgeUpload struct {
	KnowledgeRef
	RawBody []byte `contentType:"application/octet-stream"`
}

// place is where a file is, or would be.
type place struct {
	KnowledgeIndex
	set, folder, label, name string
}

func (s *Service) knowledgeFileRoutes(api huma.API) {
	const file = knowledgePath + "/file"
	serve(api, route{
		role: access.Admin, method: http.MethodPut, path: file, name: "put-knowledge-file", summary: "Add or replace a file, which is the body", maxBody: documents.MaxBytes,
	}, s.putKnowledge)
	act(api, route{role: access.Admin, method: http.MethodDelete, path: file, name: "delete-knowledge-file", summary: "Delete a file"}, s.deleteKnowledge)
	huma.Register(api, route{role: access.Admin, method: http.MethodGet, path: file, name: "download-knowledge-file", summary: "Download a file"}.operation(), s.downloadKnowledge)
}

func (s *Service) putKnowledge(ctx context.Context, in *knowledgeUpload) (KnowledgeFile, error) {
	p, err := s.placeToChange(ctx, in.KnowledgeRef)
	if err != nil {
		return KnowledgeFile{}, err
	}
	action := "knowledge.upload"
	if _, exists := p.file(); exists {
		action = "knowledge.replace"
	}
	if err := p.Put(ctx, p.folder, p.name, bytes.NewReader(in.RawBody)); err != nil {
		return KnowledgeFile{}, s.knowledgeProblem(ctx, err)
	}
	s.record(ctx, p.Project, action, p.set, path.Join(p.label, p.name))
	file, _ := p.file()
	return file, nil
}

func (s *Service) deleteKnowledge(ctx context.Context, in *KnowledgeRef) error {
	p, err := s.placeToChange(ctx, *in)
	if err != nil {
		return err
	}
	if err := p.Delete(ctx, p.folder, p.name); err != nil {
		return s.knowledgeProblem(ctx, err)
	}
	s.record(ctx, p.Project, "knowledge.delete", p.set, path.Join(p.label, p.name))
	return nil
}

// downloadKnowledge serves only what the set lists, so no hidden file, and follows no link out of the folder.
func (s *Service) downloadKnowledge(ctx context.Context, in *KnowledgeRef) (*download, error) {
	p, err := s.placeOf(ctx, *in)
	if err != nil {
		return nil, err
	} else if _, listed := p.file(); !listed {
		return nil, s.knowledgeProblem(ctx, fs.ErrNotExist)
	}
	root, err := os.OpenRoot(p.folder)
	if err != nil {
		return nil, s.problem(ctx, err)
	}
	defer func() { _ = root.Close() }()
	switch info, err := root.Stat(p.name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, s.knowledgeProblem(ctx, err)
	case err != nil || !info.Mode().IsRegular():
		return nil, invalid("query.name", "only a plain file inside the folder can be downloaded")
	case info.Size() > documents.MaxBytes:
		return nil, invalid("query.name", documents.ErrTooLarge.Error())
	}
	data, err := root.ReadFile(p.name)
	if err != nil {
		return nil, s.knowledgeProblem(ctx, err)
	}
	s.record(ctx, p.Project, "knowledge.download", p.set, path.Join(p.label, p.name))
	return downloadOf(path.Base(p.name), data), nil
}

func (s *Service) placeToChange(ctx context.Context, ref KnowledgeRef) (place, error) {
	p, err := s.placeOf(ctx, ref)
	if err == nil && !access.From(ctx).Sees(p.Project) {
		err = huma.Error403Forbidden("this set is every project's, so changing it needs a key that has no project")
	}
	return p, err
}

func (s *Service) placeOf(ctx context.Context, ref KnowledgeRef) (place, error) {
	index, err := s.knowledgeIndex(ctx, ref.ID)
	if err != nil {
		return place{}, err
	}
	folders := index.Folders()
	labels := folderLabels(folders)
	if len(labels) == 0 {
		return place{}, huma.Error409Conflict("this set has no folder: add one to its paths in the configuration file")
	} else if len(labels) == 1 && ref.Folder == "" {
		ref.Folder = labels[0]
	}
	i := slices.Index(labels, ref.Folder)
	if i < 0 {
		return place{}, invalid("query.folder", "name one of the set's folders: "+strings.Join(labels, ", "))
	}
	return place{KnowledgeIndex: index, set: ref.ID, folder: folders[i], label: ref.Folder, name: ref.Name}, nil
}

func (p place) file() (KnowledgeFile, bool) {
	for _, f := range p.Files() {
		if f.Folder == p.folder && f.Name == p.name {
			return knowledgeFileOf(f, p.label), true
		}
	}
	return KnowledgeFile{}, false
}

func (s *Service) knowledgeProblem(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, knowledge.ErrRefused):
		return huma.Error422UnprocessableEntity(err.Error())
	case errors.Is(err, fs.ErrNotExist):
		return huma.Error404NotFound("no such file")
	}
	return s.problem(ctx, err)
}

package api

import (
	"cmp"
	"context"
	"net/http"

	"switchboard/teams"
	"switchboard/web/access"
)

// ByRevision is the input of a route that names one revision.
type ByRevision struct {
	Number int64 `path:"number" minimum:"1" maximum:"1000000000000"`
}

type (
	revisionList struct {
		Revisions []teams.Revision `json:"revisions" nullable:"false"`
	}
	differenceList struct {
		Differences []teams.Difference `json:"differences" nullable:"false"`
	}
	revisionsInput struct {
		ByID
		Before int64 `query:"before" minimum:"0" doc:"The last revision of the previous page"`
	}
	revisionInput struct {
		ByID
		ByRevision
	}
	restoreInput struct {
		AtRevision
		ByRevision
	}
	diffInput struct {
		ByID
		From int64 `query:"from" required:"true" minimum:"1" maximum:"1000000000000"`
		To   int64 `query:"to" minimum:"1" maximum:"1000000000000" doc:"Default: the one after from"`
	}
)

func (sh shelf) historyRoutes() {
	s, api := sh.Service, sh.api
	serve(api, sh.route(access.Operator, http.MethodGet, "/{id}/revisions", "revisions", "List 50 of the %s's revisions, the latest first"),
		func(ctx context.Context, in *revisionsInput) (revisionList, error) {
			revisions, err := s.Revisions(ctx, sh.ref(in.ID), in.Before)
			return revisionList{revisions}, err
		})
	serve(api, sh.route(access.Operator, http.MethodGet, "/{id}/revisions/{number}", "revision", "Read one of the %s's revisions"),
		func(ctx context.Context, in *revisionInput) (teams.Revision, error) {
			revision, err := s.Catalog.Revision(ctx, editorOf(ctx), sh.ref(in.ID), in.Number)
			return revision, s.problem(ctx, err)
		})
	serveItem(s, api, sh.route(access.Admin, http.MethodPost, "/{id}/revisions/{number}/restore", "restore", "Make one of the %s's revisions the next, which also undoes a deletion"),
		func(ctx context.Context, in *restoreInput) (teams.Item, error) {
			return s.Catalog.Restore(ctx, editorOf(ctx), sh.ref(in.ID), in.Revision, in.Number)
		})
	serve(api, sh.route(access.Operator, http.MethodGet, "/{id}/diff", "diff", "List the fields that differ between two of the %s's revisions"),
		func(ctx context.Context, in *diffInput) (differenceList, error) {
			differences, err := s.Diff(ctx, sh.ref(in.ID), in.From, cmp.Or(in.To, in.From+1))
			return differenceList{differences}, err
		})
}

// Revisions lists up to 50 revisions, the latest first: those before a number, unless that is 0.
func (s *Service) Revisions(ctx context.Context, ref teams.Ref, before int64) ([]teams.Revision, error) {
	revisions, err := s.Catalog.Revisions(ctx, editorOf(ctx), ref, before)
	return revisions, s.problem(ctx, err)
}

// Diff lists what changed from one revision to another.
func (s *Service) Diff(ctx context.Context, ref teams.Ref, from, to int64) ([]teams.Difference, error) {
	differences, err := s.Catalog.Diff(ctx, editorOf(ctx), ref, from, to)
	return differences, s.problem(ctx, err)
}

package api

import (
	"context"
	"net/http"

	"switchboard/evals"
	"switchboard/web/access"
)

type replayInput struct {
	ByID
	Limit int      `query:"limit" default:"40" minimum:"1" maximum:"200" doc:"The most messages to replay"`
	Body  FileKeys `doc:"A JSON merge patch of the file's keys, as for PATCH; it is not saved"`
}

func (sh shelf) replayRoute() {
	serve(sh.api, sh.route(access.Admin, http.MethodPost, "/{id}/replay", "replay", "See which recent messages a change of the %s would move to another agent"), sh.replay)
}

func (sh shelf) replay(ctx context.Context, in *replayInput) (evals.Replayed, error) {
	patch, err := in.Body.patchFor(in.ID, new(int64))
	if err != nil {
		return evals.Replayed{}, err
	}
	editor := editorOf(ctx)
	draft, err := sh.Catalog.Draft(ctx, editor, sh.ref(in.ID), patch)
	if err != nil {
		return evals.Replayed{}, sh.problem(ctx, err)
	}
	replayed, err := evals.Replay(ctx, sh.Router, editor.Project, evals.Edit{ID: in.ID, Before: sh.Catalog.Teams(editor), After: draft}, in.Limit)
	return replayed, sh.problem(ctx, err)
}

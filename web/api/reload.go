package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"switchboard/web/access"
)

const reloadPath = "/api/v1/reload"

// Reloaded is what came of reading the configuration file again.
type Reloaded struct {
	NeedRestart []string `json:"need_restart" nullable:"false" doc:"Keys that have changed, and that take effect only at a restart"`
}

func (s *Service) reloadRoutes(api huma.API) {
	serve(api, route{role: access.Admin, method: http.MethodPost, path: reloadPath, name: "reload", summary: "Have this gateway read its file again"},
		func(ctx context.Context, _ *struct{}) (Reloaded, error) {
			switch {
			case access.From(ctx).Project != "":
				return Reloaded{}, huma.Error403Forbidden("the file is every project's, so this needs a key that has no project")
			case s.Reload == nil:
				return Reloaded{}, huma.Error409Conflict("this gateway has no file")
			}
			reloaded, err := s.Reload(ctx)
			if err != nil {
				return Reloaded{}, huma.Error422UnprocessableEntity("nothing has changed: " + err.Error())
			}
			s.record(ctx, "", "file.reload", "", "")
			return reloaded, nil
		})
}

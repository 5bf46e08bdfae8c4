package console

import (
	"net/http"

	"switchboard/web/api"
)

func (c console) sessionList(r *http.Request) (api.SessionList, error) {
	return c.Sessions(r.Context(), api.SessionQuery{Paging: api.Paging{Limit: 50}})
}

package api

import (
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"switchboard/web/intake"
)

// bodyRoom is what the large bodies of requests under way may add up to.
const bodyRoom = 64 << 20

// boundedFormats are JSON that is measured before it is decoded.
func boundedFormats() map[string]huma.Format {
	format := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: func(text []byte, into any) error {
		if err := intake.CheckJSON(text); err != nil {
			return err
		}
		return json.Unmarshal(text, into)
	}}
	return map[string]huma.Format{"application/json": format, "json": format}
}

// withinRoom is a middleware that refuses a body which is too large, or has no room, before it is read.
func withinRoom(room intake.Room) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(ctx)
		if refusal := room.Admit(r, ctx.Operation().MaxBodyBytes, func() { next(ctx) }); refusal != nil {
			holdBack(w, r, refusal)
		}
	}
}

func holdBack(w http.ResponseWriter, r *http.Request, refusal *intake.Refusal) {
	refusal.SetHeaders(w)
	refuse(w, r, refusal.Status, refusal.Cause)
}

package api

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// events writes server-sent events. It is for one goroutine at a time.
type events struct{ w http.ResponseWriter }

// stream is a response of server-sent events.
func stream(write func(events)) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		_, w := humago.Unwrap(ctx)
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("X-Accel-Buffering", "no")
		write(events{w})
	}}
}

// send writes an event, with a name unless that is "". A caller who has gone ends the request's context.
func send[T any](to events, name string, data T) {
	if name != "" {
		fmt.Fprintf(to.w, "event: %s\n", name)
	}
	encoded, _ := json.Marshal(data) // our own types
	fmt.Fprintf(to.w, "data: %s\n\n", encoded)
	_ = http.NewResponseController(to.w).Flush()
}

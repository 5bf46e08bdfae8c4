package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"switchboard/router"
)

const (
	keepAliveEvery = 15 * time.Second // proxies close a stream that is silent for long
	writeTime      = time.Minute      // a reader who takes nothing for this long has gone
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
		name = "event: " + name + "\n"
	}
	encoded, _ := json.Marshal(data) // our own types
	to.write(name + "data: " + string(encoded) + "\n\n")
}

func (e events) keepAlive() { e.write(": keep-alive\n\n") }

func (e events) write(text string) {
	response := http.NewResponseController(e.w)
	_ = response.SetWriteDeadline(time.Now().Add(writeTime))
	fmt.Fprint(e.w, text)
	_ = response.Flush()
	_ = response.SetWriteDeadline(time.Time{})
}

// await waits for a run and keeps the stream alive. Meanwhile it calls onNews for each signal of news, which may be nil.
func (e events) await(ctx context.Context, call *router.Call, news <-chan struct{}, onNews func()) (o router.Outcome, err error) {
	keepAliveDuring(e, func() { o, err = call.Wait(ctx) }, news, func(struct{}) { onNews() })
	return o, err
}

// keepAliveDuring returns when work does. The work must not write to the stream, but onNews may.
func keepAliveDuring[T any](e events, work func(), news <-chan T, onNews func(T)) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		work()
	}()
	beat := time.NewTicker(keepAliveEvery)
	defer beat.Stop()
	for {
		select {
		case <-ended:
			return
		case item := <-news:
			onNews(item)
		case <-beat.C:
			e.keepAlive()
		}
	}
}

package webchat

import (
	"context"
	"encoding/json"
	"fmt"
	"html/template"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	// Each draft is sent whole, so the longer it gets, the less often.
	draftPause        = 150 * time.Millisecond
	draftPausePerByte = 10 * time.Microsecond

	writeTime = 10 * time.Second
)

// event is what the page is told. It replaces the draft and the indicator, and may bring news of the transcript.
type event struct {
	Transcript *news         `json:"transcript,omitempty"`
	Draft      template.HTML `json:"draft,omitempty"`
	Typing     bool          `json:"typing,omitempty"`
}

// stream serves server-sent events until the request ends or the store fails, after which the page connects again.
func (c *Chat) stream(w http.ResponseWriter, r *http.Request, v *visit) *refusal {
	watcher, leave := c.audience.join(v.Chat, v.bill.Network)
	if watcher == nil {
		return tooMany(tooManyStreams, recheckIdle)
	}
	defer leave()
	if refused := c.limits.spend(&v.bill, connects, 1); refused != nil {
		return refused
	}
	f := &follower{reader: reader{chat: c, visitor: v.Address}, visit: v, watcher: watcher, id: rand.Uint32()}
	first, err := f.catchUp(r.Context())
	if err != nil {
		return notNow
	}
	defer c.twins.tell(note{What: left, Chat: v.Chat, Stream: f.id})
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold events back
	f.follow(r.Context(), w, first)
	return nil
}

// follower is one open stream.
type follower struct {
	reader
	visit   *visit
	watcher *watcher
	id      uint32
	spoke   time.Time // when it last told the other gateways that it is open
}

func (f *follower) catchUp(ctx context.Context) (*news, error) {
	f.watcher.reading()
	latest, err := f.read(ctx)
	if err == nil && time.Since(f.spoke) >= recheckIdle {
		open := f.visit.note(watching)
		open.Stream, f.spoke = f.id, time.Now()
		f.chat.twins.tell(open)
	}
	return latest, err
}

func (f *follower) follow(ctx context.Context, w http.ResponseWriter, latest *news) {
	for {
		now := f.watcher.after(latest)
		if send(w, event{Transcript: latest, Draft: toHTML(now.draft), Typing: now.typing}) != nil {
			return
		}
		stale := f.watcher.await(ctx, draftPause+draftPausePerByte*time.Duration(len(now.draft)))
		if ctx.Err() != nil {
			return
		}
		var err error
		if latest = nil; stale {
			latest, err = f.catchUp(ctx)
		}
		if err != nil {
			return
		}
	}
}

// send gives up on a browser that does not read. Between events there is no deadline, not even the server's.
func send(w http.ResponseWriter, e event) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTime)) // a writer without deadlines still streams
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	fmt.Fprintf(w, "data: %s\n\n", data)
	return control.Flush()
}

package webchat

import (
	"context"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"time"

	"switchboard/conversation"
)

const (
	// A stream also reads the transcript unasked, for what another gateway or an operator did.
	// The event that follows tells the page, and any proxy, that the stream is alive.
	recheckIdle    = 15 * time.Second
	recheckWaiting = 2 * time.Second

	// Each draft is sent whole, so the longer it gets, the less often.
	draftPause        = 50 * time.Millisecond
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
func (c *Chat) stream(w http.ResponseWriter, r *http.Request, visitor conversation.Address) *refusal {
	network := networkOf(r)
	watcher, leave := c.audience.join(visitor.Chat, network)
	if watcher == nil {
		return tooMany(tooManyStreams, recheckIdle)
	}
	defer leave()

	reader := &reader{chat: c, visitor: visitor}
	var first *news
	if refused := spend(c.limits.of(network).connects, tooManyStreams, func() *refusal {
		var err error
		if first, err = reader.read(r.Context()); err != nil {
			return storeDown
		}
		return nil
	}); refused != nil {
		return refused
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold events back
	follow(r.Context(), w, watcher, reader, first)
	return nil
}

func follow(ctx context.Context, w http.ResponseWriter, watcher *watcher, reader *reader, latest *news) {
	recheck := time.NewTimer(recheckIdle)
	defer recheck.Stop()
	for {
		if latest != nil && len(latest.Waiting) > 0 {
			recheck.Reset(recheckWaiting)
		} else if latest != nil {
			recheck.Reset(recheckIdle)
			watcher.settle()
		}
		now := watcher.current()
		if send(w, event{Transcript: latest, Draft: toHTML(now.draft), Typing: now.typing}) != nil {
			return
		}
		stale := watcher.await(ctx, recheck.C, draftPause+draftPausePerByte*time.Duration(len(now.draft)))
		if ctx.Err() != nil {
			return
		}
		var err error
		if latest = nil; stale {
			latest, err = reader.read(ctx)
		}
		if err != nil {
			return
		}
	}
}

// await waits for something to tell, and reports whether to read the transcript. Mere progress waits out the pause.
func (w *watcher) await(ctx context.Context, recheck <-chan time.Time, pause time.Duration) (stale bool) {
	earliest := time.Now().Add(pause)
	var due <-chan time.Time
	for progressed := w.progressed; ; {
		select {
		case <-w.stale:
			return true
		case <-recheck:
			return true
		case <-progressed:
			progressed, due = nil, time.After(time.Until(earliest))
		case <-due:
			return len(w.stale) > 0
		case <-ctx.Done():
			return false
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

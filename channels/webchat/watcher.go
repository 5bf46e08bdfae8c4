package webchat

import (
	"context"
	"sync"
	"time"
)

// A stream also reads the transcript unasked, for what an operator did and for notes that were lost.
// The event that follows tells the page, and any proxy, that the stream is alive.
const (
	recheckIdle    = 15 * time.Second
	recheckWaiting = 4 * time.Second
)

// watcher is how news reaches one stream. It keeps only the latest, so a slow browser holds nobody up.
type watcher struct {
	stale      chan struct{} // the transcript has a new reply
	progressed chan struct{} // the progress has changed
	recheck    *time.Timer

	mu        sync.Mutex
	progress  progress
	announced int64     // the reply that it last heard of, whose other parts are no news
	due       time.Time // when recheck fires
}

const noLine = -1

// progress is how far the next reply has got.
type progress struct {
	typing bool
	draft  string
}

func newWatcher() *watcher {
	return &watcher{
		stale: make(chan struct{}, 1), progressed: make(chan struct{}, 1), announced: noLine,
		recheck: time.NewTimer(recheckIdle), due: time.Now().Add(recheckIdle),
	}
}

func (w *watcher) hear(n note) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.progress
	switch n.What {
	case posted: // the page that posted has the message, so there is nothing to read yet
		w.announced = noLine // an erased session numbers its lines anew
		w.recheckWithin(recheckWaiting)
	case typing:
		w.progress.typing = true
	case drafted:
		w.progress.draft = n.Draft
	case replied:
		if n.Line != w.announced {
			w.announced, w.progress = n.Line, progress{}
			signal(w.stale)
		}
		return // the draft leaves in the event that brings its reply
	default:
	}
	if w.progress != before {
		signal(w.progressed)
	}
}

func (w *watcher) recheckWithin(wait time.Duration) {
	if due := time.Now().Add(wait); due.Before(w.due) {
		w.due = due
		w.recheck.Reset(wait)
	}
}

// reading is called before each read, so that a post which the read misses still brings the next one forward.
func (w *watcher) reading() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.due = time.Now().Add(recheckIdle)
	w.recheck.Reset(recheckIdle)
}

// after returns the progress to show beside what was just read, if anything was.
func (w *watcher) after(read *news) progress {
	w.mu.Lock()
	defer w.mu.Unlock()
	if read != nil && len(read.Waiting) > 0 {
		w.recheckWithin(recheckWaiting)
	} else if read != nil {
		w.progress = progress{}
	}
	return w.progress
}

// await waits for something to tell, and reports whether to read the transcript. Mere progress waits out the pause.
func (w *watcher) await(ctx context.Context, pause time.Duration) (stale bool) {
	earliest := time.Now().Add(pause)
	var due <-chan time.Time
	for progressed := w.progressed; ; {
		select {
		case <-w.stale:
			return true
		case <-w.recheck.C:
			return true
		case <-progressed:
			progressed, due = nil, time.After(time.Until(earliest))
		case <-due:
			if len(w.stale) == 0 {
				return false
			}
		case <-ctx.Done():
			return false
		}
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

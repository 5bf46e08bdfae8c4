package webchat

import (
	"net/netip"
	"slices"
	"sync"
)

// audience is the streams that are open on this gateway.
type audience struct {
	mu        sync.Mutex
	byChat    map[string][]*watcher
	byNetwork map[netip.Prefix]int
	total     int
}

func newAudience() *audience {
	return &audience{byChat: map[string][]*watcher{}, byNetwork: map[netip.Prefix]int{}}
}

// join adds a watcher to a chat until leave is called. It returns nil if there is no room.
func (a *audience) join(chat string, network netip.Prefix) (_ *watcher, leave func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.total >= maxStreams || a.byNetwork[network] >= streamsPerNetwork {
		return nil, nil
	}
	w := &watcher{stale: make(chan struct{}, 1), progressed: make(chan struct{}, 1)}
	a.byChat[chat] = append(a.byChat[chat], w)
	a.byNetwork[network]++
	a.total++
	return w, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.byChat[chat] = slices.DeleteFunc(a.byChat[chat], func(other *watcher) bool { return other == w }); len(a.byChat[chat]) == 0 {
			delete(a.byChat, chat)
		}
		if a.byNetwork[network]--; a.byNetwork[network] == 0 {
			delete(a.byNetwork, network)
		}
		a.total--
	}
}

func (a *audience) watches(chat string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.byChat[chat]) > 0
}

func (a *audience) each(chat string, tell func(*watcher)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, w := range a.byChat[chat] {
		tell(w)
	}
}

// watcher is how the router reaches one stream. It keeps only the latest news, so a slow browser holds nobody up.
type watcher struct {
	stale      chan struct{} // the transcript has changed
	progressed chan struct{} // the progress has

	mu       sync.Mutex
	progress progress
}

// progress is how far the next reply has got.
type progress struct {
	typing bool
	draft  string
}

func (w *watcher) wake() { signal(w.stale) }

func (w *watcher) showTyping() { w.update(func(p *progress) { p.typing = true }) }

func (w *watcher) showDraft(draft string) { w.update(func(p *progress) { p.draft = draft }) }

func (w *watcher) update(change func(*progress)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.progress
	if change(&w.progress); w.progress != before {
		signal(w.progressed)
	}
}

// settle ends the progress with no signal of its own, so that a draft leaves in the event that brings its reply.
func (w *watcher) settle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.progress = progress{}
}

func (w *watcher) current() progress {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.progress
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

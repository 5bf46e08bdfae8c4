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
	w := newWatcher()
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

func (a *audience) tell(n note) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, w := range a.byChat[n.Chat] {
		w.hear(n)
	}
}

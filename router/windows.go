package router

import (
	"context"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"switchboard/conversation"
	"switchboard/sessions"
)

const cachedWindows = 2048

// windows reads the lines that agents see. It keeps the latest sessions' in memory, so that a turn
// usually decodes none of its history.
type windows struct {
	store sessions.Store
	cache *lru.Cache[sessions.ID, *window]
}

type window struct {
	version uint64
	from    int64
	lines   []conversation.Line
	taken   atomic.Bool
}

func newWindows(store sessions.Store) *windows {
	cache, _ := lru.New[sessions.ID, *window](cachedWindows) // fails only for a size below 1
	return &windows{store: store, cache: cache}
}

// take returns a session's window, which is the caller's own until it is kept again.
func (ws *windows) take(ctx context.Context, id sessions.ID, state sessions.State) ([]conversation.Line, error) {
	if state.Window == state.Lines {
		return nil, nil
	}
	if kept, ok := ws.cache.Get(id); ok && kept.version == state.Version && kept.from == state.Window && !kept.taken.Swap(true) {
		return kept.lines, nil
	}
	lines, err := ws.store.Lines(ctx, id, sessions.Span{From: state.Window, To: state.Lines})
	return append(make([]conversation.Line, 0, len(lines)+2), lines...), err // room for an exchange, so that adding it does not double them
}

// keep takes over a window that was just committed.
func (ws *windows) keep(id sessions.ID, state sessions.State, lines []conversation.Line) {
	for i := range lines {
		lines[i].Run = nil
	}
	ws.cache.Add(id, &window{version: state.Version, from: state.Window, lines: lines})
}

func (ws *windows) drop(id sessions.ID) { ws.cache.Remove(id) }

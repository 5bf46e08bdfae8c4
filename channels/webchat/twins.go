package webchat

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"switchboard/channels"
)

const (
	maxUnsentNotes = 1024 // more are dropped

	relayedDraftPause = 200 * time.Millisecond
	maxRelayedDraft   = 16 << 10 // bytes; a longer one stands still until the reply takes its place

	// watchedFor is how long a stream counts as open after it last said so, which it does within twice recheckIdle.
	watchedFor = 2*recheckIdle + 5*time.Second
)

// happening is what a note says of a chat.
type happening string

const (
	posted   happening = "posted" // a message of the visitor's is stored
	typing   happening = "typing"
	drafted  happening = "drafted"  // Draft is the reply so far
	replied  happening = "replied"  // Line is in the transcript
	watching happening = "watching" // Stream is open
	left     happening = "left"     // Stream has closed
)

// note is news for a chat's streams, on this gateway or another.
type note struct {
	What   happening `json:"what,omitempty"`
	Chat   string    `json:"chat,omitempty"`
	Line   int64     `json:"line,omitempty"`
	Draft  string    `json:"draft,omitempty"`
	Stream uint32    `json:"stream,omitempty"`
	Bill   bill      `json:"bill,omitzero"`
}

// twins are this chat on the other gateways. Nothing here blocks, and nothing is sure to arrive.
type twins struct {
	unsent  chan note
	streams *lru.Cache[string, farStream] // by chat, the one that spoke last

	mu     sync.Mutex
	drafts map[string]string // by chat, those that wait out the pause
}

type farStream struct {
	id    uint32
	until time.Time
}

func newTwins() *twins {
	streams, _ := lru.New[string, farStream](maxChats) // fails only for a size under 1
	return &twins{unsent: make(chan note, maxUnsentNotes), streams: streams, drafts: map[string]string{}}
}

// run relays notes in order until ctx ends.
func (t *twins) run(ctx context.Context, gateway channels.Gateway) {
	for {
		select {
		case n := <-t.unsent:
			encoded, _ := json.Marshal(n) // no note can fail
			gateway.Relay(ctx, encoded)
		case <-ctx.Done():
			return
		}
	}
}

// tell passes a note on. Progress goes only to a chat that is watched elsewhere.
func (t *twins) tell(n note) {
	if (n.What == typing || n.What == drafted) && !t.watch(n.Chat) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch n.What {
	case drafted:
		t.hold(n.Chat, n.Draft)
	case replied:
		delete(t.drafts, n.Chat) // or it would come after its reply
		t.queue(n)
	default:
		t.queue(n)
	}
}

// hold keeps a chat's latest draft for the pause.
func (t *twins) hold(chat, draft string) {
	if len(draft) > maxRelayedDraft {
		return
	}
	if _, held := t.drafts[chat]; !held {
		time.AfterFunc(relayedDraftPause, func() { t.release(chat) })
	}
	t.drafts[chat] = draft
}

func (t *twins) release(chat string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if draft, held := t.drafts[chat]; held {
		delete(t.drafts, chat)
		t.queue(note{What: drafted, Chat: chat, Draft: draft})
	}
}

func (t *twins) queue(n note) {
	select {
	case t.unsent <- n:
	default:
	}
}

// heard keeps track of the streams that are open elsewhere.
func (t *twins) heard(n note) {
	if n.What == watching {
		t.streams.Add(n.Chat, farStream{id: n.Stream, until: time.Now().Add(watchedFor)})
	} else if stream, _ := t.streams.Peek(n.Chat); n.What == left && stream.id == n.Stream {
		t.streams.Remove(n.Chat)
	}
}

func (t *twins) watch(chat string) bool {
	stream, known := t.streams.Peek(chat)
	return known && time.Now().Before(stream.until)
}

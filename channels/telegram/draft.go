package telegram

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"switchboard/conversation"
)

const (
	draftPause = time.Second // between the drafts of one reply
	// draftTimeout bounds a draft's call, and so how long the reply itself can be kept waiting.
	draftTimeout = 3 * time.Second
)

// Preview shows a reply as a draft, which only the bot's own private chats have.
func (b *Bot) Preview(ctx context.Context, to conversation.Address) func(draft string) {
	if !b.options.Streaming || to.Account != b.account || strings.HasPrefix(to.Chat, "-") {
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	s := &stream{to: destination{chat: to.Chat, topic: to.Topic}, changed: make(chan struct{}, 1), stop: stop, ended: make(chan struct{})}
	earlier := b.drafts.replace(s)
	go func() {
		defer b.drafts.remove(s)
		if earlier != nil {
			earlier.stop()
			<-earlier.ended
		}
		b.stream(ctx, s)
	}()
	return s.show
}

// stream is one reply's drafts. It ends with its turn, or when a message is to be sent.
type stream struct {
	to      destination
	latest  atomic.Pointer[string]
	changed chan struct{}
	stop    context.CancelFunc
	ended   chan struct{} // closed once no call is under way
}

func (s *stream) show(draft string) {
	s.latest.Store(&draft)
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// stream sends the latest draft whenever it has changed. After a failure it gives up, and leaves any rate limit to the reply.
func (b *Bot) stream(ctx context.Context, s *stream) {
	id, shown := strconv.Itoa(1+rand.IntN(math.MaxInt32)), ""
	for {
		select {
		case <-s.changed:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return
		}
		if draft := *s.latest.Load(); draft != shown {
			if err := b.sendDraft(ctx, s.to, id, draft); err != nil {
				b.log.Debug("a draft was not shown", "error", err)
				return
			}
			shown = draft
			sleep(ctx, draftPause)
		}
	}
}

// sendDraft shows the last message's worth of a draft. A call that was cut off might still arrive, after the reply, so it is let finish.
func (b *Bot) sendDraft(ctx context.Context, to destination, id, draft string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), draftTimeout)
	defer cancel()
	params := to.params()
	params["draft_id"], params["text"] = id, ""
	if parts := split(draft); len(parts) > 0 {
		last := parts[len(parts)-1]
		params["text"] = last.Plain
		params.AddNonEmpty("entities", string(entities(last)))
	}
	return b.api.call(ctx, "sendMessageDraft", params, nil)
}

// drafts is each chat's latest stream, until it has ended.
type drafts struct {
	mu      sync.Mutex
	streams map[destination]*stream
}

func (d *drafts) replace(s *stream) (earlier *stream) {
	d.mu.Lock()
	defer d.mu.Unlock()
	earlier, d.streams[s.to] = d.streams[s.to], s
	return earlier
}

func (d *drafts) remove(s *stream) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.streams[s.to] == s {
		delete(d.streams, s.to)
	}
	s.stop()
	close(s.ended)
}

// settle ends a chat's stream and waits for it, so that no draft comes after the next message.
func (d *drafts) settle(ctx context.Context, to destination) {
	d.mu.Lock()
	s := d.streams[to]
	d.mu.Unlock()
	if s == nil {
		return
	}
	s.stop()
	select {
	case <-s.ended:
	case <-ctx.Done():
	}
}

package redis

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	silence     = 3 * time.Second // after which a subscription is pinged, and after as long again, replaced
	resubscribe = 250 * time.Millisecond
)

// Announce implements sessions.Store.
func (s *Store) Announce(ctx context.Context, notice []byte) error {
	if err := s.client.Publish(ctx, s.notices, s.self+string(notice)).Err(); err != nil {
		return fmt.Errorf("announcing: %w", err)
	}
	return nil
}

// Listen implements sessions.Store.
func (s *Store) Listen(ctx context.Context, heard func(notice []byte)) {
	for ctx.Err() == nil {
		s.subscribe(ctx, heard)
		pause(ctx, resubscribe)
	}
}

// subscribe hands over notices until its connection fails.
func (s *Store) subscribe(ctx context.Context, heard func(notice []byte)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	subscription := s.client.Subscribe(ctx, s.notices)
	context.AfterFunc(ctx, func() { _ = subscription.Close() }) // a context alone does not end a read
	for pinged := true; ; {
		event, err := subscription.ReceiveTimeout(ctx, silence)
		message, isNotice := event.(*goredis.Message)
		switch {
		case isNotice:
			if len(message.Payload) >= len(s.self) && !strings.HasPrefix(message.Payload, s.self) {
				heard([]byte(message.Payload[len(s.self):]))
			}
		case err == nil && s.poll == 0:
			pinged = false
		case err == nil, errors.Is(err, os.ErrDeadlineExceeded) && !pinged:
			pause(ctx, s.poll) // what has come by then is ahead of the answer to the ping
			if pinged = true; subscription.Ping(ctx) != nil {
				return
			}
		default:
			return
		}
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

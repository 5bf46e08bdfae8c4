package whatsapp

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	lru "github.com/hashicorp/golang-lru/v2"
	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"switchboard/channels"
)

const (
	maxMissedPings = 3
	storeTries     = 3 // before the connection is given up
	cacheSize      = 1024
)

// connection is one login to WhatsApp.
type connection struct {
	*account
	number   *Number
	gateway  channels.Gateway
	db       *database
	client   *whatsmeow.Client // for what needs no network
	socket   socket
	verdicts chan<- *outage

	life     context.Context
	end      context.CancelCauseFunc
	loggedIn chan struct{}

	present    atomic.Bool                   // WhatsApp has been told that we are online
	markedRead *lru.Cache[string, struct{}]  // by Ref
	groupNames *lru.Cache[types.JID, string] // "" where WhatsApp did not say
}

func (r *receiver) newConnection(ctx context.Context, device *store.Device) *connection {
	c := &connection{
		account:  r.account,
		number:   r.Number,
		gateway:  r.gateway,
		db:       r.db,
		client:   r.newClient(ctx, device),
		verdicts: r.verdicts,
		loggedIn: make(chan struct{}, 1),
	}
	c.socket = r.socket(c.client)
	c.life, c.end = context.WithCancelCause(ctx)
	c.markedRead, _ = lru.New[string, struct{}](cacheSize) // only a size below 1 fails
	c.groupNames, _ = lru.New[types.JID, string](cacheSize)
	c.client.AddEventHandlerWithSuccessStatus(func(event any) bool { return c.handle(ctx, event) })
	return c
}

// offer hands over a value, unless one is waiting already.
func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

// handle says whether an event may be acknowledged.
func (c *connection) handle(ctx context.Context, event any) bool {
	switch event := event.(type) {
	case *events.Message:
		accept := func(ctx context.Context) error { return c.accept(ctx, event) }
		if event.UnavailableRequestID != "" { // a copy from the owner's phone
			return c.insist(ctx, accept)
		}
		return c.store(accept)
	case *events.UndecryptableMessage:
		return c.insist(ctx, func(ctx context.Context) error { return c.acceptUndecryptable(ctx, event) })
	case *events.Receipt:
		return c.store(func(ctx context.Context) error { return c.confirm(ctx, event) })
	case *events.GroupInfo:
		c.groupNames.Remove(event.JID)
	case *events.Connected:
		offer(c.loggedIn, struct{}{})
	case events.PermanentDisconnect:
		offer(c.verdicts, c.number.verdict(event))
	case *events.Disconnected, *events.ManualLoginReconnect:
		c.end(errors.New("the connection to WhatsApp was closed"))
	case *events.KeepAliveTimeout:
		if event.ErrorCount >= maxMissedPings {
			c.end(errors.New("WhatsApp stopped answering"))
		}
	}
	return true
}

// store makes a write for something that WhatsApp keeps until it is acknowledged. If that fails, the connection ends
// and takes nothing more: WhatsApp sends it again only on the next one, and no later message may overtake it.
func (c *connection) store(write func(context.Context) error) bool {
	err := retry(c.life, write, storeTries)
	if err != nil {
		c.end(failure("storing what arrived, which WhatsApp keeps meanwhile", err))
	}
	return err == nil
}

// insist makes a write for something that whatsmeow acknowledges whatever we say, so it tries for as long as it can.
func (c *connection) insist(ctx context.Context, write func(context.Context) error) bool {
	err := retry(ctx, write, 0)
	if err != nil {
		c.number.log.Error("stopped before a message could be stored: it is only on the phone")
	}
	return err == nil
}

// retry tries a write so many times, or with 0 until ctx ends. A panic is a failure, where whatsmeow would take it for success.
func retry(ctx context.Context, write func(context.Context) error, tries uint) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 100*time.Millisecond, 5*time.Second
	_, err := backoff.Retry(ctx, func() (_ struct{}, err error) {
		defer catch(&err)
		return struct{}{}, write(ctx)
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(0))
	return err
}

// catch is deferred, and turns a panic into an error.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}

var deliveries = map[types.ReceiptType]channels.Delivery{
	types.ReceiptTypeDelivered: channels.Delivered,
	types.ReceiptTypeInactive:  channels.Delivered,
	types.ReceiptTypeRead:      channels.Read,
}

// confirm passes on what a customer's phone says of our messages.
func (c *connection) confirm(ctx context.Context, event *events.Receipt) error {
	delivery, known := deliveries[event.Type]
	if !known || event.IsFromMe {
		return nil
	}
	var receipts []channels.Receipt
	for _, id := range event.MessageIDs {
		key, err := c.db.sentPart(ctx, id)
		if err != nil {
			return err
		}
		if key != "" {
			receipts = append(receipts, channels.Receipt{Key: key, Delivery: delivery})
		}
	}
	if len(receipts) == 0 {
		return nil
	}
	return c.gateway.Confirm(ctx, receipts...)
}

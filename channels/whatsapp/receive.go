package whatsapp

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"switchboard/channels"
)

const (
	loginTimeout = 2 * time.Minute // the first login uploads keys
	firstPause   = 2 * time.Second // between connections, give or take a half
	maxPause     = time.Minute
)

// receiver is the goroutine that owns the database, and one connection at a time.
type receiver struct {
	*Number
	gateway channels.Gateway
	db      *database // nil until it can be opened
	account *account  // nil while no phone is linked
	pauses  *backoff.ExponentialBackOff
	// verdicts outlasts the connections, since WhatsApp's reason for ending one can be read after the end.
	verdicts chan *outage
	paired   *pairing // waits to hear of the first connection
}

// Receive keeps the device connected until ctx ends. With no phone linked, it waits for Pair.
// It frees the device before it returns, and each call reads it afresh, since another gateway may have used it meanwhile.
func (n *Number) Receive(ctx context.Context, gateway channels.Gateway) {
	r := receiver{Number: n, gateway: gateway, pauses: backoff.NewExponentialBackOff(), verdicts: make(chan *outage, 1)}
	r.pauses.InitialInterval, r.pauses.MaxInterval = firstPause, maxPause
	defer r.close()
	var down *outage
	for ctx.Err() == nil {
		if down == nil {
			down = r.connect(ctx)
		} else {
			down = r.endure(ctx, down)
		}
	}
}

// connect makes one connection, and returns when it has ended.
func (r *receiver) connect(ctx context.Context) *outage {
	if r.db != nil && r.db.isLost() {
		r.closeDatabase()
	}
	if r.db == nil {
		var err error
		if r.db, err = openDatabase(ctx, r.home, r.log); err != nil {
			return &outage{problem: fmt.Errorf("opening the device in %s: %w", r.home, err)}
		}
	}
	device, err := r.db.devices.GetFirstDevice(ctx)
	if err != nil {
		return failed("reading the linked device", err)
	}
	if device.ID == nil {
		return r.unlinked(notLinked)
	}
	r.account = newAccount(r.options.Name, device)

	c := r.newConnection(ctx, device)
	defer c.socket.Disconnect()
	defer c.end(nil)
	login := time.AfterFunc(loginTimeout, func() { c.end(errors.New("WhatsApp did not answer the login")) })
	defer login.Stop()
	if err := c.socket.ConnectContext(c.life); err != nil {
		c.end(failure("connecting to WhatsApp", err))
	}
	for began := time.Now(); ; {
		select {
		case <-c.loggedIn:
			login.Stop()
			r.publish(c, nil)
		case request := <-r.pairings:
			request.finish("", r.cannotPair())
		case verdict := <-r.verdicts:
			return verdict
		case <-r.db.lost:
			return &outage{problem: fmt.Errorf("reconnecting: the connection to %s was lost", r.home)}
		case <-c.life.Done():
			if time.Since(began) > loginTimeout+maxPause { // one that fails soon after each login must not be hurried
				r.pauses.Reset()
			}
			return &outage{problem: fmt.Errorf("reconnecting: %w", context.Cause(c.life))}
		}
	}
}

// endure reports an outage and waits it out. It returns the outage that takes its place, if one does.
func (r *receiver) endure(ctx context.Context, down *outage) *outage {
	var lost <-chan struct{} // without the lock, another process may link a phone
	if down.unlinked {
		if r.db == nil || r.db.isLost() {
			return nil
		}
		r.account, lost = nil, r.db.lost
		if err := r.db.unlink(ctx); err != nil { // whatsmeow's own attempt ends with the connection
			return failed("deleting the unlinked device", err)
		}
	}
	r.publish(nil, down.problem)
	if down.pause == 0 {
		down.pause = r.pauses.NextBackOff()
	}
	for over := time.After(down.pause); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-over:
			return nil
		case <-lost:
			return nil
		case verdict := <-r.verdicts:
			return verdict
		case request := <-r.pairings:
			if down.unlinked {
				request.finish(r.pair(ctx, request))
				return nil
			}
			request.finish("", r.cannotPair())
		}
	}
}

// publish tells senders, operators and a waiting Pair of a connection, or of why there is none.
func (r *receiver) publish(online *connection, problem error) {
	r.state.Store(&state{online: online, problem: problem})
	r.gateway.Report(problem)
	r.releasePair()
}

func (r *receiver) close() {
	r.state.Store(&state{problem: errNotReceiving})
	r.releasePair()
	if r.db != nil {
		r.closeDatabase()
	}
}

func (r *receiver) closeDatabase() {
	if err := r.db.close(); err != nil {
		r.log.Error("closing the linked device's database", "error", err)
	}
	r.db = nil
}

package whatsapp

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/types/events"

	"switchboard/channels"
)

const (
	handoverTimeout = 10 * time.Second // for WhatsApp to take a new link and ask for a login
	pickupTimeout   = 30 * time.Second // for Receive to start, or to finish dialling
)

// pairing is a call of Pair, which Receive carries out.
type pairing struct {
	ctx   context.Context
	phone string // "" for QR codes
	show  func(channels.PairCode)

	linked   string
	err      error
	finished chan struct{} // closed once linked or err is set
	loggedIn chan struct{} // closed once the new device has tried to log in
}

func (p *pairing) finish(linked string, err error) {
	p.linked, p.err = linked, err
	close(p.finished)
}

// Pair links a phone, and returns its number. It waits for the first login too, since the phone does.
func (n *Number) Pair(ctx context.Context, phone string, show func(channels.PairCode)) (string, error) {
	p := &pairing{ctx: ctx, show: show, finished: make(chan struct{}), loggedIn: make(chan struct{})}
	var valid bool
	if p.phone, valid = channels.Phone(phone); !valid && phone != "" {
		return "", fmt.Errorf("%w: the phone number needs its country code, as in +34 600 000 000", channels.ErrBadRequest)
	}
	if !n.pairing.TryLock() {
		return "", fmt.Errorf("%w: the channel is being paired already", channels.ErrBadRequest)
	}
	defer n.pairing.Unlock()

	select {
	case n.pairings <- p:
	case <-time.After(pickupTimeout):
		return "", errors.New("this gateway does not hold the channel's device: pair through the one that does")
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if <-p.finished; p.err != nil {
		return "", p.err
	}
	select {
	case <-p.loggedIn:
	case <-ctx.Done():
	}
	return p.linked, nil
}

// cannotPair says why not, when the channel is not waiting for a phone.
func (r *receiver) cannotPair() error {
	if r.account == nil {
		return r.state.Load().problem
	}
	return fmt.Errorf("%w: the channel is linked to %s: first log it out on that phone, under Linked devices", channels.ErrBadRequest, chatID(r.account.phone))
}

func (r *receiver) releasePair() {
	if r.paired != nil {
		close(r.paired.loggedIn)
		r.paired = nil
	}
}

// pair connects as a new device, which whatsmeow stores once a phone has vouched for it.
func (r *receiver) pair(ctx context.Context, p *pairing) (linked string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	client := r.newClient(ctx, r.db.devices.NewDevice())
	handedOver := make(chan struct{}, 1)
	client.AddEventHandler(func(event any) {
		if _, ok := event.(*events.ManualLoginReconnect); ok {
			offer(handedOver, struct{}{})
		}
	})
	steps, err := client.GetQRChannel(ctx)
	if err != nil {
		return "", failure("starting to pair", err)
	}

	abort := context.AfterFunc(p.ctx, cancel)
	defer abort()
	socket := r.socket(client)
	defer socket.Disconnect()
	if err := socket.ConnectContext(ctx); err != nil {
		return "", failure("connecting to WhatsApp", err)
	}
	if err := p.follow(ctx, socket, steps); err != nil {
		return "", err
	}
	abort() // the phone is linked now, whether or not the caller stays
	select {
	case <-handedOver:
	case <-time.After(handoverTimeout):
	case <-ctx.Done():
	}
	r.paired = p
	return chatID(client.Store.GetJID()), nil
}

// follow shows codes until a phone has taken one.
func (p *pairing) follow(ctx context.Context, socket socket, steps <-chan whatsmeow.QRChannelItem) error {
	for first := true; ; first = false {
		var step whatsmeow.QRChannelItem
		select {
		case step = <-steps:
		case <-ctx.Done():
		case <-time.After(loginTimeout):
			return errors.New("WhatsApp did not answer the request to pair")
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case step.Event != whatsmeow.QRChannelEventCode:
			return outcome(step)
		case p.phone == "":
			p.show(channels.PairCode{QR: step.Code})
		case first: // one code to type lasts as long as all the QR codes
			// WhatsApp takes only the name of a common browser.
			code, err := socket.PairPhone(ctx, p.phone, true, whatsmeow.PairClientChrome, "Chrome (Linux)")
			if err != nil {
				return failure("asking WhatsApp for a pair code", err)
			}
			p.show(channels.PairCode{Code: code})
		}
	}
}

func outcome(step whatsmeow.QRChannelItem) error {
	switch step.Event {
	case whatsmeow.QRChannelSuccess.Event:
		return nil
	case whatsmeow.QRChannelTimeout.Event:
		return errors.New("no phone was linked in time: try again")
	case whatsmeow.QRChannelClientOutdated.Event:
		return errOutdated
	case whatsmeow.QRChannelEventPasskeyRequest, whatsmeow.QRChannelEventPasskeyResponse:
		return errors.New("WhatsApp asks for this account's passkey, which the gateway cannot give")
	case whatsmeow.QRChannelEventError:
		return failure("pairing", step.Error)
	}
	return fmt.Errorf("pairing ended with %q: update WhatsApp on the phone, and try again", step.Event)
}

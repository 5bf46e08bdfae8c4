package router

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// arrival is items on their way into one session.
type arrival struct {
	sessions.Arrival
	urgency urgency
}

// urgency is what an arrival means for work that is under way in its session.
type urgency int

const (
	patient    urgency = iota // it waits its turn
	joining                   // the customer wrote, so a draft may start over
	overruling                // a person wrote from the business's phone, so a draft ends
	urgencies                 // how many there are
)

// Accept implements channels.Gateway.
func (rt *route) Accept(ctx context.Context, messages ...channels.Message) error {
	var arrivals []arrival
	for _, m := range messages {
		m.From.Channel = rt.Name
		id, err := rt.router.aliases.resolve(ctx, m.From)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(arrivals, func(a arrival) bool { return a.Session == id })
		if i < 0 {
			i, arrivals = len(arrivals), append(arrivals, arrival{Arrival: sessions.Arrival{Session: id, Aside: true}})
		}
		it := bounded(m)
		if a := it.Attachment; a != nil && a.Data != nil {
			it.Files = []conversation.File{keep(&arrivals[i].Blobs, fileOf(*a, a.Data))}
		}
		if err := arrivals[i].add(m.From, it); err != nil {
			return err
		}
	}
	_, err := rt.admit(ctx, arrivals)
	return err
}

func (a *arrival) add(from conversation.Contact, it item) error {
	it.At = time.Now()
	body, err := json.Marshal(&it)
	a.Items = append(a.Items, sessions.Item{Mark: sessions.MarkOf(a.Session, it.ID), KeepMark: it.RetriedFor, Body: body})
	// What staff send says less about the customer than their own messages do.
	if a.Aside || it.fromCustomer() {
		a.Contact, a.Aside = from, !it.fromCustomer()
	}
	if it.overrules() {
		a.urgency = overruling
	} else if it.fromCustomer() {
		a.urgency = max(a.urgency, joining)
	}
	return err
}

// admit stores arrivals. A free session is claimed in the same write, so that its turn starts at once.
func (rt *route) admit(ctx context.Context, arrivals []arrival) ([]sessions.Receipt, error) {
	if len(arrivals) == 0 {
		return nil, nil
	}
	r, places := rt.router, 0
	if rt.usable() {
		places = r.crew.reserve(rt.Name, len(arrivals))
	}
	stored := make([]sessions.Arrival, len(arrivals))
	for i, a := range arrivals {
		stored[i], stored[i].Claim = a.Arrival, i < places
	}
	asked := time.Now()
	receipts, err := r.store.Accept(ctx, stored)
	for i, receipt := range receipts {
		switch {
		case receipt.Work != nil:
			r.start(*receipt.Work, asked)
			places--
		case receipt.InboxEnd > 0:
			r.tell(ctx, notice{Kind: arrived, Session: arrivals[i].Session, InboxEnd: receipt.InboxEnd, Urgency: arrivals[i].urgency})
			if !stored[i].Claim {
				r.wake()
			}
		}
	}
	r.vacate(places)
	return receipts, err
}

// keepKey is how long an idempotency key is remembered.
const keepKey = 7 * 24 * time.Hour

// enqueue adds one item that did not come through a channel, and returns the inbox's new end, or 0 if it is a duplicate.
func (r *Router) enqueue(ctx context.Context, id sessions.ID, contact conversation.Contact, it item, blobs []sessions.Blob) (int64, error) {
	if it.RetriedFor = keepKey; it.ID == "" {
		it.ID, it.RetriedFor = rand.Text(), time.Minute // only the store's client repeats it
	}
	a := arrival{Arrival: sessions.Arrival{Session: id, Aside: true, Blobs: blobs}}
	if err := a.add(contact, it); err != nil {
		return 0, err
	}
	receipts, err := r.routeOf(contact.Channel).admit(ctx, []arrival{a})
	if err != nil {
		return 0, err
	}
	return receipts[0].InboxEnd, nil
}

package router

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// route is a Route at work. It is the channels.Gateway of its channel.
type route struct {
	Route
	router *Router

	mu      sync.Mutex
	problem string
}

// Accept implements channels.Gateway. A free session is claimed in the same write, so that its turn starts at once.
func (rt *route) Accept(ctx context.Context, messages ...channels.Message) error {
	arrivals, err := rt.arrivals(messages)
	if err != nil || len(arrivals) == 0 {
		return err
	}
	r := rt.router
	places := r.crew.reserve(len(arrivals))
	for i := range places {
		arrivals[i].Claim = true
	}
	asked := time.Now()
	receipts, err := r.store.Accept(ctx, arrivals)
	for i, receipt := range receipts {
		switch {
		case receipt.Work != nil:
			r.start(*receipt.Work, asked)
			places--
		case receipt.InboxEnd > 0:
			if w := r.crew.worker(arrivals[i].Session); w != nil {
				w.notify(receipt.InboxEnd)
			}
			if !arrivals[i].Claim {
				r.wake()
			}
		}
	}
	r.vacate(places)
	return err
}

// arrivals groups messages by session, in order.
func (rt *route) arrivals(messages []channels.Message) ([]sessions.Arrival, error) {
	var arrivals []sessions.Arrival
	index := make(map[sessions.ID]int, len(messages))
	for _, m := range messages {
		if m.Kind == channels.Text && strings.TrimSpace(m.Text) == "" {
			m.Kind, m.Text = channels.Unreadable, "empty message"
		}
		m.From.Channel, m.At = rt.Name, time.Now()
		body, err := json.Marshal(&m)
		if err != nil {
			return nil, err
		}
		id := sessions.IDOf(m.From.Address)
		i, known := index[id]
		if !known {
			i, index[id] = len(arrivals), len(arrivals)
			arrivals = append(arrivals, sessions.Arrival{Session: id})
		}
		arrivals[i].Contact = m.From
		arrivals[i].Items = append(arrivals[i].Items, sessions.Item{Mark: sessions.MarkOf(id, m.ID), KeepMark: m.RetriedFor, Body: body})
	}
	return arrivals, nil
}

// messagesIn decodes an inbox. An item that cannot be decoded must not block those behind it.
func messagesIn(inbox sessions.Inbox) []channels.Message {
	messages := make([]channels.Message, len(inbox.Items))
	for i, item := range inbox.Items {
		if json.Unmarshal(item, &messages[i]) != nil {
			messages[i] = channels.Message{Kind: channels.Unreadable, Text: "damaged message"}
		}
	}
	return messages
}

// Transcript implements channels.Gateway.
func (rt *route) Transcript(ctx context.Context, of conversation.Address, from int64, limit int) ([]conversation.Line, []channels.Message, error) {
	of.Channel = rt.Name
	session, err := rt.router.store.Get(ctx, sessions.IDOf(of))
	if errors.Is(err, sessions.ErrNotFound) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	end := session.State.Lines
	lines, err := rt.router.store.Lines(ctx, session.ID, sessions.Span{From: max(from, end-int64(limit), 0), To: end})
	return lines, messagesIn(session.Inbox), err
}

// Report implements channels.Gateway.
func (rt *route) Report(problem error) {
	now := ""
	if problem != nil {
		now = problem.Error()
	}
	rt.mu.Lock()
	before := rt.problem
	rt.problem = now
	rt.mu.Unlock()

	switch now {
	case before:
	case "":
		rt.router.log.Info("channel is up again", "channel", rt.Name)
	default:
		rt.router.log.Error("channel is down", "channel", rt.Name, "problem", now)
	}
}

// ChannelHealth is how a channel is doing.
type ChannelHealth struct {
	Name    string
	Problem string // empty while it works
}

// Channels lists the channels by name.
func (r *Router) Channels() []ChannelHealth {
	all := make([]ChannelHealth, len(r.names))
	for i, name := range r.names {
		rt := r.routes[name]
		rt.mu.Lock()
		all[i] = ChannelHealth{Name: name, Problem: rt.problem}
		rt.mu.Unlock()
	}
	return all
}

func (rt *route) Confirm(context.Context, ...channels.Receipt) error { return nil }

func (rt *route) File(context.Context, conversation.Address, string) ([]byte, error) { return nil, nil }

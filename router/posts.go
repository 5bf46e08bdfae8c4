package router

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// Webhook is one of the business's own programs.
type Webhook interface {
	// Post makes one attempt to deliver an Event's JSON. Its errors are like those of a channel's Send.
	Post(ctx context.Context, id string, body []byte) error
}

// A post's destination is a kind, a name, and for the last two a chat, with spaces between.
const (
	toWebhook  = "webhook"
	toStaff    = "staff"    // an alert in a chat
	toCustomer = "customer" // a run's answer, as a message of another session
)

// nextPost is the index of the post that is due first, among those that wait behind no other.
func nextPost(posts []sessions.Post) (next int) {
	for i, post := range posts {
		if post.Retry.At.Before(posts[next].Retry.At) && slices.IndexFunc(posts, func(p sessions.Post) bool { return p.To == post.To }) == i {
			next = i
		}
	}
	return next
}

// attempt is a post on its way. It goes on beside the worker's chores, so that no reply waits for it or cuts it off.
type attempt struct {
	sessions.Post
	err  error
	done chan struct{}
}

const postLost = "a webhook, an alert or a scheduled message was not delivered: "

// post begins an attempt at the next post unless one is under way, and saves the outcome once there is one.
func (w *worker) post() error {
	if w.attempt == nil && w.leaseLeft() >= tick {
		a := &attempt{Post: w.state.Posts[nextPost(w.state.Posts)], done: make(chan struct{})}
		w.attempt = a
		go func() {
			defer close(a.done)
			a.err = w.send(w.ctx, a.Post)
		}()
	}
	a, state := w.attempt, w.state
	if a == nil || !w.await(posting, a.done) {
		return w.update(state)
	}
	w.attempt, state.Posts, state.Crashes = nil, slices.Clone(state.Posts), 0
	switch i := slices.IndexFunc(state.Posts, func(p sessions.Post) bool { return p.To == a.To && bytes.Equal(p.Body, a.Body) }); {
	case i < 0: // it was dropped meanwhile
	case a.err != nil && retry(&state.Posts[i].Retry, a.err):
		w.report(slog.LevelWarn, "a post failed", slog.Any("error", a.err))
	case a.err != nil:
		w.report(slog.LevelError, "a post was given up", slog.Any("error", a.err))
		state.Problem = cmp.Or(state.Problem, postLost+a.err.Error())
		fallthrough
	default:
		state.Posts = slices.Delete(state.Posts, i, i+1)
	}
	return w.update(state)
}

func (r *Router) send(ctx context.Context, post sessions.Post) error {
	kind, rest, _ := strings.Cut(post.To, " ")
	name, chat, _ := strings.Cut(rest, " ")
	var e Event
	err := json.Unmarshal(post.Body, &e)
	switch webhook := r.options.Webhooks[name]; {
	case err != nil:
	case kind == toStaff:
		err = r.routeOf(name).alert(ctx, chat, e)
	case kind == toCustomer:
		_, err = r.WriteFirst(ctx, name, chat, Outbound{Text: e.Text, Key: e.ID})
	case webhook != nil:
		err = webhook.Post(ctx, e.ID, post.Body)
	default:
		err = NotFound("webhook as " + name)
	}
	if errors.As(err, new(Invalid)) || errors.As(err, new(Conflict)) || errors.Is(err, sessions.ErrNotFound) {
		return &channels.SendError{Failure: channels.Permanent, Err: err}
	}
	return err
}

var markdownMarks = regexp.MustCompile("[\\\\`*_\\[\\]<>#|~&]")

// alert writes an event to a chat of staff. It belongs to no session there.
func (rt *route) alert(ctx context.Context, chat string, e Event) error {
	to, err := rt.resolve(ctx, chat)
	if err != nil {
		return err
	}
	text := e.Text
	if e.Session != "" {
		text = cmp.Or(e.Customer, e.ChatID) + " (" + e.Channel + "): " + text
	}
	// A customer's words must not become a link that staff trust.
	payloads := rt.Channel.Format(markdownMarks.ReplaceAllString(shorten(text, 1000), `\$0`) + "\n\n" + e.Link)
	if len(payloads) == 0 {
		return nil
	}
	return rt.Channel.Send(ctx, channels.Recipient{Contact: to}, channels.Outgoing{Part: conversation.Part{Key: e.ID, Payload: payloads[0]}})
}

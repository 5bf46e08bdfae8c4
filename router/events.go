package router

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"time"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/sessions"
)

// EventType says what an event is.
type EventType string

// The events of a team's webhook, and then the alerts for staff.
const (
	TurnEnded EventType = "turn"
	HandedOff EventType = "handoff"

	PersonWanted     EventType = "person_wanted"
	ApprovalPending  EventType = "approval_pending"
	ReplyUndelivered EventType = "reply_undelivered"
	ChannelDown      EventType = "channel_down"
	ModelFailing     EventType = "model_failing"
	SpendLimit       EventType = "spend_limit"
)

// Event is what a webhook is posted.
type Event struct {
	ID       string      `json:"id"` // the same on every attempt
	Type     EventType   `json:"type"`
	At       time.Time   `json:"at"`
	Team     string      `json:"team"`
	Channel  string      `json:"channel,omitempty"`
	Session  sessions.ID `json:"session,omitempty"`
	ChatID   string      `json:"chat_id,omitempty"`
	Customer string      `json:"customer,omitempty"` // their name
	Link     string      `json:"link,omitempty"`

	Agent   string              `json:"agent,omitempty"`   // who answered, took over or asks
	From    string              `json:"from,omitempty"`    // who handed off
	Message string              `json:"message,omitempty"` // what the customer wrote
	Text    string              `json:"text,omitempty"`    // the reply, a handoff's reason, or an alert's summary
	Status  conversation.Status `json:"status,omitempty"`
	Usage   conversation.Usage  `json:"usage,omitzero"`
}

// staffOf lists where a team's alerts go.
func staffOf(team *agents.Team) (destinations []string) {
	e := team.Service.Escalation
	if e != nil && e.Webhook != "" {
		destinations = append(destinations, toWebhook+" "+e.Webhook)
	}
	if e != nil && e.Channel != "" {
		destinations = append(destinations, toStaff+" "+e.Channel+" "+e.Chat)
	}
	return destinations
}

func (e Event) stamped(team *agents.Team) Event {
	e.ID, e.At, e.Team = strings.ToLower(rand.Text()), time.Now().UTC(), team.ID
	return e
}

// alert tells staff of something in this session, once the turn is committed.
func (t *turn) alert(e Event) {
	for _, to := range staffOf(t.w.team) {
		t.queue(to, e)
	}
}

// maxPosts is how many posts a session keeps for a destination that is down.
const maxPosts = 200

func (t *turn) queue(to string, e Event) {
	w := t.w
	e.Channel, e.Session, e.ChatID, e.Customer = w.route.Name, w.lease.Session, w.contact.Chat, w.contact.Name
	if w.options.Link != nil {
		e.Link = w.options.Link(e.Session)
	}
	body, _ := json.Marshal(e.stamped(w.team)) // texts, numbers and a time
	posts := append(slices.Clone(t.State.Posts), sessions.Post{To: to, Body: body})
	if same := slices.DeleteFunc(slices.Clone(posts), func(p sessions.Post) bool { return p.To != to }); len(same) > maxPosts {
		w.report(slog.LevelError, "a post was dropped, because too many wait")
		oldest := slices.IndexFunc(posts, func(p sessions.Post) bool { return p.To == to })
		posts, t.State.Problem = slices.Delete(posts, oldest, oldest+1), cmp.Or(t.State.Problem, postLost+"too many were waiting")
	}
	t.State.Posts = posts
}

// publish queues the news of a run.
func (a *answering) publish(asked *request) {
	reply := a.Lines[len(a.Lines)-1]
	if !isReply(reply) {
		reply.Text = ""
	}
	if asked != nil && asked.Deliver != nil && a.record.Status == conversation.Completed {
		a.queue(toCustomer+" "+asked.Deliver.Channel+" "+asked.Deliver.To, Event{Text: reply.Text})
	}
	if name := a.w.team.Service.Webhook; name != "" {
		for _, step := range handoffs(a.record) {
			a.queue(toWebhook+" "+name, Event{Type: HandedOff, From: step.Agent, Agent: step.Subject, Text: step.Detail})
		}
		a.queue(toWebhook+" "+name, Event{
			Type: TurnEnded, Agent: a.record.Agent, Message: a.said(), Text: reply.Text, Status: a.record.Status, Usage: a.record.Usage,
		})
	}
}

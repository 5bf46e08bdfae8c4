package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

// Outbound is something that the business writes to a customer.
type Outbound struct {
	Text       string             // Markdown; beside a template, what the transcript shows for it
	Template   *channels.Template // optional
	Files      []agents.Attachment
	Agent      string            // optional; who handles the reply
	Attributes map[string]string // optional; as for SetAttributes
	Author     string            // optional; the member of staff who wrote it. If set, it keeps a takeover going.
	Key        string            // optional; a second message with this key, in this session and within a week, is dropped
}

// outbound is what an inbox keeps of an Outbound beside its text and files.
type outbound struct {
	Payload    []byte            `json:"payload,omitempty"` // a template, as the channel formatted it
	Agent      string            `json:"agent,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
	Author     string            `json:"author,omitempty"`
}

// templateMark starts the line of a template that was given no text.
const templateMark = "[template "

// Written is what became of an Outbound.
type Written struct {
	Session   sessions.ID
	Duplicate bool
}

// Write sends a message in a session. Once it has returned, the message is as safe as a customer's.
func (r *Router) Write(ctx context.Context, id sessions.ID, message Outbound) (Written, error) {
	session, err := r.store.Get(ctx, id)
	if err != nil {
		return Written{}, err
	}
	return r.write(ctx, id, session.Contact, message)
}

// WriteFirst is Write to a phone number or a chat ID, whose session it creates if need be.
func (r *Router) WriteFirst(ctx context.Context, channel, to string, message Outbound) (Written, error) {
	rt := r.routeOf(channel)
	contact, err := rt.resolve(ctx, to)
	if err != nil {
		return Written{}, err
	}
	// An allow list may name them in a way that we do not know yet, such as a username.
	if listed(rt.door.block, contact) {
		return Written{}, Invalid{"to", "they are on the channel's block list"}
	}
	id, err := r.aliases.resolve(ctx, contact)
	if err != nil {
		return Written{}, err
	}
	return r.write(ctx, id, contact, message)
}

func (rt *route) resolve(ctx context.Context, to string) (conversation.Contact, error) {
	addresser, ok := rt.Channel.(channels.Addresser)
	switch {
	case rt.Channel == nil:
		return conversation.Contact{}, NotFound("channel")
	case !ok:
		return conversation.Contact{}, Conflict("on this channel only the customer can write first")
	}
	contact, err := addresser.Resolve(ctx, to)
	contact.Channel = rt.Name
	return contact, blame("to", err)
}

// blame turns an adapter's complaint about its input into an Invalid.
func blame(field string, err error) error {
	if errors.Is(err, channels.ErrBadRequest) {
		return Invalid{field, strings.TrimPrefix(err.Error(), channels.ErrBadRequest.Error()+": ")}
	}
	return err
}

func (r *Router) write(ctx context.Context, id sessions.ID, to conversation.Contact, message Outbound) (Written, error) {
	it, blobs, err := r.routeOf(to.Channel).outboundItem(to, message)
	if err != nil {
		return Written{}, err
	}
	end, err := r.enqueue(ctx, id, to, it, blobs)
	return Written{Session: id, Duplicate: end == 0}, err
}

func (rt *route) outboundItem(to conversation.Contact, m Outbound) (it item, blobs []sessions.Blob, err error) {
	if err := cmp.Or(checkText("text", m.Text), checkAttributes(m.Attributes)); err != nil {
		return it, nil, err
	}
	if it.Text = strings.TrimSpace(m.Text); m.Key != "" {
		it.ID = "outbound:" + m.Key
	}
	it.Outbound = &outbound{Agent: m.Agent, Attributes: m.Attributes, Author: m.Author}
	for _, file := range m.Files {
		if len(file.Data) == 0 || len(file.Data) > conversation.MaxFileSize {
			return it, nil, Invalid{"files", fmt.Sprintf("%q is empty, or larger than %d MB", file.Name, conversation.MaxFileSize>>20)}
		}
		it.Files = append(it.Files, keep(&blobs, fileOf(channels.Attachment{Medium: channels.Document, Name: file.Name, MIME: file.MIME}, file.Data)))
	}
	templater, takesTemplates := rt.Channel.(channels.Templater)
	switch {
	case rt.Channel == nil:
		return it, nil, Conflict("its channel is not configured on this gateway")
	case m.Template == nil && it.Text == "" && len(it.Files) == 0:
		return it, nil, Invalid{"text", "there is nothing to send"}
	case m.Template != nil && !takesTemplates:
		return it, nil, Invalid{"template", "this channel has no templates: send a text"}
	case m.Template != nil:
		it.Text = cmp.Or(it.Text, strings.TrimSpace(templateMark+m.Template.Name+"] "+strings.Join(m.Template.Parameters, ", ")))
		if it.Outbound.Payload, err = templater.FormatTemplate(*m.Template); err != nil {
			return it, nil, blame("template", err)
		}
	}
	if m.Agent != "" {
		err = checkMember(rt.team(to.Address), m.Agent)
	}
	return it, blobs, err
}

// checkMember makes sure that an agent can be given a session.
func checkMember(team *agents.Team, id string) error {
	var known []string
	for _, member := range team.Members {
		if member.Briefed {
			continue
		} else if member.ID == id {
			return nil
		}
		known = append(known, member.ID)
	}
	return Invalid{"agent", fmt.Sprintf("%q is not one of the team's members who take conversations: %s", id, strings.Join(known, ", "))}
}

// speak commits the outbound message at the front of the inbox.
func (t *turn) speak() error {
	it := &t.w.inbox[0]
	t.Consume = 1
	line := it.line()
	line.Speaker = it.Outbound.Author
	t.send(t.add(line), it.Outbound.Payload)
	t.State.Handling = cmp.Or(it.Outbound.Agent, t.State.Handling)
	if it.Outbound.Author != "" {
		t.staffWrote()
	}
	if len(it.Outbound.Attributes) > 0 {
		if err := t.setAttributes(it.Outbound.Attributes); err != nil {
			t.State.Problem = err.Error()
		}
	}
	return nil
}

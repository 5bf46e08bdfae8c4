package whatsappcloud

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"switchboard/channels"
	"switchboard/channels/markup"
)

// window is how long after a customer's message anything but a template may be sent.
// It ends a minute early, since a message that misses it is accepted first and fails later.
const window = 24*time.Hour - time.Minute

// unfinished follows a part's key on a message that carries only some of it. That such a message
// arrived does not show that the part did. No key has a slash.
const unfinished = "/unfinished"

// Send delivers one part, tagged with its key so that its statuses lead back to it.
func (n *Number) Send(ctx context.Context, to channels.Recipient, part channels.Outgoing) error {
	if err := n.owns(to); err != nil {
		return err
	}
	err := n.send(ctx, to, part)
	if err == nil || refusalOf(err).blocks {
		n.report(err)
	}
	return err
}

func (n *Number) send(ctx context.Context, to channels.Recipient, part channels.Outgoing) error {
	open := time.Since(to.LastHeard) < window
	if part.File != nil {
		if !open {
			return permanent(errors.New("WhatsApp takes a file only within 24 hours of the customer's last message: send it once they write"))
		}
		file, err := n.upload(ctx, part)
		if err != nil {
			return err
		}
		return n.post(ctx, to, part.Key, file)
	}

	var p payload
	if err := json.Unmarshal(part.Payload, &p); err != nil {
		return permanent(fmt.Errorf("reading a stored WhatsApp message: %w", err))
	}
	if p.Template != nil {
		return n.post(ctx, to, part.Key, templateContent(*p.Template))
	}
	if open {
		err := n.post(ctx, to, part.Key, content{Type: "text", Text: &text{Body: p.Text}})
		if err == nil || refusalOf(err).code != codeWindowClosed {
			return err
		}
	}
	return n.sendInTemplates(ctx, to, part.Key, p.Text)
}

// sendInTemplates sends words outside the window, in as many of the channel's template as they need.
func (n *Number) sendInTemplates(ctx context.Context, to channels.Recipient, key, words string) error {
	if n.template.Name == "" {
		return permanent(fmt.Errorf("WhatsApp takes only a template unless the customer has written in the last 24 hours, "+
			"and channel %q has none: set its template, or wait until they write", n.name))
	}
	pieces := markup.Text{Plain: oneLine(words)}.Split(maxCarried, 0)
	for i, piece := range pieces {
		t, tag := n.template, key
		t.Parameters = []string{piece.Plain}
		if i < len(pieces)-1 {
			tag += unfinished
		}
		if err := n.post(ctx, to, tag, templateContent(t)); err != nil {
			if i > 0 && failureOf(err) != channels.Permanent { // another attempt would repeat the pieces that arrived
				return unknown(err)
			}
			return err
		}
	}
	return nil
}

// outgoing is a message to one of To, a phone number, and Recipient, a user ID.
type outgoing struct {
	Product   string `json:"messaging_product"`
	To        string `json:"to,omitempty"`
	Recipient string `json:"recipient,omitempty"`
	Tag       string `json:"biz_opaque_callback_data,omitempty"`
	content
}

func (n *Number) post(ctx context.Context, to channels.Recipient, tag string, c content) error {
	message := outgoing{Product: "whatsapp", Recipient: to.Chat, Tag: tag, content: c}
	if strings.HasPrefix(to.Chat, "+") {
		message.To, message.Recipient = to.Chat, ""
	}
	var accepted struct {
		Messages []struct{} `json:"messages"`
	}
	err := n.graph.post(ctx, n.id+"/messages", message, &accepted)
	switch {
	case err == nil && len(accepted.Messages) == 0:
		return unknown(errors.New("the Graph API's response names no message"))
	case err != nil && refusalOf(err).code == codeNeedsPhone && message.To == "" && to.Phone != "":
		to.Chat = to.Phone
		return n.post(ctx, to, tag, c)
	}
	return err
}

// Typing marks the customer's messages as read, and shows "typing" for 25 seconds or until the reply.
func (n *Number) Typing(ctx context.Context, to channels.Recipient) error {
	if err := n.owns(to); err != nil || to.LastRef == "" {
		return err
	}
	type indicator struct {
		Type string `json:"type"`
	}
	return n.graph.post(ctx, n.id+"/messages", struct {
		Product   string    `json:"messaging_product"`
		Status    string    `json:"status"`
		Message   string    `json:"message_id"`
		Indicator indicator `json:"typing_indicator"`
	}{"whatsapp", "read", to.LastRef, indicator{"text"}}, &struct{}{})
}

// owns guards against a channel that now has another number, which the customer has never heard of.
func (n *Number) owns(to channels.Recipient) error {
	if to.Account == n.id {
		return nil
	}
	return permanent(fmt.Errorf("the customer wrote to WhatsApp number %s, but channel %q now has phone_number_id %s", to.Account, n.name, n.id))
}

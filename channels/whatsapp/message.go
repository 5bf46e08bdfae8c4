package whatsapp

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"switchboard/channels"
	"switchboard/conversation"
)

const (
	albumLinger = 2 * time.Second
	// staffPresence is how long after the owner wrote they may still be in the chat.
	staffPresence = 2 * time.Hour
)

// accept stores a message, unless it is none that the gateway answers or shows.
func (c *connection) accept(ctx context.Context, event *events.Message) error {
	info := &event.Info
	if !c.hears(info) {
		return nil
	}
	said, err := c.read(ctx, event)
	if err != nil {
		c.number.log.Warn("could not read a message", "error", failure("decrypting an edit", err))
		return c.acceptUndecryptable(ctx, &events.UndecryptableMessage{Info: *info})
	}
	if said.empty() || !c.concernsUs(info, said.context) {
		return nil
	}
	if info.IsFromMe {
		if ours, err := c.db.sentPart(ctx, info.ID); err != nil || ours != "" {
			return err
		}
	}

	m, err := c.envelope(ctx, info)
	if err != nil {
		return err
	}
	m.Edited, m.Quote = said.edited, contentOf(said.context.GetQuotedMessage()).String()
	if said.inAlbum {
		m.Linger = albumLinger
	}
	if info.IsFromMe {
		m.Kind, m.Text = channels.Staff, said.String()
		return c.gateway.Accept(ctx, m)
	}
	if m.From.Group {
		said.text = c.withoutOurMention(said.text)
	}
	return c.gateway.Accept(ctx, said.messages(m)...)
}

// acceptUndecryptable stores the fact that a message came, without its content.
func (c *connection) acceptUndecryptable(ctx context.Context, event *events.UndecryptableMessage) error {
	info := &event.Info
	hidden := event.DecryptFailMode == events.DecryptFailHide // a reaction, a vote or the like
	if hidden || info.IsFromMe || !c.hears(info) || !c.concernsUs(info, nil) {
		return nil
	}
	m, err := c.envelope(ctx, info)
	if err != nil {
		return err
	}
	if event.UnavailableType == events.UnavailableTypeViewOnce {
		m.Kind, m.Text = channels.Unreadable, viewOnce
		return c.gateway.Accept(ctx, m)
	}
	m.ID += "/undecryptable" // the content may yet come under the ID itself
	m.Text, m.Ref = "[undecryptable message]", ""
	m.Hold = "it could not be decrypted; unless it arrives again below, read it on the phone"
	return c.gateway.Accept(ctx, m)
}

// hears says whether a message is in a chat that the channel serves.
func (c *connection) hears(info *types.MessageInfo) bool {
	if info.Chat.Server == types.GroupServer {
		return c.number.hearsGroups() && !info.Sender.IsBot()
	}
	customer, _ := customerOf(info)
	return isPerson(customer) && !c.is(customer) && !info.Sender.IsBot()
}

// customerOf is the other party of a private chat, in both forms where the message has them.
func customerOf(info *types.MessageInfo) (jid, other types.JID) {
	switch {
	case info.IsFromMe:
		return info.Chat, info.RecipientAlt
	case info.Chat.IsBroadcastList(): // the sender's own list, of which each member sees a private message
		return info.Sender, info.SenderAlt
	}
	return info.Chat, info.SenderAlt
}

// concernsUs is false for what a group says among itself.
func (c *connection) concernsUs(info *types.MessageInfo, about *waE2E.ContextInfo) bool {
	if info.Chat.Server != types.GroupServer || c.number.options.Groups == groupsAll {
		return true
	}
	us := func(written string) bool {
		jid, err := types.ParseJID(written)
		return err == nil && c.is(jid)
	}
	return !info.IsFromMe && (us(about.GetParticipant()) || slices.ContainsFunc(about.GetMentionedJID(), us))
}

var mention = regexp.MustCompile(`@(\d+) ?`)

// withoutOurMention drops what would be a meaningless number to an agent, and would hide a command. A bare mention stays.
func (c *connection) withoutOurMention(text string) string {
	rest := strings.TrimSpace(mention.ReplaceAllStringFunc(text, func(found string) string {
		if user := strings.Trim(found, "@ "); user == c.phone.User || user == c.lid.User {
			return ""
		}
		return found
	}))
	if rest == "" {
		return text
	}
	return rest
}

// envelope is a message without its content.
func (c *connection) envelope(ctx context.Context, info *types.MessageInfo) (m channels.Message, err error) {
	m = channels.Message{ID: info.ID, RetriedFor: remembered, SentAt: info.Timestamp, Hold: c.holdFor(info)}
	writer := &m.From
	if info.Chat.Server == types.GroupServer {
		m.From = conversation.Contact{Address: c.address(info.Chat), Name: c.groupName(ctx, info.Chat), Group: true}
		m.Author, err = c.person(ctx, info.Sender, info.SenderAlt)
		m.ID, writer = m.Author.Chat+"/"+info.ID, &m.Author // each member chooses their own IDs
	} else {
		jid, other := customerOf(info)
		m.From, err = c.person(ctx, jid, other)
	}
	if !info.IsFromMe {
		m.Ref = refOf(info)
		if info.PushName != "-" { // WhatsApp's word for none
			writer.Name = info.PushName
		}
	}
	return m, err
}

// holdFor says why a message is too old to act on, if it is.
func (c *connection) holdFor(info *types.MessageInfo) string {
	limit := c.number.options.MaxAge
	switch age := time.Since(info.Timestamp).Truncate(time.Second); {
	case info.IsFromMe && age > min(limit, staffPresence):
		return fmt.Sprintf("it was %s old when it arrived, so the bot was not paused", age)
	case age > limit:
		return fmt.Sprintf("it was %s old when it arrived, and max_age is %s", age, limit)
	}
	return ""
}

// groupName asks WhatsApp once for each group, and briefly, since other messages wait meanwhile.
func (c *connection) groupName(ctx context.Context, group types.JID) string {
	name, asked := c.groupNames.Get(group)
	if !asked {
		ctx, cancel := context.WithTimeout(ctx, courtesyTimeout)
		defer cancel()
		if info, err := c.socket.GetGroupInfo(ctx, group); err == nil {
			name = info.Name
		}
		c.groupNames.Add(group, name)
	}
	return name
}

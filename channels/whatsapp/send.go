package whatsapp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"

	"switchboard/channels"
	"switchboard/channels/markup"
)

// courtesyTimeout bounds a call that a message can do without.
const courtesyTimeout = 5 * time.Second

// Format turns Markdown into messages in WhatsApp's own formatting.
func (*Number) Format(markdown string) (parts [][]byte) {
	for _, text := range markup.WhatsApp(markdown) {
		parts = append(parts, []byte(text))
	}
	return parts
}

// Send delivers one part. Every attempt has the same message ID, by which a phone can tell a repeat.
func (n *Number) Send(ctx context.Context, to channels.Recipient, part channels.Outgoing) error {
	c, chat, err := n.reach(to)
	if err != nil {
		return err
	}
	c.markRead(ctx, to.LastRef)

	message := &waE2E.Message{Conversation: new(string(part.Payload))}
	if part.File != nil {
		if message, err = c.upload(ctx, part.File, part.Data); err != nil {
			return temporary(failure("uploading a file to WhatsApp", err))
		}
	}
	id := messageID(part.Key)
	if err := c.db.recordSent(ctx, id, part.Key); err != nil { // first, since its echo or receipt may beat the answer
		return temporary(failure("recording a message's ID", err))
	}
	if _, err := c.socket.SendMessage(ctx, chat, message, whatsmeow.SendRequestExtra{ID: id}); err != nil {
		return classifySend(err)
	}
	return nil
}

// messageID has the form of WhatsApp Web's own.
func messageID(partKey string) types.MessageID {
	hash := sha256.Sum256([]byte(partKey))
	return fmt.Sprintf("%s%X", whatsmeow.WebMessageIDPrefix, hash[:9])
}

// Typing marks the customer's latest message as read, and shows "typing" in the chat.
func (n *Number) Typing(ctx context.Context, to channels.Recipient) error {
	c, chat, err := n.reach(to)
	if err != nil {
		return err
	}
	c.markRead(ctx, to.LastRef)
	if !c.present.Load() { // it fails until the account's name has come from the phone
		c.present.Store(c.socket.SendPresence(ctx, types.PresenceAvailable) == nil)
	}
	if err := c.socket.SendChatPresence(ctx, chat, types.ChatPresenceComposing, types.ChatPresenceMediaText); err != nil {
		return failure("showing typing on WhatsApp", err)
	}
	return nil
}

// reach finds the way to a recipient. It guards against another number having been linked, which they have never heard from.
func (n *Number) reach(to channels.Recipient) (*connection, types.JID, error) {
	c, err := n.online()
	if err != nil {
		return nil, types.EmptyJID, err
	}
	if to.Account != chatID(c.phone) {
		return nil, types.EmptyJID, permanent(fmt.Errorf("channel %q is now linked to another number than the customer wrote to", n.options.Name))
	}
	chat, err := parseChat(to.Chat)
	if err != nil {
		return nil, types.EmptyJID, permanent(err)
	}
	return c, chat, nil
}

// refOf is what a read receipt needs: the addresses just as the message had them, and its ID.
func refOf(info *types.MessageInfo) string {
	return info.Chat.String() + " " + info.Sender.ToNonAD().String() + " " + info.ID
}

// markRead turns a message's ticks blue, once. A failure is not worth holding up a reply for.
func (c *connection) markRead(ctx context.Context, ref string) {
	fields := strings.SplitN(ref, " ", 3)
	if len(fields) != 3 || c.markedRead.Contains(ref) {
		return
	}
	chat, _ := types.ParseJID(fields[0]) // refOf wrote them
	sender, _ := types.ParseJID(fields[1])
	ctx, cancel := context.WithTimeout(ctx, courtesyTimeout)
	defer cancel()
	if err := c.socket.MarkRead(ctx, fields[2:], time.Now(), chat, sender); err != nil {
		c.number.log.Debug("could not mark a message as read", "error", err)
		return
	}
	c.markedRead.Add(ref, struct{}{})
}

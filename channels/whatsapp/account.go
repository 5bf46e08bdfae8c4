package whatsapp

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"

	"switchboard/channels"
	"switchboard/conversation"
)

// account is our own number, and what it knows of other people's addresses.
// WhatsApp knows a person by their phone number, by an opaque LID, or by both.
type account struct {
	channel    string
	phone, lid types.JID
	lids       store.LIDStore
}

func newAccount(channel string, device *store.Device) *account {
	return &account{channel: channel, phone: device.GetJID().ToNonAD(), lid: device.GetLID().ToNonAD(), lids: device.LIDs}
}

func (a *account) is(jid types.JID) bool {
	jid = jid.ToNonAD()
	return !jid.IsEmpty() && (jid == a.phone || jid == a.lid)
}

func (a *account) address(chat types.JID) conversation.Address {
	return conversation.Address{Channel: a.channel, Account: chatID(a.phone), Chat: chatID(chat)}
}

// person is the contact behind a JID, given its other form or an empty one. It goes by the LID, which lasts, where that is known.
func (a *account) person(ctx context.Context, jid, other types.JID) (_ conversation.Contact, err error) {
	phone, lid := jid, other
	if jid.Server != types.DefaultUserServer {
		phone, lid = other, jid
	}
	switch {
	case lid.IsEmpty():
		lid, err = a.lids.GetLIDForPN(ctx, phone)
	case phone.IsEmpty() && lid.Server == types.HiddenUserServer:
		phone, err = a.lids.GetPNForLID(ctx, lid)
	}
	if err != nil {
		return conversation.Contact{}, failure("looking up a person's addresses", err)
	}

	contact := conversation.Contact{Address: a.address(phone), Aliased: true}
	if phone.Server == types.DefaultUserServer {
		contact.Phone = chatID(phone)
	}
	if !lid.IsEmpty() {
		contact.Chat, contact.Alias = chatID(lid), contact.Phone
	}
	return contact, nil
}

// isPerson tells people from statuses, newsletters, groups, Meta's bots and WhatsApp's own notices.
func isPerson(jid types.JID) bool {
	return (jid.Server == types.DefaultUserServer || jid.Server == types.HiddenUserServer) && !jid.IsBot() && jid.User != types.PSAJID.User
}

// chatID is a JID as an Address.Chat: "+" and digits for a phone number, and otherwise the JID without its device.
func chatID(jid types.JID) string {
	if jid.Server == types.DefaultUserServer {
		return "+" + jid.User
	}
	return jid.ToNonAD().String()
}

var lidOrGroup = regexp.MustCompile(`^(\d{1,24}@lid|\d[\d-]{0,39}@g\.us)$`)

// parseChat reads a chatID, or a phone number as a person would write it.
func parseChat(chat string) (types.JID, error) {
	if lidOrGroup.MatchString(chat) {
		return types.ParseJID(chat)
	}
	if phone, ok := channels.Phone(strings.TrimSuffix(chat, "@"+types.DefaultUserServer)); ok {
		return types.NewJID(phone[1:], types.DefaultUserServer), nil
	}
	return types.EmptyJID, fmt.Errorf("%w: a WhatsApp chat is a phone number with its country code, or an ID that ends in @lid or @g.us", channels.ErrBadRequest)
}

// Resolve finds the contact for a phone number, a LID or a group. While connected, it asks WhatsApp about a number that is new to us.
func (n *Number) Resolve(ctx context.Context, to string) (conversation.Contact, error) {
	refuse := func(why string) (conversation.Contact, error) {
		return conversation.Contact{}, fmt.Errorf("%w: %s", channels.ErrBadRequest, why)
	}
	jid, err := parseChat(strings.TrimSpace(to))
	if err != nil {
		return conversation.Contact{}, err
	}
	var us *account
	online := n.state.Load().online
	if online != nil {
		us = online.account
	} else { // such as on a gateway that is not the owner
		var done func()
		if us, done, err = n.storedAccount(ctx); err != nil {
			return conversation.Contact{}, err
		}
		defer done()
	}
	switch {
	case us.is(jid):
		return refuse("that is the channel's own number")
	case jid.Server == types.GroupServer && !n.hearsGroups():
		return refuse("the channel's groups setting is off")
	case jid.Server == types.GroupServer:
		return conversation.Contact{Address: us.address(jid), Group: true}, nil
	}

	contact, err := us.person(ctx, jid, types.EmptyJID)
	if err != nil || contact.Chat != contact.Phone || online == nil {
		return contact, err
	}
	found, err := online.socket.IsOnWhatsApp(ctx, []string{contact.Phone})
	if err != nil {
		return conversation.Contact{}, failure("asking WhatsApp about the number", err)
	}
	if len(found) == 0 || !found[0].IsIn {
		return refuse("that number is not on WhatsApp")
	}
	// In some countries WhatsApp spells a number otherwise than people dial it.
	if found[0].JID.Server == types.DefaultUserServer {
		return us.person(ctx, found[0].JID, types.EmptyJID)
	}
	return us.person(ctx, found[0].JID, found[0].PhoneNumber)
}

func (n *Number) hearsGroups() bool {
	return n.options.Groups == groupsMention || n.options.Groups == groupsAll
}

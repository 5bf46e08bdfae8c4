package router

import (
	"strings"

	"switchboard/channels"
	"switchboard/conversation"
)

// door is a channel's allow and block lists.
type door struct{ allow, block map[string]bool }

func newDoor(allow, block []string) door { return door{spellings(allow), spellings(block)} }

// spellings is each entry as it was written and, if it reads as a phone number, as one.
func spellings(entries []string) map[string]bool {
	set := map[string]bool{}
	for _, entry := range entries {
		set[strings.ToLower(strings.TrimSpace(entry))] = true
		if phone, ok := channels.Phone(entry); ok && !strings.HasPrefix(entry, "-") { // that is a group's ID
			set[phone] = true
		}
	}
	return set
}

// refusal says why a chat, and the author of a message in it, are not answered, or is "".
func (d door) refusal(chat, author conversation.Contact) string {
	switch {
	case listed(d.block, chat) || listed(d.block, author):
		return "the sender is on the block list"
	case len(d.allow) > 0 && !listed(d.allow, chat) && !listed(d.allow, author):
		return "the sender is not on the allow list"
	}
	return ""
}

func listed(set map[string]bool, c conversation.Contact) bool {
	return len(set) > 0 && (c.Chat != "" && set[strings.ToLower(c.Chat)] || c.Phone != "" && set[c.Phone] ||
		c.Username != "" && set["@"+strings.ToLower(strings.TrimPrefix(c.Username, "@"))])
}

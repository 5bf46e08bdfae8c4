package telegram

import (
	"hash/fnv"
	"strconv"

	"switchboard/channels"
	"switchboard/conversation"
)

// inChat names something whose ID is unique only within a conversation.
type inChat struct {
	conversation.Address
	id string
}

// edit is the latest edit of a message: what it shows, and the ID that it was given.
type edit struct{ shows, id string }

// identify names a message by what it shows. Telegram reports an edit for changes that nobody sees, such as a link's preview.
// Such an edit gets the ID of the original, so any gateway drops it as a duplicate.
func (b *Bot) identify(m *message, shown *channels.Message, file string) string {
	switch {
	case m.press != "":
		return "press/" + m.press
	case m.ID == 0: // a message may have no ID yet
		return "update/" + string(m.update) + "/" + string(shown.Kind)
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(string(shown.Kind) + file + shown.Text)) // it never fails
	// Message IDs start afresh when a group becomes a supergroup, so the date is needed too.
	original := strconv.FormatInt(m.ID, 10) + "/" + strconv.FormatInt(m.Date, 10)
	shows := original + "/" + strconv.FormatUint(hash.Sum64(), 36)
	if !m.edited || shown.Kind == channels.Unreadable {
		return shows
	}

	// An edit that differs from the one before is news, even if it goes back to earlier words.
	key, now := inChat{shown.From.Address, original}, edit{shows: shows, id: shows}
	if before, known := b.edits.Get(key); known && before.shows == shows {
		return before.id
	} else if known {
		now.id += "/" + string(m.update)
	}
	b.edits.Add(key, now)
	return now.id
}

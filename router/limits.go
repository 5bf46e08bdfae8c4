package router

import (
	"fmt"
	"unicode/utf8"

	"switchboard/channels"
	"switchboard/conversation"
)

const (
	// MaxText is the most characters that a message may have. No platform carries as many.
	MaxText = 100_000
	// MaxWaiting is the most messages that may wait in a session. Older ones go to the transcript unanswered.
	MaxWaiting = 500
	// maxAttributes is how many attributes a session may have.
	maxAttributes = 50
	maxAttribute  = 2000 // characters of a name and its value
)

var (
	tooLong = fmt.Sprintf("it is longer than %d characters", MaxText)
	tooMany = fmt.Sprintf("more than %d messages were waiting", MaxWaiting)
)

func checkText(field, text string) error {
	if len(text) > MaxText && utf8.RuneCountInString(text) > MaxText {
		return Invalid{field, tooLong}
	}
	return nil
}

func checkAttributes(attributes map[string]string) error {
	for name, value := range attributes {
		if utf8.RuneCountInString(name+value) > maxAttribute {
			return Invalid{"attributes", fmt.Sprintf("%q and its value are longer than %d characters", shorten(name, 50), maxAttribute)}
		}
	}
	if len(attributes) > maxAttributes {
		return Invalid{"attributes", fmt.Sprintf("a session has at most %d", maxAttributes)}
	}
	return nil
}

// bounded is a channel's message within the limits. It cannot be refused, since its platform would only send it again.
func bounded(m channels.Message) item {
	it := item{Message: m, Cut: checkText("", m.Text) != nil}
	if it.Quote = shorten(m.Quote, MaxText/10); it.Cut {
		it.Text = shorten(m.Text, MaxText)
	}
	if a := m.Attachment; a != nil && len(a.Data) > conversation.MaxFileSize {
		it.Attachment = &channels.Attachment{Medium: a.Medium, Name: a.Name, Size: int64(len(a.Data))}
	}
	return it
}

// flooded reports whether too many messages wait, once some more are consumed.
func (w *worker) flooded(consumed int) bool { return w.backlog()-consumed > MaxWaiting }

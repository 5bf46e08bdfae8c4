package whatsappcloud

import (
	"cmp"
	"strings"
	"time"

	"switchboard/channels"
)

// albumGap is how long to wait for more photos, since those that are sent together arrive one by one.
const albumGap = 2 * time.Second

// body is what a message holds. Type names the member that is set, but can be missing.
type body struct {
	Type        string    `json:"type"`
	Text        text      `json:"text"`
	Image       *media    `json:"image"`
	Audio       *media    `json:"audio"`
	Document    *media    `json:"document"`
	Video       *media    `json:"video"`
	Location    *location `json:"location"`
	Contacts    []card    `json:"contacts"`
	Interactive struct {
		Button choice `json:"button_reply"`
		Row    choice `json:"list_reply"`
	} `json:"interactive"`
	Button struct { // of a template
		Text string `json:"text"`
	} `json:"button"`
	Edit *struct {
		Message body `json:"message"`
	} `json:"edit"`

	// These await no answer. A System message tells of a new phone number, which starts a session of its own:
	// replies in the old session would go to whoever has the old number next.
	Reaction *struct{} `json:"reaction"`
	Revoke   *struct{} `json:"revoke"`
	System   *struct{} `json:"system"`
}

type media struct {
	ID       string `json:"id"`
	MIME     string `json:"mime_type"`
	Filename string `json:"filename"`
	Caption  string `json:"caption"`
}

type location struct {
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
	Name      string  `json:"name"`
	Address   string  `json:"address"`
}

type card struct {
	Name struct {
		Formatted string `json:"formatted_name"`
	} `json:"name"`
	Phones []struct {
		Phone string `json:"phone"`
	} `json:"phones"`
}

type choice struct {
	Title       string `json:"title"`
	Description string `json:"description"`
}

// fromCustomer is nothing, one message, or something unreadable and then its caption.
// What it has never heard of counts as unreadable: a needless answer is better than silence.
func (b *body) fromCustomer(ref string) []channels.Message {
	said := channels.Message{Text: b.words(), Attachment: b.attachment(), Edited: b.Edit != nil, Ref: ref}
	switch {
	case b.silent():
		return nil
	case b.Text.Body != "":
		said.Kind = channels.KindOf(said.Text)
	case b.Image != nil && said.Attachment != nil:
		said.Linger = albumGap
	case said.Attachment == nil && (said.Text == "" || b.file() != nil):
		unreadable := channels.Message{Kind: channels.Unreadable, Text: b.name(), Ref: ref}
		if said.Text == "" {
			return []channels.Message{unreadable}
		}
		return []channels.Message{unreadable, said}
	}
	return []channels.Message{said}
}

// fromStaff only names a file: the customer has it already, and the agents need only know that it was sent.
func (b *body) fromStaff() []channels.Message {
	if b.silent() {
		return nil
	}
	words := b.words()
	if words == "" || b.file() != nil {
		words = strings.TrimSpace("[" + b.name() + "] " + words)
	}
	return []channels.Message{{Kind: channels.Staff, Text: words, Edited: b.Edit != nil}}
}

func (b *body) silent() bool {
	return b.Reaction != nil || b.Revoke != nil || b.System != nil || b.Type == "request_welcome" || b.Edit != nil && b.words() == ""
}

func (b *body) name() string {
	if b.Type == "" || b.Type == "unsupported" {
		return "unknown content"
	}
	return b.Type
}

func (b *body) file() *media { return cmp.Or(b.Image, b.Audio, b.Document, b.Video) }

// words are all that can be read without fetching anything.
func (b *body) words() string {
	switch {
	case b.Edit != nil: // a file cannot be replaced, only its caption
		return b.Edit.Message.words()
	case b.file() != nil:
		return b.file().Caption
	case b.Location != nil:
		return channels.Location(b.Location.Latitude, b.Location.Longitude, b.Location.Name, b.Location.Address)
	case len(b.Contacts) > 0:
		var cards []string
		for _, c := range b.Contacts {
			var phones []string
			for _, p := range c.Phones {
				phones = append(phones, p.Phone)
			}
			cards = append(cards, channels.ContactCard(c.Name.Formatted, phones...))
		}
		return strings.Join(cards, "\n")
	case b.Interactive.Row.Description != "":
		return b.Interactive.Row.Title + " (" + b.Interactive.Row.Description + ")"
	}
	return cmp.Or(b.Text.Body, b.Interactive.Button.Title, b.Interactive.Row.Title, b.Button.Text)
}

func (b *body) attachment() *channels.Attachment {
	file, medium := b.file(), channels.Document
	switch {
	case file == nil || file.ID == "" || file == b.Video:
		return nil
	case file == b.Image:
		medium = channels.Photo
	case file == b.Audio:
		medium = channels.Voice
	}
	return &channels.Attachment{Medium: medium, Name: file.Filename, MIME: file.MIME, Ref: []byte(file.ID)}
}

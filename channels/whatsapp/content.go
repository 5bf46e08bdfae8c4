package whatsapp

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/emersion/go-vcard"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types/events"
	"google.golang.org/protobuf/reflect/protoreflect"

	"switchboard/channels"
)

// What unreadable messages are called.
const (
	viewOnce    = "view-once message"
	unsupported = "unsupported message"
)

// content is what a message says. At most one of attachment and unreadable is set.
type content struct {
	text       string
	attachment *channels.Attachment
	unreadable string // what it was

	context *waE2E.ContextInfo // what it quotes and whom it mentions; may be nil
	edited  bool
	inAlbum bool
}

func (c content) empty() bool {
	return strings.TrimSpace(c.text) == "" && c.attachment == nil && c.unreadable == ""
}

// String is the content in words alone.
func (c content) String() string {
	what := c.unreadable
	if c.attachment != nil {
		what = string(c.attachment.Medium)
	}
	if what == "" {
		return c.text
	}
	return strings.TrimSpace("[" + what + "] " + c.text)
}

// messages puts a customer's content in its envelope. The caption of something unreadable is a message of its own.
func (c content) messages(m channels.Message) []channels.Message {
	m.Text, m.Attachment = c.text, c.attachment
	if c.unreadable == "" {
		if c.attachment == nil {
			m.Kind = channels.KindOf(c.text)
		}
		return []channels.Message{m}
	}
	caption := m
	caption.ID += "/caption"
	m.Kind, m.Text = channels.Unreadable, c.unreadable
	if strings.TrimSpace(c.text) == "" {
		return []channels.Message{m}
	}
	return []channels.Message{m, caption}
}

// read takes off the wrappers that whatsmeow leaves on. It fails only for a sealed edit that cannot be opened.
func (c *connection) read(ctx context.Context, event *events.Message) (_ content, err error) {
	defer catch(&err) // a malformed edit makes the cipher panic, and would do so each time that WhatsApp sent it
	message := cmp.Or(event.Message.GetAssociatedChildMessage().GetMessage(), event.Message)
	association := cmp.Or(event.Message.GetMessageContextInfo().GetMessageAssociation(), message.GetMessageContextInfo().GetMessageAssociation())
	switch association.GetAssociationType() {
	case waE2E.MessageAssociation_HD_IMAGE_DUAL_UPLOAD, waE2E.MessageAssociation_HD_VIDEO_DUAL_UPLOAD,
		waE2E.MessageAssociation_HEVC_VIDEO_DUAL_UPLOAD, waE2E.MessageAssociation_MOTION_PHOTO:
		return content{}, nil // another rendition of what came before
	}

	sealed := message.GetSecretEncryptedMessage().GetSecretEncType() == waE2E.SecretEncryptedMessage_MESSAGE_EDIT
	if sealed {
		if message, err = c.client.DecryptSecretEncryptedMessage(ctx, event); err != nil {
			return content{}, err
		}
	}
	if edit := message.GetProtocolMessage().GetEditedMessage(); edit != nil || sealed {
		said := contentOf(cmp.Or(edit, message))
		return content{text: said.text, context: said.context, edited: true}, nil // only words can be edited
	}

	said := contentOf(message)
	if event.IsViewOnce {
		return content{unreadable: viewOnce, context: said.context}, nil
	}
	said.inAlbum = association.GetAssociationType() == waE2E.MessageAssociation_MEDIA_ALBUM
	return said, nil
}

// contentOf reads a message, which may be nil.
func contentOf(m *waE2E.Message) content {
	if m == nil {
		return content{}
	}
	if text := m.GetConversation(); text != "" {
		return content{text: text}
	}
	for field, value := range m.ProtoReflect().Range {
		if field.Message() != nil && !silent.MatchString(string(field.Name())) {
			return contentOfPart(value.Message().Interface())
		}
	}
	if len(m.ProtoReflect().GetUnknown()) > 0 { // a kind that is newer than whatsmeow
		return content{unreadable: unsupported}
	}
	return content{}
}

// silent matches the fields of a message that say nothing which awaits an answer.
var silent = regexp.MustCompile(`(?i)^(protocol|messageContextInfo|messageHistory|album|placeholder|keepInChat|pinInChat|limitSharing|stickerSync|b?call|` +
	`poll(Update|AddOption|Result)|secretEncrypted|enc|rootSecret|(group)?status)|reaction|senderKey|rootKey`)

func contentOfPart(part protoreflect.ProtoMessage) (said content) {
	switch part := part.(type) {
	case *waE2E.ExtendedTextMessage:
		said.text = part.GetText()
	case *waE2E.ImageMessage:
		said.text, said.attachment = part.GetCaption(), attach(channels.Photo, part, "")
	case *waE2E.AudioMessage:
		said.attachment = attach(channels.Voice, part, "")
	case *waE2E.DocumentMessage:
		said.text, said.attachment = part.GetCaption(), attach(channels.Document, part, cmp.Or(part.GetFileName(), part.GetTitle()))
	case *waE2E.LocationMessage:
		said.text = channels.Location(part.GetDegreesLatitude(), part.GetDegreesLongitude(), part.GetName(), part.GetAddress())
	case *waE2E.LiveLocationMessage:
		said.text = channels.Location(part.GetDegreesLatitude(), part.GetDegreesLongitude(), part.GetCaption(), "")
	case *waE2E.ContactMessage:
		said.text = contactCards(part)
	case *waE2E.ContactsArrayMessage:
		said.text = contactCards(part.GetContacts()...)
	case *waE2E.VideoMessage:
		said.text, said.unreadable = part.GetCaption(), "video"
	case *waE2E.StickerMessage:
		said.unreadable = "sticker"
	case *waE2E.PollCreationMessage:
		said.unreadable = "poll"
	case *waE2E.FutureProofMessage: // a wrapper, such as that of a spoiler
		return contentOf(part.GetMessage())
	default:
		said.unreadable = unsupported
	}
	if media, ok := part.(interface{ GetViewOnce() bool }); ok && media.GetViewOnce() {
		said = content{unreadable: viewOnce}
	}
	if part, ok := part.(interface{ GetContextInfo() *waE2E.ContextInfo }); ok {
		said.context = part.GetContextInfo()
	}
	return said
}

func contactCards(contacts ...*waE2E.ContactMessage) string {
	cards := make([]string, len(contacts))
	for i, contact := range contacts {
		card, _ := vcard.NewDecoder(strings.NewReader(contact.GetVcard())).Decode() // a broken card still has its name
		cards[i] = channels.ContactCard(contact.GetDisplayName(), card.Values(vcard.FieldTelephone)...)
	}
	return strings.Join(cards, "\n")
}

package whatsapp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	waBinary "go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waCommon"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/util/gcmutil"
	"go.mau.fi/whatsmeow/util/hkdfutil"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/conversation"
)

var photo = channeltest.File{Medium: channels.Photo, MIME: "image/jpeg", Data: []byte("pixels")}

func wrapped(m *waE2E.Message) *waE2E.FutureProofMessage {
	return &waE2E.FutureProofMessage{Message: m}
}

func editOf(words string) *waE2E.Message {
	return &waE2E.Message{ProtocolMessage: &waE2E.ProtocolMessage{Type: waE2E.ProtocolMessage_MESSAGE_EDIT.Enum(), EditedMessage: text(words)}}
}

func TestEachKindOfContentIsNormalized(t *testing.T) {
	linked(t, func(f *fixture) {
		card := &waE2E.ContactMessage{
			DisplayName: new("Ben"),
			Vcard:       new("BEGIN:VCARD\nVERSION:3.0\nFN:Ben\nitem1.TEL;waid=34600000003:+34 600 000 003\nitem1.X-ABLabel:Mobile\nEND:VCARD"),
		}
		future := &waE2E.Message{}
		future.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(nil, 9999, protowire.BytesType), nil))
		unreadable := func(what string) channels.Message { return channels.Message{Kind: channels.Unreadable, Text: what} }

		for name, c := range map[string]struct {
			sent *waE2E.Message
			want channels.Message
		}{
			"disappearing": {&waE2E.Message{EphemeralMessage: wrapped(text("hi"))}, channels.Message{Text: "hi"}},
			"a spoiler":    {&waE2E.Message{SpoilerMessage: wrapped(text("hi"))}, channels.Message{Text: "hi"}},
			"an edit":      {&waE2E.Message{EditedMessage: wrapped(editOf("Tuesday"))}, channels.Message{Text: "Tuesday", Edited: true}},
			"a quote": {
				textAbout("this one", &waE2E.ContextInfo{QuotedMessage: f.media(photo, "red")}),
				channels.Message{Text: "this one", Quote: "[photo] red"},
			},
			"a place": {
				&waE2E.Message{LocationMessage: &waE2E.LocationMessage{DegreesLatitude: new(40.5), DegreesLongitude: new(-3.5), Name: new("Home")}},
				channels.Message{Text: "[location: Home; 40.500000, -3.500000]"},
			},
			"a live location": {
				&waE2E.Message{LiveLocationMessage: &waE2E.LiveLocationMessage{DegreesLatitude: new(1.0), DegreesLongitude: new(2.0)}},
				channels.Message{Text: "[location: 1.000000, 2.000000]"},
			},
			"a contact": {&waE2E.Message{ContactMessage: card}, channels.Message{Text: "[contact: Ben; +34 600 000 003]"}},
			"contacts, one broken": {
				&waE2E.Message{ContactsArrayMessage: &waE2E.ContactsArrayMessage{Contacts: []*waE2E.ContactMessage{card, {DisplayName: new("Eva"), Vcard: new("?")}}}},
				channels.Message{Text: "[contact: Ben; +34 600 000 003]\n[contact: Eva]"},
			},
			"a poll":            {&waE2E.Message{PollCreationMessageV3: &waE2E.PollCreationMessage{}}, unreadable("poll")},
			"an order":          {&waE2E.Message{OrderMessage: &waE2E.OrderMessage{}}, unreadable("unsupported message")},
			"a kind to come":    {future, unreadable("unsupported message")},
			"wrapped view-once": {&waE2E.Message{ViewOnceMessageV2: wrapped(f.media(photo, "private"))}, unreadable("view-once message")},
			"flagged view-once": {&waE2E.Message{AudioMessage: &waE2E.AudioMessage{ViewOnce: new(true)}}, unreadable("view-once message")},
		} {
			m := f.hearOne(f.from(ana, c.sent))
			assert.Equal(f, c.want, channels.Message{Kind: m.Kind, Text: m.Text, Quote: m.Quote, Edited: m.Edited, Attachment: m.Attachment}, name)
			assert.Equal(f, "+34600000002", m.From.Phone, name)
		}
	})
}

func TestTheCaptionOfAVideoIsStillAnswered(t *testing.T) {
	linked(t, func(f *fixture) {
		heard := f.hear(f.from(ana, &waE2E.Message{VideoMessage: &waE2E.VideoMessage{Caption: new("hear that noise?")}}))
		assert.Equal(f, []string{"video", "hear that noise?"}, f.gateway.Texts())
		assert.Equal(f, []channels.Kind{channels.Unreadable, channels.Text}, []channels.Kind{heard[0].Kind, heard[1].Kind})
	})
}

func TestAViewOnceMessageThatIsWithheldFromLinkedDevicesIsUnreadable(t *testing.T) {
	linked(t, func(f *fixture) {
		f.deliver(f.stanza(waBinary.Attrs{"from": ana.lid}, waBinary.Node{Tag: "unavailable", Attrs: waBinary.Attrs{"type": "view_once"}}))
		m := f.gateway.Next(f)
		assert.Equal(f, channels.Unreadable, m.Kind)
		assert.Empty(f, m.Hold)
	})
}

func TestThePhotosOfAnAlbumLingerAndComeOnceEach(t *testing.T) {
	linked(t, func(f *fixture) {
		associated := func(kind waE2E.MessageAssociation_AssociationType, m *waE2E.Message) *waBinary.Node {
			m.MessageContextInfo = &waE2E.MessageContextInfo{MessageAssociation: &waE2E.MessageAssociation{AssociationType: &kind}}
			return f.from(ana, m)
		}
		f.hear(f.from(ana, &waE2E.Message{AlbumMessage: &waE2E.AlbumMessage{ExpectedImageCount: new(uint32(3))}}))
		f.hear(associated(waE2E.MessageAssociation_MEDIA_ALBUM, f.media(photo, "which?")))
		f.hear(associated(waE2E.MessageAssociation_MEDIA_ALBUM, &waE2E.Message{AssociatedChildMessage: wrapped(f.media(photo, ""))}))
		f.hear(associated(waE2E.MessageAssociation_HD_IMAGE_DUAL_UPLOAD, &waE2E.Message{AssociatedChildMessage: wrapped(f.media(photo, "in HD"))}))
		f.hear(associated(waE2E.MessageAssociation_MEDIA_ALBUM, f.media(photo, "")))

		assert.Equal(f, []string{"which?", "", ""}, f.gateway.Texts())
		for _, m := range f.gateway.Messages() {
			assert.Equal(f, channels.Photo, m.Attachment.Medium)
			assert.Positive(f, m.Linger)
		}
		assert.Zero(f, f.hearOne(f.from(ana, f.media(photo, "alone"))).Linger)
	})
}

func TestASealedEditIsOpenedAndAMalformedOneGoesToOperators(t *testing.T) {
	linked(t, func(f *fixture) {
		secret, nonce := make([]byte, 32), make([]byte, 12)
		original := text("Monday")
		original.MessageContextInfo = &waE2E.MessageContextInfo{MessageSecret: secret}
		f.hear(with(f.from(ana, original), "id", "ORIGINAL"))

		plain, err := proto.Marshal(editOf("Tuesday"))
		require.NoError(f, err)
		key := hkdfutil.SHA256(secret, nil, []byte("ORIGINAL"+ana.lid.String()+ana.lid.String()+"Message Edit"), 32)
		payload, err := gcmutil.Encrypt(key, nonce, plain, nil)
		require.NoError(f, err)
		sealed := func(nonce []byte) *waBinary.Node {
			return f.from(ana, &waE2E.Message{SecretEncryptedMessage: &waE2E.SecretEncryptedMessage{
				SecretEncType: waE2E.SecretEncryptedMessage_MESSAGE_EDIT.Enum(), EncIV: nonce, EncPayload: payload,
				TargetMessageKey: &waCommon.MessageKey{ID: new("ORIGINAL"), FromMe: new(true)},
			}})
		}

		edit := f.hearOne(sealed(nonce))
		assert.Equal(f, "Tuesday", edit.Text)
		assert.True(f, edit.Edited)
		assert.Contains(f, f.hearOne(sealed(nonce[:5])).Hold, "could not be decrypted")
	})
}

func TestFetchRefusesWhatIsTooLargeOrGone(t *testing.T) {
	f := newFixture(t)
	f.serveMedia()
	f.start()
	f.link(shop)
	attached := *f.hearOne(f.from(ana, f.media(photo, ""))).Attachment
	fetch := func(served []byte) error {
		f.with(func() {
			for path := range f.files {
				f.files[path] = served
			}
		})
		_, err := f.number.Fetch(t.Context(), attached)
		return err
	}

	err := fetch(make([]byte, conversation.MaxFileSize+1000))
	requireFailure(t, channels.Permanent, err)
	assert.ErrorContains(t, err, "larger than 20 MB", "whatever size the sender claimed")
	requireFailure(t, channels.Temporary, fetch([]byte("a download that was cut short")))
	requireFailure(t, channels.Permanent, fetch(nil))

	f.stop()
	requireFailure(t, channels.Temporary, fetch(nil))
	attached.Size = conversation.MaxFileSize + 1
	requireFailure(t, channels.Permanent, fetch(nil))
}

package whatsapp_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/conversation"
)

var toAna = channels.Recipient{Contact: conversation.Contact{Address: conversation.Address{Account: "+34600000001", Chat: "+34600000002"}}}

func (f *fixture) send(to channels.Recipient, key string) error {
	return f.number.Send(f.Context(), to, channels.Outgoing{Part: conversation.Part{Key: key, Payload: []byte("hello")}})
}

func TestEveryAttemptAtAPartHasTheSameMessageID(t *testing.T) {
	linked(t, func(f *fixture) {
		require.NoError(f, f.send(toAna, "a.1"))
		f.restart()
		require.NoError(f, f.send(toAna, "a.1"))
		require.NoError(f, f.send(toAna, "a.2"))

		assert.Equal(f, ana.phone, f.sent[0].to)
		assert.Regexp(f, `^3EB0[0-9A-F]{18}$`, f.sent[0].id)
		assert.Equal(f, f.sent[0].id, f.sent[1].id)
		assert.NotEqual(f, f.sent[0].id, f.sent[2].id)
	})
}

func TestSendErrorsAreSortedAndNameNobody(t *testing.T) {
	linked(t, func(f *fixture) {
		query := func(err error) error { return fmt.Errorf("failed to get user info for %s: %w", ana.phone, err) }
		for err, want := range map[error]channels.Failure{
			context.DeadlineExceeded:                                 channels.Unknown,
			&whatsmeow.DisconnectedError{Action: "message send"}:     channels.Unknown,
			fmt.Errorf("%w 503", whatsmeow.ErrServerReturnedError):   channels.Temporary,
			query(whatsmeow.ErrIQTimedOut):                           channels.Temporary,
			query(whatsmeow.ErrIQDisconnected):                       channels.Temporary,
			query(whatsmeow.ErrIQRateOverLimit):                      channels.RateLimited,
			query(whatsmeow.ErrIQForbidden):                          channels.Permanent,
			fmt.Errorf("no LID found for %s from server", ana.phone): channels.Permanent,
		} {
			f.sendErr = err
			err := f.send(toAna, "a.1")
			requireFailure(f, want, err)
			assert.NotContains(f, err.Error(), ana.phone.User)
		}
	})
}

func TestAnImageThatPhonesDoNotShowGoesAsADocument(t *testing.T) {
	linked(t, func(f *fixture) {
		drawing := channeltest.File{Name: "plan.svg", MIME: "image/svg+xml", Data: []byte("<svg/>")}
		require.NoError(f, f.gateway.SendFile(f.Context(), f.number, channels.Message{From: toAna.Contact}, drawing))
		assert.Equal(f, "plan.svg", f.sent[0].message.GetDocumentMessage().GetFileName())
	})
}

func TestAMessageIsMarkedReadOnceByTypingOrByTheReply(t *testing.T) {
	linked(t, func(f *fixture) {
		f.options.Groups = "all"
		f.restart()
		recipient := func(m channels.Message) channels.Recipient {
			return channels.Recipient{Contact: m.From, LastRef: m.Ref}
		}
		slow := recipient(f.hearOne(with(f.from(ana, text("hi")), "id", "SLOW")))
		quick := recipient(f.hearOne(with(f.inGroup(ben, text("hi")), "id", "QUICK")))

		require.NoError(f, f.number.Typing(f.Context(), slow))
		require.NoError(f, f.number.Typing(f.Context(), slow))
		require.NoError(f, f.send(slow, "a.1"))
		require.NoError(f, f.send(quick, "b.1"))
		require.NoError(f, f.send(toAna, "c.1"))
		assert.Equal(f, []string{
			"read SLOW of 900000000002@lid in 900000000002@lid",
			"available",
			"composing in 900000000002@lid",
			"composing in 900000000002@lid",
			"read QUICK of 900000000003@lid in 120363000000000001@g.us",
		}, f.notices)
	})
}

func TestReceiptsForOurMessagesAreConfirmed(t *testing.T) {
	linked(t, func(f *fixture) {
		require.NoError(f, f.send(toAna, "a.1"))
		f.restart()
		receipt := func(kind types.ReceiptType, fromMe bool) (acknowledged bool) {
			source := types.MessageSource{IsFromMe: fromMe}
			return f.latest().dispatch(&events.Receipt{MessageSource: source, Type: kind, MessageIDs: []string{"THE-OWNERS", f.sent[0].id}})
		}
		assert.True(f, receipt(types.ReceiptTypeRead, true))
		assert.True(f, receipt(types.ReceiptTypeRetry, false))
		assert.True(f, receipt(types.ReceiptTypeDelivered, false))
		assert.True(f, receipt(types.ReceiptTypeRead, false))
		assert.Equal(f, []channels.Receipt{{Key: "a.1", Delivery: channels.Delivered}, {Key: "a.1", Delivery: channels.Read}}, f.gateway.Receipts())

		f.gateway.Fail(errDiskFull)
		assert.False(f, receipt(types.ReceiptTypeRead, false))
	})
}

func TestResolveFindsTheContactThatTheirMessagesComeFrom(t *testing.T) {
	linked(t, func(f *fixture) {
		f.users = map[string]person{"+34600000003": ben, "+340600000003": ben}
		resolve := func(to string) conversation.Contact {
			contact, err := f.number.Resolve(f.Context(), to)
			require.NoError(f, err, to)
			return contact
		}
		heardFrom := func(p person) conversation.Contact {
			p.name = ""
			return f.hearOne(f.from(p, text("hi"))).From
		}

		asked, misspelt := resolve("0034 600-000-003"), resolve("+34 0600 000 003")
		assert.Equal(f, heardFrom(ben), asked)
		assert.Equal(f, asked, misspelt)
		known := heardFrom(ana)
		for _, to := range []string{"+34 600 000 002", "34600000002@s.whatsapp.net", " 900000000002@lid"} {
			assert.Equal(f, known, resolve(to))
		}
		for _, to := range []string{"", "Ana", "status@broadcast", "1:2@lid", "+34 600 000 009", "+34600000001", group.String()} {
			_, err := f.number.Resolve(f.Context(), to)
			assert.ErrorIs(f, err, channels.ErrBadRequest, to)
		}

		f.options.Groups = "mention"
		f.restart()
		assert.True(f, resolve(group.String()).Group)
		f.latest().dispatch(&events.StreamReplaced{})
		require.Error(f, f.gateway.AwaitDown(f))
		assert.Equal(f, "+34600000009", resolve("+34 600 000 009").Chat, "a message can wait for the channel")
	})
}

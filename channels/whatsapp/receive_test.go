package whatsapp_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	waBinary "go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/proto/waHistorySync"
	"go.mau.fi/whatsmeow/proto/waWeb"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/conversation"
)

var errDiskFull = errors.New("the disk is full")

func TestAMessageThatWasNotStoredComesAgainAfterARestartAndIsNotOvertaken(t *testing.T) {
	linked(t, func(f *fixture) {
		first, second := f.from(ana, text("first")), f.from(ana, text("second"))
		f.gateway.Fail(errDiskFull)
		assert.False(f, f.deliver(first))
		assert.ErrorContains(f, f.gateway.AwaitDown(f), "the disk is full")
		f.gateway.Fail(nil)
		assert.False(f, f.deliver(second), "the connection has ended")

		f.restart()
		f.hear(first)
		f.hear(second)
		assert.Equal(f, []string{"first", "second"}, f.gateway.Texts())
	})
}

// panicking is a gateway that cannot store a message without a panic.
type panicking struct{ *channeltest.Gateway }

func (panicking) Accept(context.Context, ...channels.Message) error { panic("a bug") }

func TestAPanicIsNoAcknowledgement(t *testing.T) {
	linked(t, func(f *fixture) {
		f.stop()
		gateway := channeltest.NewGateway()
		ctx, stop := context.WithCancel(f.Context())
		go f.number.Receive(ctx, panicking{gateway})
		gateway.AwaitUp(f)
		hello := f.from(ana, text("hello"))
		assert.False(f, f.deliver(hello))
		assert.ErrorContains(f, gateway.AwaitDown(f), "panic: a bug")
		stop()
		synctest.Wait()

		f.restart()
		assert.Equal(f, "hello", f.hearOne(hello).Text)
	})
}

func TestACopyFromThePhoneWaitsForTheStoreSinceItCannotComeAgain(t *testing.T) {
	linked(t, func(f *fixture) {
		f.gateway.Fail(errDiskFull)
		time.AfterFunc(time.Minute, func() { f.gateway.Fail(nil) })
		info := types.MessageInfo{MessageSource: types.MessageSource{Chat: ana.lid, Sender: ana.lid}, ID: "M", Timestamp: time.Now()}
		f.latest().dispatch(&events.Message{Info: info, Message: text("hello"), UnavailableRequestID: "R"})
		assert.Equal(f, []string{"hello"}, f.gateway.Texts())
	})
}

func TestOnePersonIsKnownByPhoneAndThenByLID(t *testing.T) {
	linked(t, func(f *fixture) {
		contact := func(chat, alias, phone string) conversation.Contact {
			address := conversation.Address{Channel: "phone", Account: "+34600000001", Chat: chat}
			return conversation.Contact{Address: address, Aliased: true, Alias: alias, Phone: phone}
		}
		heardFrom := func(attrs waBinary.Attrs) conversation.Contact { return f.hearOne(f.raw(attrs, text("hi"))).From }
		both := contact("900000000002@lid", "+34600000002", "+34600000002")

		assert.Equal(f, contact("+34600000002", "", "+34600000002"), heardFrom(waBinary.Attrs{"from": ana.phone}))
		assert.Equal(f, contact("900000000002@lid", "", ""), heardFrom(waBinary.Attrs{"from": onDevice(ana.lid, 3)}))
		assert.Equal(f, both, heardFrom(waBinary.Attrs{"from": onDevice(ana.lid, 3), "sender_pn": ana.phone}))

		f.restart()
		assert.Equal(f, both, heardFrom(waBinary.Attrs{"from": onDevice(ana.lid, 4)}), "the pair is remembered")
		assert.Equal(f, both, heardFrom(waBinary.Attrs{"from": onDevice(ana.phone, 5)}))
		list := types.NewJID("1700000000", types.BroadcastServer)
		assert.Equal(f, both, heardFrom(waBinary.Attrs{"from": list, "participant": onDevice(ana.phone, 5)}), "her broadcast is a private message")
	})
}

func TestOfABacklogOnlyTheRecentMessageIsForTheAgents(t *testing.T) {
	linked(t, func(f *fixture) {
		f.latest().dispatch(&events.HistorySync{Data: &waHistorySync.HistorySync{Conversations: []*waHistorySync.Conversation{{
			ID: new(ana.lid.String()), Messages: []*waHistorySync.HistorySyncMsg{{Message: &waWeb.WebMessageInfo{Message: text("last year")}}},
		}}}})
		old := f.hearOne(with(f.from(ana, text("old")), "t", ago(72*time.Hour)))
		recent := f.hearOne(with(f.from(ana, text("recent")), "t", ago(2*time.Minute)))

		assert.Equal(f, []string{"old", "recent"}, f.gateway.Texts())
		assert.Equal(f, "it was 72h0m0s old when it arrived, and max_age is 24h0m0s", old.Hold)
		assert.Empty(f, recent.Hold)
		assert.Equal(f, "Ana", recent.From.Name)
		assert.WithinDuration(f, time.Now().Add(-2*time.Minute), recent.SentAt, 2*time.Second)
	})
}

func TestWhatAwaitsNoAnswerIsAcknowledgedAndDropped(t *testing.T) {
	linked(t, func(f *fixture) {
		reaction := &waE2E.Message{ReactionMessage: &waE2E.ReactionMessage{Text: new("👍")}}
		revoke := &waE2E.Message{ProtocolMessage: &waE2E.ProtocolMessage{Type: waE2E.ProtocolMessage_REVOKE.Enum()}}
		for name, node := range map[string]*waBinary.Node{
			"a status":                 f.raw(waBinary.Attrs{"from": types.StatusBroadcastJID, "participant": ana.phone}, text("my day")),
			"a notice from WhatsApp":   f.raw(waBinary.Attrs{"from": types.PSAJID}, text("news")),
			"Meta's assistant":         f.raw(waBinary.Attrs{"from": types.MetaAIJID}, text("ask me")),
			"a reaction":               f.from(ana, reaction),
			"a sealed reaction":        f.from(ana, &waE2E.Message{EncReactionMessage: &waE2E.EncReactionMessage{}}),
			"a deletion":               f.from(ana, revoke),
			"a vote":                   f.from(ana, &waE2E.Message{PollUpdateMessage: &waE2E.PollUpdateMessage{}}),
			"a pin":                    f.from(ana, &waE2E.Message{PinInChatMessage: &waE2E.PinInChatMessage{}}),
			"a group, with groups off": f.inGroup(ben, text("hello")),
			"the owner's reaction":     f.fromOwner(ana, reaction),
			"the owner's deletion":     f.fromOwner(ana, revoke),
			"the owner's own notes":    f.fromOwner(shop, text("buy milk")),
		} {
			assert.Empty(f, f.hear(node), name)
		}

		post := waBinary.Node{Tag: "plaintext", Content: []byte("\x0a\x04news")}
		f.deliver(f.stanza(waBinary.Attrs{"from": types.NewJID("120363000000000009", types.NewsletterServer)}, post))
		assert.Empty(f, f.gateway.Offered())
	})
}

func TestEchoesChangeNothingAndTheOwnersWordsAreStaff(t *testing.T) {
	linked(t, func(f *fixture) {
		hello := f.hearOne(f.from(ana, text("hello")))
		require.NoError(f, f.gateway.Reply(f.Context(), f.number, hello, "Welcome"))
		echo := func() *waBinary.Node { return with(f.fromOwner(ana, text("Welcome")), "id", f.sent[0].id) }
		assert.Empty(f, f.hear(echo()))
		f.restart()
		assert.Empty(f, f.hear(echo()))

		staff := f.hearOne(f.fromOwner(ana, text("/reset")))
		assert.Equal(f, channels.Staff, staff.Kind)
		assert.Equal(f, hello.From.Address, staff.From.Address)
		assert.Empty(f, staff.From.Name, "the owner's name is not the customer's")
		assert.Empty(f, staff.Hold)
		assert.Empty(f, staff.Ref)

		photo := f.hearOne(f.fromOwner(ana, f.media(channeltest.File{Medium: channels.Photo}, "like this")))
		assert.Equal(f, "[photo] like this", photo.Text)
		assert.Nil(f, photo.Attachment)

		old := f.hearOne(with(f.fromOwner(ana, text("this morning")), "t", ago(5*time.Hour)))
		assert.Contains(f, old.Hold, "the bot was not paused")
	})
}

func TestAnUndecryptableMessageIsShownAndItsContentIsTakenLater(t *testing.T) {
	linked(t, func(f *fixture) {
		garbled := func(attrs waBinary.Attrs) *waBinary.Node {
			return f.stanza(waBinary.Attrs{"from": ana.phone, "id": "X", "notify": "Ana"}, waBinary.Node{Tag: "enc", Attrs: attrs, Content: []byte("3 garbled bytes")})
		}
		f.deliver(garbled(waBinary.Attrs{"v": "2", "type": "msg", "decrypt-fail": "hide"}))
		assert.Empty(f, f.gateway.Messages(), "a reaction is not missed")

		f.deliver(garbled(waBinary.Attrs{"v": "2", "type": "msg"}))
		assert.Contains(f, f.gateway.Next(f).Hold, "could not be decrypted")
		again := f.hearOne(f.raw(waBinary.Attrs{"from": ana.phone, "id": "X"}, text("my secret")))
		assert.Equal(f, "my secret", again.Text)
		assert.Empty(f, again.Hold)

		assert.Contains(f, f.log.String(), "Error decrypting message")
		for _, private := range []string{ana.phone.User, shop.phone.User, "Ana", "my secret"} {
			assert.NotContains(f, f.log.String(), private)
		}
	})
}

func TestAGroupIsAnsweredWhenItMentionsOrQuotesUs(t *testing.T) {
	linked(t, func(f *fixture) {
		f.options.Groups = "mention"
		f.restart()
		mentioning := func(whom types.JID, words string) *waBinary.Node {
			return f.inGroup(ana, textAbout("@"+whom.User+words, &waE2E.ContextInfo{MentionedJID: []string{whom.String()}}))
		}
		quoting := func(whom types.JID) *waBinary.Node {
			return f.inGroup(ana, textAbout("why?", &waE2E.ContextInfo{Participant: new(whom.String()), QuotedMessage: text("No.")}))
		}

		m := f.hearOne(mentioning(shop.lid, " open today?"))
		assert.Equal(f, "open today?", m.Text)
		address := conversation.Address{Channel: "phone", Account: "+34600000001", Chat: group.String()}
		assert.Equal(f, conversation.Contact{Address: address, Name: "Riders", Group: true}, m.From)
		assert.Equal(f, []string{"Ana", "900000000002@lid", "+34600000002"}, []string{m.Author.Name, m.Author.Chat, m.Author.Phone})
		assert.Equal(f, channels.Reset, f.hearOne(mentioning(shop.phone, " /reset")).Kind)
		assert.Equal(f, "@900000000001", f.hearOne(mentioning(shop.lid, "")).Text)
		assert.Equal(f, "No.", f.hearOne(quoting(shop.lid)).Quote)

		assert.Empty(f, f.hear(mentioning(ben.lid, " hi")))
		assert.Empty(f, f.hear(mentioning(types.NewJID(shop.phone.User, types.HiddenUserServer), " hi")), "a LID with the digits of our number")
		assert.Empty(f, f.hear(quoting(ben.lid)))
		assert.Empty(f, f.hear(f.inGroup(ana, text("hi all"))))
		assert.Empty(f, f.hear(f.inGroup(shop, text("hi all"))))
	})
}

func TestWithGroupsAllEveryMemberIsHeard(t *testing.T) {
	linked(t, func(f *fixture) {
		f.options.Groups = "all"
		f.restart()
		assert.Equal(f, "Ana", f.hearOne(with(f.inGroup(ana, text("hi")), "id", "SAME")).Author.Name)
		assert.Equal(f, "Ben", f.hearOne(with(f.inGroup(ben, text("hi")), "id", "SAME")).Author.Name)
		assert.Equal(f, channels.Staff, f.hearOne(f.inGroup(shop, text("I'll take it"))).Kind)
	})
}

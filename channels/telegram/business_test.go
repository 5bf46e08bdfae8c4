package telegram_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/telegram"
	"switchboard/channels/telegram/telegramtest"
)

const fromOwner = `,"from":{"id":70,"first_name":"Shop"}`

func forBusiness(o *telegram.Options) { o.BusinessAccounts = []string{"70", "@Owner_71"} }

// inBusiness is Ana's message to a business account. Its members override the usual ones.
func inBusiness(connection string, id int, members string) string {
	return fmt.Sprintf(`{"business_connection_id":%q,"message_id":%d,"chat":{"id":%d,"type":"private","first_name":"Ana"},`+
		`"from":{"id":%[3]d,"first_name":"Ana"},%s}`, connection, id, chat, members)
}

func TestABusinessChatBelongsToItsOwnerAndOutlastsItsConnection(t *testing.T) {
	f := newFixture(forBusiness)
	g := receive(t, f)
	write := func(connection string, id int) channels.Message {
		f.api.Push("business_message", inBusiness(connection, id, `"text":"hello"`))
		m := g.Next(t)
		require.NoError(t, g.Reply(t.Context(), f, m, "hi"))
		assert.Equal(t, connection, f.api.Next(t, chat).Connection)
		return m
	}
	f.api.Connect("first", 70, true)
	f.api.Connect("elsewhere", 71, true)
	before, elsewhere := write("first", 1), write("elsewhere", 1)
	f.api.Connect("second", 70, true, "first")

	assert.Equal(t, before.From, write("second", 2).From)
	assert.NotEqual(t, before.From.Address, elsewhere.From.Address)
	assert.NotEqual(t, before.From.Address, ana)
	assertFailure(t, channels.Permanent, g.Reply(t.Context(), f, before, "over the old connection"))
	assertFailure(t, channels.Permanent, reply(t.Context(), f, before.From.Address, "over none"))
	assert.Len(t, f.api.Sent(chat), 3)
}

func TestTheOwnersWordsAreStaffsAndEchoesAreIgnored(t *testing.T) {
	f := newFixture(forBusiness)
	f.api.Connect("c", 70, true)
	for id, members := range []string{
		`"text":"hello"`,
		`"text":"the bot's reply","sender_business_bot":` + theBot + fromOwner,
		`"text":"we are away","is_from_offline":true` + fromOwner,
		`"pinned_message":{}` + fromOwner,
		`"text":"/reset"` + fromOwner,
		`"photo":[{"file_id":"a"}],"caption":"this one"` + fromOwner,
		`"sticker":{}` + fromOwner,
	} {
		f.api.Push("business_message", inBusiness("c", id+1, members))
	}
	f.api.Push("edited_business_message", inBusiness("c", 1, `"text":"hello again"`))
	messages := heard(t, f)

	require.Len(t, messages, 5)
	for i, text := range []string{"/reset", "[photo] this one", "[sticker]"} {
		assert.Equal(t, channels.Staff, messages[i+1].Kind)
		assert.Equal(t, text, messages[i+1].Text)
		assert.Equal(t, messages[0].From, messages[i+1].From)
	}
	assert.True(t, messages[4].Edited)
}

func TestAStrangerWhoConnectsTheBotGetsNoService(t *testing.T) {
	f := newFixture(forBusiness)
	f.api.Connect("c", 666, true)
	f.api.Push("business_message", inBusiness("c", 1, `"text":"hello"`))
	f.api.Push("business_message", inBusiness("gone", 2, `"text":"hello"`))
	assert.Empty(t, heard(t, f))
	assert.Equal(t, 1, strings.Count(f.log.String(), "user_id=666"))
	assert.Contains(t, f.log.String(), "business connection not found")
}

func TestAMessageThatTheBotMayNotAnswerGoesToOperators(t *testing.T) {
	f := newFixture(forBusiness)
	for id, mayReply := range []bool{false, true} {
		f.api.Connect("c", 70, mayReply)
		f.api.Push("business_message", inBusiness("c", id+1, `"text":"hello"`))
	}
	messages := heard(t, f)
	require.Len(t, messages, 2)
	assert.Contains(t, messages[0].Hold, "does not let the bot reply")
	assert.Empty(t, messages[1].Hold)
}

func TestAConnectionIsLookedUpOnceAMinuteAndTheMessageWaits(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		f.api.Connect("c", 70, true)
		g := receive(t, f)
		pass(time.Minute)
		f.api.Refuse("getBusinessConnection", telegramtest.Flood(1))
		f.api.Push("business_message", inBusiness("c", 1, `"text":"one"`))
		f.api.Push("business_message", inBusiness("c", 2, `"text":"two"`))
		f.api.AwaitIdle(t)
		assert.Equal(t, []string{"one", "two"}, g.Texts())
		assert.Equal(t, 2, f.api.Calls("getBusinessConnection"))
	}, forBusiness)
}

package telegram_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/telegram"
	"switchboard/channels/telegram/telegramtest"
	"switchboard/conversation"
)

const (
	riders  = -100500
	mention = `"text":"@example_shop_bot open?","entities":[{"type":"mention","offset":0,"length":17}]`
	theBot  = `{"id":` + telegramtest.BotID + `,"is_bot":true}`
)

func groups(which telegram.Groups) option { return func(o *telegram.Options) { o.Groups = which } }

// inGroup is Ben's message to the Riders. Its members override the usual ones.
func inGroup(id int, members string) string {
	return fmt.Sprintf(`{"message_id":%d,"chat":{"id":%d,"type":"supergroup","title":"Riders"},`+
		`"from":{"id":2,"first_name":"Ben","username":"ben","language_code":"es"},%s}`, id, riders, members)
}

func TestAGroupsMessageIsHeardOnlyIfItIsForTheBot(t *testing.T) {
	type verdict struct{ mention, all bool }
	named, overheard, ignored := verdict{true, true}, verdict{false, true}, verdict{}
	for members, want := range map[string]verdict{
		mention: named,
		`"text":"😀👩‍🔧 @Example_Shop_Bot","entities":[{"type":"mention","offset":8,"length":17}]`:                      named,
		`"text":"😀 @example_shop_bot","entities":[{"type":"mention","offset":3,"length":99}]`:                         named,
		`"text":"Shop, open?","entities":[{"type":"text_mention","offset":0,"length":4,"user":` + theBot + `}]`:       named,
		`"photo":[{"file_id":"a"}],"caption":"@example_shop_bot","caption_entities":[{"type":"mention","length":17}]`: named,
		`"text":"thanks","reply_to_message":{"message_id":3,"from":` + theBot + `}`:                                   named,
		`"text":"/reset@example_shop_bot"`: named,
		mention + `,"from":{"id":1087968824,"is_bot":true},"sender_chat":{"id":-100500,"title":"Riders"}`: named,
		`"text":"open?"`: overheard, `"text":"/reset"`: overheard, `"sticker":{}`: overheard,
		`"text":"@example_shop_bot2","entities":[{"type":"mention","offset":0,"length":18}]`:                                  overheard,
		`"text":"@example_shop_bot","entities":[{"type":"code","offset":0,"length":17}]`:                                      overheard,
		`"text":"Ana?","entities":[{"type":"text_mention","offset":0,"length":3,"user":{"id":1}}]`:                            overheard,
		`"text":"thanks","reply_to_message":{"message_id":3,"from":{"id":1}}`:                                                 overheard,
		`"text":"hi","is_topic_message":true,"message_thread_id":3,"reply_to_message":{"message_id":3,"from":` + theBot + `}`: overheard,
		`"text":"/reset@other_bot","reply_to_message":{"message_id":3,"from":` + theBot + `}`:                                 ignored,
		mention + `,"from":{"id":9,"is_bot":true}`:                                                                            ignored,
		mention + `,"is_automatic_forward":true,"sender_chat":{"id":-7}`:                                                      ignored,
		mention + `,"chat":{"id":-7,"type":"channel"}`:                                                                        ignored,
		`"new_chat_members":[{"id":3}]`:                                                                                       ignored, `"group_chat_created":true`: ignored,
	} {
		for which, want := range map[telegram.Groups]bool{"off": false, telegram.Mention: want.mention, telegram.All: want.all} {
			f := newFixture(groups(which))
			f.api.Push("message", inGroup(9, members))
			assert.Equal(t, want, len(heard(t, f)) == 1, "%s: %s", which, members)
		}
	}
}

func TestAnEntityMayLieAnywhere(t *testing.T) {
	handler := routes(channeltest.NewGateway(), newFixture(groups(telegram.Mention), byWebhook, withSecret))
	number := rapid.OneOf(rapid.IntRange(-2, 25), rapid.Int())
	rapid.Check(t, func(t *rapid.T) {
		members := fmt.Sprintf(`"text":"😀 @example_shop_bot","entities":[{"type":"mention","offset":%d,"length":%d}]`,
			number.Draw(t, "offset"), number.Draw(t, "length"))
		require.Equal(t, 200, post(handler, "open-sesame", `{"update_id":1,"message":`+inGroup(1, members)+`}`))
	})
}

func TestAGroupsMessageNamesItsSpeaker(t *testing.T) {
	f := newFixture(groups(telegram.Mention))
	f.api.Push("message", inGroup(1, mention))
	f.api.Push("message", inGroup(2, mention+`,"sender_chat":{"id":-7,"title":"Club news"}`))
	messages := heard(t, f)

	require.Len(t, messages, 2)
	at := func(chat string) conversation.Address {
		return conversation.Address{Channel: "shop", Account: telegramtest.BotID, Chat: chat}
	}
	assert.Equal(t, conversation.Contact{Address: at("-100500"), Name: "Riders", Language: "es", Group: true, Aliased: true}, messages[0].From)
	assert.Equal(t, conversation.Contact{Address: at("2"), Name: "Ben", Username: "ben", Language: "es"}, messages[0].Author)
	assert.Equal(t, conversation.Contact{Address: at("-7"), Name: "Club news"}, messages[1].Author)
}

func TestTheUsernameIsAskedForOnceAGroupNeedsItAndTheMessageWaits(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		g := receive(t, f)
		f.api.Say(chat, "in private")
		f.api.AwaitIdle(t)
		assert.Zero(t, f.api.Calls("getMe"))

		f.api.Refuse("getMe", telegramtest.Restarting)
		f.api.Push("message", inGroup(1, mention))
		f.api.Push("message", inGroup(2, mention))
		f.api.AwaitIdle(t)
		assert.Len(t, g.Messages(), 3)
		assert.Equal(t, 2, f.api.Calls("getMe"))
	}, groups(telegram.Mention))
}

func TestForumTopicsAreApartButGeneralAndReplyThreadsAreTheGroup(t *testing.T) {
	f := newFixture(groups(telegram.All))
	for id, members := range []string{`,"is_topic_message":true,"message_thread_id":7`, `,"is_topic_message":true,"message_thread_id":8`, ``, `,"message_thread_id":2`} {
		f.api.Push("message", inGroup(id+1, `"text":"hi"`+members))
	}
	messages := heard(t, f)

	require.Len(t, messages, 4)
	assert.Equal(t, messages[2].From, messages[3].From)
	for i, topic := range []int{7, 8, 0, 0} {
		require.NoError(t, reply(t.Context(), f, messages[i].From.Address, "hello"))
		assert.Equal(t, topic, f.api.Next(t, riders).Topic)
	}
}

func TestAGroupKeepsItsSessionAsASupergroup(t *testing.T) {
	const old = `,"chat":{"id":-5,"type":"group"}`
	notices := []string{inGroup(2, `"migrate_to_chat_id":-100500`+old), inGroup(1, `"migrate_from_chat_id":-5`)}
	for _, notices := range [][]string{notices, notices[:1], notices[1:]} {
		f := newFixture(groups(telegram.Mention))
		f.api.Push("message", inGroup(1, mention+old))
		for _, notice := range notices {
			f.api.Push("message", notice)
		}
		f.api.Push("message", inGroup(1, mention+`,"date":7`))
		g := receive(t, f)
		f.api.AwaitIdle(t)

		_, inbox, err := g.Transcript(t.Context(), g.Messages()[0].From.Address, 0, 10)
		require.NoError(t, err)
		require.Len(t, inbox, 3)
		assert.NotEmpty(t, inbox[1].Hold, "the notice is not for the agents")
		assert.Equal(t, "-100500", inbox[2].From.Chat)
	}
}

func TestAnAlbumIsHeardWholeIfAnyItemNamesTheBot(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		g := receive(t, f)
		const caption = `,"caption":"@example_shop_bot","caption_entities":[{"type":"mention","length":17}]`
		for i, members := range []string{`"a"`, `"other"`, `"a"` + caption, `"a"`} {
			f.api.Push("message", inGroup(i+1, fmt.Sprintf(`"photo":[{"file_id":"%d"}],"media_group_id":%s`, i, members)))
			pass(time.Millisecond)
		}
		assert.Equal(t, []string{"0", "2", "3"}, fileIDs(g.Messages()))
	}, groups(telegram.Mention))
}

func fileIDs(messages []channels.Message) (ids []string) {
	for _, m := range messages {
		ids = append(ids, string(m.Attachment.Ref))
	}
	return ids
}

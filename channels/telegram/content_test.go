package telegram_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/telegram"
	"switchboard/channels/telegram/telegramtest"
)

// heardOf is the one message that comes of a private one from Ana.
func heardOf(t *testing.T, members string) channels.Message {
	t.Helper()
	f := newFixture()
	f.api.Post(chat, members)
	messages := heard(t, f)
	require.Len(t, messages, 1, members)
	return messages[0]
}

// private is Ana's message with a chosen ID and date.
func private(id int, date time.Time, members string) string {
	return fmt.Sprintf(`{"message_id":%d,"date":%d,"chat":{"id":%d,"type":"private"},%s}`, id, date.Unix(), chat, members)
}

func TestPlacesAndPeopleBecomeText(t *testing.T) {
	const here = `"location":{"latitude":40.4,"longitude":-3.7}`
	assert.Equal(t, "[location: 40.400000, -3.700000]", heardOf(t, here).Text)
	assert.Equal(t, "[location: Shop; Calle 1; 40.400000, -3.700000]", heardOf(t, here+`,"venue":{`+here+`,"title":"Shop","address":"Calle 1"}`).Text)

	for user, phone := range map[int64]string{chat: "+34600111222", 7: "", 0: ""} {
		m := heardOf(t, fmt.Sprintf(`"contact":{"first_name":"Ana","last_name":"R","phone_number":"34600111222","user_id":%d}`, user))
		assert.Equal(t, "[contact: Ana R; 34600111222]", m.Text)
		assert.Equal(t, phone, m.From.Phone, "only the sender's own number is theirs")
	}
}

func TestAFileIsReadByWhatItHoldsHoweverItIsSent(t *testing.T) {
	for members, want := range map[string]channels.Medium{
		`"audio":{"file_id":"a","mime_type":"audio/mpeg"}`:       channels.Voice,
		`"document":{"file_id":"a","mime_type":"audio/wav"}`:     channels.Voice,
		`"document":{"file_id":"a","mime_type":"image/png"}`:     channels.Photo,
		`"document":{"file_id":"a","mime_type":"image/svg+xml"}`: channels.Document,
		`"document":{"file_id":"a"}`:                             channels.Document,
	} {
		m := heardOf(t, members+`,"caption":"/reset"`)
		assert.Equal(t, want, m.Attachment.Medium, members)
		assert.Equal(t, channels.Text, m.Kind, "a caption is no command")
	}
}

func TestAReplyQuotesWhatItAnswers(t *testing.T) {
	for members, want := range map[string]string{
		`"reply_to_message":{"text":"Red or blue?"}`:                         "Red or blue?",
		`"reply_to_message":{"text":"Red or blue?"},"quote":{"text":"blue"}`: "blue",
		`"reply_to_message":{"photo":[{"file_id":"a"}],"caption":"Ours"}`:    "[photo] Ours",
		`"reply_to_message":{"sticker":{}}`:                                  "",
	} {
		m := heardOf(t, `"text":"this",`+members)
		assert.Equal(t, want, m.Quote)
		assert.Nil(t, m.Attachment)
	}
}

func TestAnAlbumOverTwoPollsIsInOrderAndWaitsForItsRest(t *testing.T) {
	f := newFixture()
	g := receive(t, f)
	f.api.Post(chat, `"media_group_id":"9","photo":[{"file_id":"a"}]`)
	f.api.AwaitIdle(t)
	f.api.Post(chat, `"media_group_id":"9","photo":[{"file_id":"b"}],"caption":"Which?"`)
	f.api.Post(chat, `"media_group_id":"9","photo":[{"file_id":"c"}]`)
	f.api.AwaitIdle(t)

	assert.Equal(t, []string{"a", "b", "c"}, fileIDs(g.Messages()))
	assert.Equal(t, []string{"", "Which?", ""}, g.Texts())
	for _, m := range g.Messages() {
		assert.Positive(t, m.Linger)
	}
	assert.Zero(t, heardOf(t, `"photo":[{"file_id":"a"}]`).Linger)
}

func TestAnEditIsHeardOnlyIfItsWordsChanged(t *testing.T) {
	f, now := newFixture(), time.Now()
	g := receive(t, f)
	f.api.Push("message", private(1, now, `"text":"Monday"`))
	for _, day := range []string{"Monday", "Tuesday", "Tuesday", "Monday", "Monday"} {
		f.api.Push("edited_message", private(1, now, `"text":"`+day+`"`))
		f.api.AwaitIdle(t)
		f.api.Repeat()
		f.api.AwaitIdle(t)
	}
	require.Equal(t, []string{"Monday", "Tuesday", "Monday"}, g.Texts())
	assert.False(t, g.Messages()[0].Edited)
	assert.True(t, g.Messages()[2].Edited)
}

func TestAnEditThatShowsNothingNewIsDroppedEvenAfterARestart(t *testing.T) {
	for before, after := range map[string]string{
		`"text":"see shop.example"`:                        `"text":"see shop.example","link_preview_options":{}`,
		`"location":{"latitude":1,"live_period":900}`:      `"location":{"latitude":2,"live_period":900}`,
		`"photo":[{"file_id":"a","file_unique_id":"u"}]`:   `"photo":[{"file_id":"b","file_unique_id":"u"}]`,
		`"video":{},"caption":"video"`:                     `"video":{},"caption":"video"`,
		`"checklist":{"title":"Parts","tasks":[{"id":1}]}`: `"checklist":{"title":"Parts","tasks":[]}`,
	} {
		f, now := newFixture(), time.Now()
		f.api.Push("message", private(1, now, before))
		g := receive(t, f)
		f.api.AwaitIdle(t)
		g.stop()
		original := g.Messages()
		require.NotEmpty(t, original)

		f.api.Push("edited_message", private(1, now, after))
		g.run(t, f.restarted())
		f.api.AwaitIdle(t)
		assert.Equal(t, original, g.Messages())
	}
}

func TestAnEditOfAnOldMessageGoesToOperators(t *testing.T) {
	f := newFixture()
	f.api.Push("edited_message", private(1, time.Now().Add(-25*time.Hour), `"text":"Monday"`))
	assert.Contains(t, heard(t, f)[0].Hold, "over a day old")
}

func TestMessagesWithNoIDAreStillToldApart(t *testing.T) {
	f := newFixture()
	for range 2 {
		f.api.Push("message", private(0, time.Time{}, `"video":{},"caption":"again"`))
	}
	assert.Len(t, heard(t, f), 4)
}

func TestAButtonPressIsItsLabelAndIsAnsweredOnceStored(t *testing.T) {
	onFakeClock(t, func(t *testing.T, f fixture) {
		const buttons = `"text":"Which day?","reply_markup":{"inline_keyboard":[[{"text":"Site","url":"https://shop.example"},{"text":"Monday","callback_data":"d1"}]]}`
		g := receive(t, f)
		g.Fail(assert.AnError)
		for i, members := range []string{
			`"data":"d1","message":` + private(1, time.Now(), buttons),
			`"data":"d1","message":` + private(1, time.Now(), buttons),
			`"data":"made up","message":` + private(1, time.Now(), buttons),
			`"data":"inline"`,
			`"data":"d1","message":` + inGroup(9, buttons+`,"is_topic_message":true,"message_thread_id":7`),
		} {
			f.api.Push("callback_query", fmt.Sprintf(`{"id":"%d","from":{"id":%d,"first_name":"Ana"},%s}`, i, chat, members))
		}
		pass(time.Second)
		assert.Empty(t, f.api.Answered())
		g.Fail(nil)
		f.api.Refuse("answerCallbackQuery", telegramtest.BadRequest("query is too old"))
		f.api.AwaitIdle(t)

		assert.Equal(t, []string{"1", "2", "3", "4"}, f.api.Answered())
		require.Equal(t, []string{"Monday", "Monday", "made up", "inline", "Monday"}, g.Texts())
		messages := g.Messages()
		assert.Equal(t, "Which day?", messages[0].Quote)
		assert.Equal(t, ana, messages[3].From.Address)
		assert.Equal(t, "7", messages[4].From.Topic)
		assert.Equal(t, "Ana", messages[4].Author.Name)
	}, groups(telegram.Mention))
}

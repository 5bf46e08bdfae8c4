package telegram_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"switchboard/channels/channeltest"
	"switchboard/channels/telegram"
)

func FuzzAnUpdateIsStoredWithAnAddressOrRefused(f *testing.F) {
	const group = `"message_id":2,"from":{"id":7},"chat":{"id":-1,"type":"supergroup","is_forum":true},`
	f.Add(hello)
	f.Add(`{"update_id":2,"message":{` + group + `"text":"😀 @example_shop_bot","entities":[{"type":"mention","offset":3,"length":99}]}}`)
	f.Add(`{"update_id":3,"message":{` + group + `"media_group_id":"a","photo":[{"file_id":"b"}],"reply_to_message":{"text":"c"}}}`)
	f.Add(`{"update_id":4,"edited_message":{` + group + `"location":{"latitude":1},"contact":{}}}`)
	f.Add(`{"update_id":5,"callback_query":{"id":"1","from":{"id":7},"data":"a","message":{` + group + `"text":"b"}}}`)
	f.Add(`{"update_id":6,"business_message":{"business_connection_id":"a","chat":{"id":1,"type":"private"},"text":{}}}`)
	f.Fuzz(func(t *testing.T, update string) {
		gateway := channeltest.NewGateway()
		bot := newFixture(byWebhook, withSecret, func(o *telegram.Options) { o.Groups = telegram.All })
		if status := post(routes(gateway, bot), "open-sesame", update); status != http.StatusOK {
			require.Contains(t, []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge}, status, "Telegram would post it for ever")
			require.Empty(t, gateway.Offered())
		}
		for _, m := range gateway.Offered() {
			require.NotEmpty(t, m.ID)
			require.NotEmpty(t, m.From.Chat)
		}
	})
}

func FuzzTelegramTakesAnyReply(f *testing.F) {
	f.Add("😀 **a *b*** [c](https://a.example) [d](mailto:a@a.example)")
	f.Add("> a\n\n```go\nb\n```\n\nc | d\n-|-\n1 | 2")
	f.Fuzz(func(t *testing.T, markdown string) {
		require.NoError(t, reply(t.Context(), newFixture(), ana, markdown))
	})
}

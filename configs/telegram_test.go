package configs_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/configs"
)

func telegramBot(keys string) string { return channel(`type: telegram, token: "12:ab", ` + keys) }

func TestATelegramBotPollsPrivateChatsByDefault(t *testing.T) {
	assert.Equal(t, &configs.Telegram{Token: "12:ab", APIURL: "https://api.telegram.org", Mode: "polling", Groups: "off"},
		load(t, telegramBot(""), nil).Channels["c"].Telegram)
}

func TestATelegramBotTakesEverySetting(t *testing.T) {
	text := telegramBot(`api_url: "http://bots:8081", mode: webhook, webhook_secret: a_B-9, groups: all, streaming: true, ` +
		`business_accounts: [77, "@my_shop"]`)
	assert.Equal(t, &configs.Telegram{
		Token: "12:ab", APIURL: "http://bots:8081", Mode: "webhook", WebhookSecret: "a_B-9", Groups: "all", Streaming: true,
		BusinessAccounts: []string{"77", "@my_shop"},
	}, load(t, text+"public_url: http://gateway:8080", nil).Channels["c"].Telegram)
}

func TestAMistakeInATelegramBotIsOneProblem(t *testing.T) {
	for text, want := range map[string]string{
		telegramBot("mode: webhook"):                                     "set public_url",
		telegramBot("mode: webhook") + "public_url: http://shop.example": "only to https addresses",
		telegramBot("mode: webhook") + "public_url: shop.example":        `"public_url" is not`,
		telegramBot("mode: webhok"):                                      `did you mean "webhook"`,
		telegramBot("groups: mentions"):                                  `did you mean "mention"`,
		telegramBot("webhook_secret: hush hush"):                         "use only the letters",
		telegramBot("webhook_secret: " + strings.Repeat("hush", 65)):     "at most 256",
		telegramBot("business_accounts: [my shop]"):                      "not a Telegram account",
		telegramBot("business_accounts: [[7]]"):                          "business_accounts",
		telegramBot("business_accounts: {a: b}"):                         "business_accounts",
	} {
		found := problems(t, text, nil)
		require.Len(t, found, 1, text)
		assert.Contains(t, found[0], want)
		assert.NotContains(t, found[0], "hush")
	}
}

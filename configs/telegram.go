package configs

import (
	"regexp"
	"strings"

	"switchboard/secrets"
)

// Telegram is the settings of a channel of type telegram.
type Telegram struct {
	Token  secrets.Secret `yaml:"token" format:"bot_token" required:"give the bot's token from @BotFather, or remove this channel"`
	APIURL string         `yaml:"api_url" default:"https://api.telegram.org" format:"url"`
	Mode   string         `yaml:"mode" default:"polling" oneof:"polling webhook"`
	// WebhookSecret is what Telegram shows with each update. Default: one that is derived from the token.
	WebhookSecret secrets.Secret `yaml:"webhook_secret" format:"slug"`
	Groups        string         `yaml:"groups" default:"off" oneof:"off mention all"`
	// BusinessAccounts are the user IDs and @usernames of the Telegram Business accounts that the bot answers for.
	BusinessAccounts []string `yaml:"business_accounts"`
	Streaming        bool     `yaml:"streaming"`
}

const maxWebhookSecret = 256

var telegramUser = regexp.MustCompile(`^([1-9]\d*|@\w+)$`)

func (l *loader) checkTelegram(c *Config, n *node, telegram *Telegram) {
	if len(telegram.WebhookSecret) > maxWebhookSecret {
		l.reject(n.child("webhook_secret"), "webhook_secret is too long for Telegram", "use at most 256 characters")
	}
	for i, item := range n.child("business_accounts").children {
		if !item.broken && !telegramUser.MatchString(telegram.BusinessAccounts[i]) {
			l.reject(item, "this is not a Telegram account", `write a user ID, or a username in quotes, such as "@my_shop"`)
		}
	}

	switch {
	case telegram.Mode != "webhook", l.root.child("public_url").broken:
	case c.PublicURL == "":
		l.reject(n.child("mode"), "a webhook needs the gateway's public address", "set public_url at the top of the file, or use polling")
	case !strings.HasPrefix(c.PublicURL, "https:") && telegram.APIURL == "https://api.telegram.org": // one's own server takes http
		l.reject(n.child("mode"), "Telegram posts only to https addresses", "make public_url one, or use polling")
	}
}

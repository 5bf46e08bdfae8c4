package configs

import "switchboard/secrets"

// Telegram is the settings of a channel of type telegram.
type Telegram struct {
	Token  secrets.Secret `yaml:"token" format:"bot_token" required:"give the bot's token from @BotFather, or remove this channel"`
	APIURL string         `yaml:"api_url" default:"https://api.telegram.org" format:"url"`
}

func (*loader) checkTelegram(*Config, *node, *Telegram) {}

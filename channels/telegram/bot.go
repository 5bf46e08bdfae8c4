// Package telegram is the channel for a Telegram bot: it long-polls the Bot API for private chats, and sends formatted replies.
package telegram

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"switchboard/channels"
	"switchboard/secrets"
)

// Options configure a Bot. All are required.
type Options struct {
	Name   string // the channel's name in the configuration
	Token  secrets.Secret
	APIURL string       // such as https://api.telegram.org
	Client *http.Client // with no timeout of its own, since a poll lasts most of a minute
	Log    *slog.Logger
}

// Bot is one Telegram bot.
type Bot struct {
	name    string
	account string // the bot's ID, which outlasts a change of token
	api     *api
	log     *slog.Logger
}

var _ interface {
	channels.Channel
	channels.Typist
	channels.Checker
} = (*Bot)(nil)

// New makes a bot, without calling Telegram.
func New(options Options) *Bot {
	account, _, found := strings.Cut(string(options.Token), ":")
	if _, err := strconv.ParseUint(account, 10, 64); err != nil || !found {
		account = "" // no part of a malformed token is known to be public
	}
	return &Bot{
		name:    options.Name,
		account: account,
		api:     newAPI(options.APIURL, options.Token, options.Client),
		log:     options.Log.With("channel", options.Name),
	}
}

// Check tries the token, and returns the bot's @username.
func (b *Bot) Check(ctx context.Context) (string, error) {
	var me struct {
		Username string `json:"username"`
	}
	if err := b.api.call(ctx, "getMe", nil, &me); err != nil {
		return "", err
	}
	return "@" + me.Username, nil
}

// Webhook is the address that Telegram posts the bot's updates to, or "" if there is none. Receive would delete it.
// Such addresses often hold the token, which is masked.
func (b *Bot) Webhook(ctx context.Context) (string, error) {
	var webhook struct {
		URL string `json:"url"`
	}
	if err := b.api.call(ctx, "getWebhookInfo", nil, &webhook); err != nil {
		return "", err
	}
	return b.api.scrub(webhook.URL), nil
}

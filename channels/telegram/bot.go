// Package telegram is the channel for a Telegram bot: its private chats, its groups, and the business accounts that it answers for.
//
// Updates come by polling (poll.go) or by webhook (webhook.go), and from there on take one path (receive.go).
package telegram

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"switchboard/channels"
	"switchboard/secrets"
)

// Options configure a Bot.
type Options struct {
	Name   string // the channel's name in the configuration
	Token  secrets.Secret
	APIURL string       // such as https://api.telegram.org
	Client *http.Client // with no timeout of its own, since a poll lasts most of a minute
	Log    *slog.Logger

	// The rest is optional.

	Webhook       bool           // Telegram posts updates to /webhooks/<Name>, instead of being polled
	PublicURL     string         // where Telegram reaches the gateway, with no final slash; a Webhook needs it
	WebhookSecret secrets.Secret // default: derived from the token, so that all gateways of one bot agree
	Groups        Groups
	// BusinessAccounts are the user IDs and @usernames of those whose chats the bot answers. Anybody may connect a bot.
	BusinessAccounts []string
	Streaming        bool // private chats see a reply as it is written
}

// Bot is one Telegram bot.
type Bot struct {
	options Options
	account string // the bot's ID, which outlasts a change of token
	api     *api
	log     *slog.Logger
	drafts  *drafts

	username    atomic.Pointer[string] // nil until it is needed
	edits       *lru.Cache[inChat, edit]
	albums      *lru.Cache[inChat, album]
	connections *lru.Cache[string, connection]
}

var _ interface {
	channels.Channel
	channels.Addresser
	channels.Checker
	channels.Exclusive
	channels.Fetcher
	channels.Greeter
	channels.Previewer
	channels.Server
	channels.Typist
} = (*Bot)(nil)

// New makes a bot, without calling Telegram.
func New(options Options) *Bot {
	account, _, found := strings.Cut(string(options.Token), ":")
	if _, err := strconv.ParseUint(account, 10, 64); err != nil || !found {
		account = "" // no part of a malformed token is known to be public
	}
	return &Bot{
		options:     options,
		account:     account,
		api:         newAPI(options.APIURL, options.Token, options.Client),
		log:         options.Log.With("channel", options.Name),
		drafts:      &drafts{streams: map[destination]*stream{}},
		edits:       latest[inChat, edit](1024),
		albums:      latest[inChat, album](128),
		connections: latest[string, connection](128),
	}
}

func latest[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // it refuses only a size below 1
	return cache
}

// ShowsIntro implements channels.Greeter: a customer opens a chat with /start, which asks for the intro.
func (*Bot) ShowsIntro() {}

// OwnerOnly implements channels.Exclusive: Telegram allows one poller, but takes other calls from anywhere.
func (b *Bot) OwnerOnly() (receives, sends bool) { return !b.options.Webhook, false }

// Check tries the token, and returns the bot's @username.
func (b *Bot) Check(ctx context.Context) (string, error) {
	var me party
	if err := b.api.call(ctx, "getMe", nil, &me); err != nil {
		return "", err
	}
	return "@" + me.Username, nil
}

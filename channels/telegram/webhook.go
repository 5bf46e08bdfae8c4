package telegram

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"switchboard/channels"
)

const (
	maxUpdate = 1 << 20
	// checkEvery is how often Telegram is asked about the webhook. Posts that never arrive show in no other way.
	checkEvery = time.Minute
	// failingFor is how long a failed post counts. Telegram tries again within two minutes.
	failingFor = 3 * time.Minute
)

// Mount adds the webhook, unless the bot polls.
func (b *Bot) Mount(mux *http.ServeMux, gateway channels.Gateway) {
	if !b.options.Webhook {
		return
	}
	secret := []byte(b.webhookSecret())
	mux.HandleFunc("POST "+b.webhookPath(), func(w http.ResponseWriter, r *http.Request) {
		if !hmac.Equal([]byte(r.Header.Get("X-Telegram-Bot-Api-Secret-Token")), secret) {
			http.Error(w, "the secret token is wrong", http.StatusForbidden)
			return
		}
		b.serveUpdate(w, r, gateway)
	})
}

// serveUpdate answers 200 once an update is stored. Telegram posts it again after any other answer.
func (b *Bot) serveUpdate(w http.ResponseWriter, r *http.Request, gateway channels.Gateway) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxUpdate))
	if _, oversized := errors.AsType[*http.MaxBytesError](err); oversized {
		http.Error(w, "the update is over 1 MiB", http.StatusRequestEntityTooLarge)
		return
	}
	batch := make([]update, 1)
	if err == nil {
		err = json.Unmarshal(body, &batch[0])
	}
	if _, numbered := batch[0].number(); err != nil || !numbered {
		http.Error(w, "the body is not a JSON object with an update_id", http.StatusBadRequest)
		return
	}
	if err := b.store(r.Context(), gateway, batch); err != nil {
		b.log.Error("turned away an update", "error", err)
		http.Error(w, "the update is not stored: send it again", http.StatusServiceUnavailable)
	}
}

func (b *Bot) webhookPath() string { return "/webhooks/" + url.PathEscape(b.options.Name) }

func (b *Bot) webhookSecret() string {
	if b.options.WebhookSecret != "" {
		return string(b.options.WebhookSecret)
	}
	mac := hmac.New(sha256.New, []byte(b.options.Token))
	mac.Write([]byte("switchboard webhook"))
	return hex.EncodeToString(mac.Sum(nil))
}

// Webhook is the address that Telegram posts the bot's updates to, or "" if there is none. Receive would delete or replace it.
// Such addresses often hold the token, which is masked.
func (b *Bot) Webhook(ctx context.Context) (string, error) {
	var info tgbotapi.WebhookInfo
	if err := b.api.call(ctx, "getWebhookInfo", nil, &info); err != nil {
		return "", err
	}
	return b.api.scrub(info.URL), nil
}

// registration keeps the webhook set. It stays set after a stop, for other gateways and for the next start.
type registration struct {
	*Bot
	set     bool
	working bool // the last step found nothing wrong
}

func (r *registration) step(ctx context.Context) (err error) {
	if r.working && !sleep(ctx, checkEvery) {
		return ctx.Err()
	}
	address := r.options.PublicURL + r.webhookPath()
	if r.set {
		err = r.check(ctx, address)
	} else {
		err = r.api.call(ctx, "setWebhook", tgbotapi.Params{"url": address, "secret_token": r.webhookSecret(), "allowed_updates": allowedUpdates}, nil)
		r.set = err == nil
	}
	r.working = err == nil
	return err
}

func (r *registration) check(ctx context.Context, address string) error {
	var info tgbotapi.WebhookInfo
	switch err := r.api.call(ctx, "getWebhookInfo", nil, &info); {
	case err != nil:
		return err
	case info.URL != address:
		r.set = false
		return errors.New("another program changed the bot's webhook, which is set again in a moment: stop it, or revoke its token with @BotFather")
	case info.PendingUpdateCount > 0 && time.Since(time.Unix(int64(info.LastErrorDate), 0)) < failingFor:
		return fmt.Errorf("messages wait at Telegram, which cannot post them to %s: %s", address, r.api.scrub(info.LastErrorMessage))
	}
	return nil
}

package telegram

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"switchboard/channels"
)

const (
	longPoll = 50 * time.Second // the most that Telegram allows
	// rivalPoll is how long a poll must go undisturbed to show that another poller has gone.
	// One that does not wait would succeed even while the other is there.
	rivalPoll = 10 * time.Second
	maxBatch  = 100
)

// poller is what the next poll will ask for.
type poller struct {
	*Bot
	gateway channels.Gateway
	offset  int64 // confirms the updates below it
	limit   int
	wait    time.Duration // short until polling is known to work, so that this is reported soon
}

// step polls once. Telegram learns that a batch has arrived only from the next poll,
// which is made once the gateway has stored it. So a stop at any moment loses nothing.
func (p *poller) step(ctx context.Context) error {
	if err := p.poll(ctx); err != nil {
		return p.remedy(ctx, err)
	}
	p.wait = longPoll
	return nil
}

// poll fetches one batch and stores it.
func (p *poller) poll(ctx context.Context) error {
	params := tgbotapi.Params{
		"offset":  strconv.FormatInt(p.offset, 10),
		"limit":   strconv.Itoa(p.limit),
		"timeout": strconv.Itoa(int(p.wait.Seconds())),
	}
	if p.offset == 0 || p.wait != longPoll { // Telegram remembers the list, so a busy bot is spared it until a poll fails
		params["allowed_updates"] = allowedUpdates
	}
	var batch []update
	if err := p.api.await(ctx, p.wait, "getUpdates", params, &batch); err != nil {
		return err
	}
	if err := p.store(ctx, p.gateway, batch); err != nil {
		return err
	}

	// An empty batch leaves nothing to confirm, and the offset goes back to 0.
	// A stale one could confirm unseen updates, since their IDs start afresh after a quiet week.
	var next int64
	for _, u := range batch {
		if id, ok := u.number(); ok {
			next = id + 1
		}
	}
	if next == 0 && len(batch) > 0 {
		return errors.New("telegram getUpdates: no update has an update_id to confirm it by")
	}
	p.offset = next
	if len(batch) < p.limit {
		p.limit = maxBatch
	}
	return nil
}

// remedy does what it can to make the next poll work, and returns the problem as operators should read it.
func (p *poller) remedy(ctx context.Context, err error) error {
	p.wait = 0
	switch failure := failureOf(err); {
	case failure.says(http.StatusConflict, "webhook"):
		if err := p.api.call(ctx, "deleteWebhook", nil, nil); err != nil {
			return fmt.Errorf("the bot has a webhook, which rules out polling: %w", err)
		}
		p.log.Warn("deleted the bot's webhook in order to poll; its pending updates are kept")
		return errors.New("the bot had a webhook, which is now deleted: polling starts again in a moment")
	case failure.verdict.Code == http.StatusConflict:
		p.wait = rivalPoll
		return fmt.Errorf("another program is taking this bot's messages: stop it, or revoke its token with @BotFather: %w", err)
	case failure.tooLarge:
		p.limit = max(1, p.limit/4)
	}
	return err
}

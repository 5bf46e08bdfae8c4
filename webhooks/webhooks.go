// Package webhooks posts events to the business's own programs, signed as standardwebhooks.com specifies.
package webhooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"switchboard/channels"
	"switchboard/secrets"
)

const (
	postTime      = 10 * time.Second
	maxRetryAfter = time.Hour
)

// Webhook is one address. It is a router.Webhook.
type Webhook struct {
	url    secrets.Secret
	signer *standard.Webhook // nil for no signature
	client http.Client
}

// New returns a webhook. A secret that starts with whsec_ is in base64, and any other is the key itself.
func New(address, secret secrets.Secret, transport http.RoundTripper) (w *Webhook, err error) {
	// A redirect could take a customer's words to another host.
	w = &Webhook{url: address, client: http.Client{
		Transport: transport, Timeout: postTime, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if strings.HasPrefix(string(secret), "whsec_") {
		w.signer, err = standard.NewWebhook(string(secret))
	} else if secret != "" {
		w.signer, err = standard.NewWebhookRaw([]byte(secret))
	}
	if err != nil {
		return nil, errors.New("its secret starts with whsec_, but the rest is not base64")
	}
	return w, nil
}

// Post makes one attempt. Any failure but 410 Gone is worth another, since an endpoint is often wrong only during a deploy.
func (w *Webhook) Post(ctx context.Context, id string, body []byte) error {
	response, err := w.do(ctx, id, body)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // the address may be a secret
	}
	if err != nil {
		return &channels.SendError{Failure: channels.Temporary, Err: fmt.Errorf("the webhook could not be reached: %w", err)}
	}
	defer response.Body.Close()                                      //nolint:errcheck // it is only read
	_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, 1<<16)) // so that the connection can be used again
	if response.StatusCode/100 == 2 {
		return nil
	}
	failure := &channels.SendError{Failure: channels.Temporary, Err: fmt.Errorf("the webhook answered HTTP %d", response.StatusCode)}
	if response.StatusCode == http.StatusGone {
		failure.Failure = channels.Permanent
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		failure.RetryAfter = min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	return failure
}

func (w *Webhook) do(ctx context.Context, id string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, string(w.url), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standard.HeaderWebhookID, id)
	request.Header.Set(standard.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	if w.signer != nil {
		signature, err := w.signer.Sign(id, now, body)
		if err != nil {
			return nil, err
		}
		request.Header.Set(standard.HeaderWebhookSignature, signature)
	}
	return w.client.Do(request)
}

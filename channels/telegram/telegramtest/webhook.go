package telegramtest

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
)

type webhook struct {
	url, secret string
	failedAt    int64
	failure     string
}

var secretToken = regexp.MustCompile(`^[\w-]{0,256}$`)

// SetWebhook does what another program's setWebhook call would.
func (s *Server) SetWebhook(address string) {
	defer s.change()()
	s.webhook = webhook{url: address}
}

// Webhook is the bot's webhook, or "".
func (s *Server) Webhook() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.webhook.url
}

// Deliver waits for a webhook and an update, posts the oldest one through client, and returns the status. Any 2xx confirms it.
func (s *Server) Deliver(t testing.TB, client *http.Client) int {
	t.Helper()
	hook, oldest := s.due(t)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, hook.url, strings.NewReader(oldest.json))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Telegram-Bot-Api-Secret-Token", hook.secret)
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()

	defer s.change()()
	if response.StatusCode/100 == 2 {
		s.confirm(oldest.id + 1)
	} else {
		s.webhook.failedAt, s.webhook.failure = time.Now().Unix(), "Wrong response from the webhook: "+response.Status
	}
	return response.StatusCode
}

func (s *Server) due(t testing.TB) (webhook, update) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expect(t, "a webhook and an update", func() bool { return s.webhook.url != "" && len(s.pending) > 0 })
	return s.webhook, s.pending[0]
}

func (s *Server) setWebhook(form url.Values) (string, Refusal) {
	switch {
	case !isWebAddress(form.Get("url")):
		return "", BadRequest("invalid webhook URL specified")
	case !secretToken.MatchString(form.Get("secret_token")):
		return "", BadRequest("secret token contains unallowed characters")
	case !s.allow(form):
		return "", BadRequest("can't parse allowed updates")
	}
	return s.replaceWebhook(form, webhook{url: form.Get("url"), secret: form.Get("secret_token")})
}

func (s *Server) replaceWebhook(form url.Values, with webhook) (string, Refusal) {
	s.webhook = with
	if isTrue(form, "drop_pending_updates") {
		s.pending = nil
	}
	return "true", Refusal{}
}

func (s *Server) getWebhookInfo() (string, Refusal) {
	return fmt.Sprintf(`{"url":%s,"pending_update_count":%d,"last_error_date":%d,"last_error_message":%s}`,
		quote(s.webhook.url), len(s.pending), s.webhook.failedAt, quote(s.webhook.failure)), Refusal{}
}

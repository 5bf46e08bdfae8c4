package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"time"

	"switchboard/channels/whatsappcloud/whatsappcloudtest"
)

// platform carries a customer's message, and returns once it is sure to reach a gateway.
type platform func(w *world, m message)

func viaTelegram(w *world, m message) { w.telegram.Say(int64(m.chat), m.String()) }

func viaWebhook(w *world, m message) {
	body, signed := w.notification(m)
	for again := true; again; again = w.fails(30) {
		w.insist(webhook, body, signed...)
	}
}

const webhook = "/webhooks/wa"

func (w *world) notification(m message) (body string, headers []string) {
	from := whatsappcloudtest.Customer{Phone: strconv.Itoa(m.chat)}
	raw := whatsappcloudtest.Notification(w.meta.Message(from, whatsappcloudtest.Text(m.String())))
	return string(raw), []string{"X-Hub-Signature-256", whatsappcloudtest.Signature(raw, whatsappcloudtest.AppSecret)}
}

func viaAPI(w *world, m message) {
	var run struct{ Content string }
	answer := w.insist("/api/agents/shop/runs", m.question(), "Idempotency-Key", m.mark())
	if json.Unmarshal([]byte(answer), &run) == nil {
		w.delivered(m.chat, run.Content)
	}
}

// question is the body of a request for a run.
func (m message) question() string {
	return fmt.Sprintf(`{"message":%q,"sessionId":"%d","userId":"%[2]d"}`, m, m.chat)
}

// insist posts to one gateway after another, as through a load balancer, until one says 200.
func (w *world) insist(path, body string, headers ...string) (answer string) {
	deadline, status := time.Now().Add(patience), 0
	for timeout := 2 * time.Second; time.Now().Before(deadline) && status/100 != 4; timeout += time.Second {
		ctx, cancel := context.WithTimeout(w.ctx, timeout)
		status, answer = w.gateways[w.roll(len(w.gateways))].try(ctx, http.MethodPost, path, body, headers...)
		if cancel(); status == http.StatusOK {
			return answer
		}
		if w.count("posts repeated"); !pause(w.ctx, 500*time.Millisecond) {
			return ""
		}
	}
	w.violation("no gateway takes a post to %s: %d %s", path, status, answer)
	return ""
}

// front stands before a platform's fake. It shows the judge each message that goes through, and fails some calls.
type front struct {
	*world
	fake    http.Handler
	read    func(r *http.Request, body []byte) (to, text string) // the text is empty unless the call sends a message
	refusal string                                               // the body of a 503
	forgets bool                                                 // it leaves some sends that went through unconfirmed
}

func (w *world) telegramFront() front {
	return front{w, w.telegram, telegramSend, `{"ok":false,"error_code":503,"description":"Service Unavailable"}`, true}
}

// metaFront forgets only in a long run, since the gateway then waits a minute for the message's status.
func (w *world) metaFront() front {
	return front{w, w.meta.Handler, metaSend, `{"error":{"code":2,"message":"Service temporarily unavailable"}}`, *faults > 0}
}

func telegramSend(r *http.Request, body []byte) (to, text string) {
	if !strings.HasSuffix(r.URL.Path, "/sendMessage") {
		return "", ""
	}
	form, _ := url.ParseQuery(string(body)) // the fake refuses a malformed one
	return form.Get("chat_id"), form.Get("text")
}

func metaSend(_ *http.Request, body []byte) (to, text string) {
	var sent struct {
		To   string
		Text struct{ Body string }
	}
	_ = json.Unmarshal(body, &sent) // the fake refuses a malformed one
	return sent.To, sent.Text.Body
}

func (f front) ServeHTTP(rw http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the gateway has gone
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	switch to, text := f.read(r, body); {
	case text == "" && f.fails(500):
		panic(http.ErrAbortHandler)
	case text == "":
		f.fake.ServeHTTP(rw, r)
	case f.fails(50):
		f.count("sends refused")
		http.Error(rw, f.refusal, http.StatusServiceUnavailable)
	default:
		verdict := httptest.NewRecorder()
		if f.fake.ServeHTTP(verdict, r); verdict.Code != http.StatusOK {
			f.violation("a platform refused %q: %s", text, verdict.Body)
		}
		chat, _ := strconv.Atoi(to) // 0 is nobody's
		f.delivered(chat, text)
		if f.dawdle(20); f.forgets && f.fails(100) {
			f.count(unconfirmed)
			panic(http.ErrAbortHandler)
		}
		_, _ = verdict.Body.WriteTo(rw)
	}
}

package telegramtest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// queue is the updates that the bot has not confirmed, and who may fetch them.
type queue struct {
	pending []update
	nextID  int
	allowed []string // the kinds of update that the bot asked for; all if empty
	last    update
	served  int // counts the polls that returned updates
	latest  int // numbers the polls: only the latest may go on waiting
	waiting int
}

type update struct {
	id   int
	json string
}

const ana = `"first_name":"Ana","last_name":"Ruiz","username":"ana_ruiz"`

// Say queues a text from the customer of a private chat, who is Ana Ruiz (ana_ruiz) and speaks English.
func (s *Server) Say(chat int64, text string) { s.Post(chat, `"text":`+string(quote(text))) }

// Post is Say for any content, given as the message's JSON members, such as `"sticker":{"file_id":"a"}`.
func (s *Server) Post(chat int64, members string) {
	defer s.change()()
	s.push("message", fmt.Sprintf(`{"message_id":%d,"date":%d,"chat":{"id":%d,"type":"private"},`+
		`"from":{"id":%[3]d,"is_bot":false,%s,"language_code":"en"},%s}`,
		s.open(chat).nextMessageID(), time.Now().Unix(), chat, ana, members))
}

// Push queues an update of any kind, such as "edited_message", unless the bot has asked only for other kinds.
// The body is JSON. The chat that it names may be written to from then on.
func (s *Server) Push(kind, body string) {
	defer s.change()()
	var named struct{ Chat struct{ ID int64 } }
	if json.Unmarshal([]byte(body), &named) == nil && named.Chat.ID != 0 {
		s.open(named.Chat.ID)
	}
	s.push(kind, body)
}

func (s *Server) push(kind, body string) {
	if len(s.allowed) == 0 || slices.Contains(s.allowed, kind) {
		s.last = update{s.nextID, fmt.Sprintf(`{"update_id":%d,%q:%s}`, s.nextID, kind, body)}
		s.pending = append(s.pending, s.last)
		s.nextID++
	}
}

// ShiftIDs moves the next update's ID, as Telegram does after a quiet week.
func (s *Server) ShiftIDs(by int) {
	defer s.change()()
	s.nextID += by
}

// Repeat queues the latest update again, as if its confirmation had been lost.
func (s *Server) Repeat() {
	defer s.change()()
	s.pending = append(s.pending, s.last)
}

// Connect has a business account connect the bot, in place of the connections with the other IDs given.
func (s *Server) Connect(id string, owner int64, mayReply bool, replaces ...string) {
	defer s.change()()
	for _, old := range replaces {
		delete(s.business, old)
	}
	s.business[id] = fmt.Sprintf(`{"id":%q,"user":{"id":%d,"first_name":"Shop","username":"owner_%[2]d"},"is_enabled":true,"rights":{"can_reply":%t}}`,
		id, owner, mayReply)
	s.push("business_connection", s.business[id])
}

func (s *Server) getBusinessConnection(form url.Values) (string, Refusal) {
	if connection, ok := s.business[form.Get("business_connection_id")]; ok {
		return connection, Refusal{}
	}
	return "", BadRequest("business connection not found")
}

// Answered lists the IDs of the button presses that the bot has answered.
func (s *Server) Answered() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.answered)
}

// Pending counts the updates that are not confirmed.
func (s *Server) Pending() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pending)
}

// AwaitIdle waits until the bot has confirmed every update, and has a long poll open.
func (s *Server) AwaitIdle(t testing.TB) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expect(t, "the bot to confirm its updates", s.idle)
}

// Confirms waits until the bot is idle, or until it has fetched updates twice without confirming them, and says whether it is idle.
func (s *Server) Confirms(t testing.TB) bool {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.served
	s.expect(t, "the bot to poll", func() bool { return s.idle() || s.served >= before+2 })
	return s.idle()
}

func (q *queue) idle() bool { return len(q.pending) == 0 && q.waiting > 0 }

func (s *Server) getUpdates(ctx context.Context, form url.Values) (string, Refusal) {
	if s.webhook.url != "" {
		return "", conflict("can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first")
	}
	if !s.allow(form) {
		return "", BadRequest("can't parse allowed updates")
	}
	s.confirm(number(form, "offset", 0))

	s.latest++
	own := s.latest
	if timeout := time.Duration(min(number(form, "timeout", 0), 50)) * time.Second; timeout > 0 {
		s.waiting++
		s.wake()
		s.wait(ctx.Done(), timeout, func() bool { return len(s.pending) > 0 || s.latest != own || s.webhook.url != "" })
		s.waiting--
	}

	switch {
	case s.webhook.url != "":
		return "", conflict("terminated by setWebhook request")
	case s.latest != own:
		return "", conflict("terminated by other getUpdates request; make sure that only one bot instance is running")
	}
	var batch []string
	for _, u := range s.pending[:min(max(number(form, "limit", 100), 1), 100, len(s.pending))] {
		batch = append(batch, u.json)
	}
	if len(batch) > 0 {
		s.served++
	}
	return "[" + strings.Join(batch, ",") + "]", Refusal{}
}

// allow takes the kinds of update that a call asks for, and says whether they are well formed.
func (q *queue) allow(form url.Values) bool {
	return !form.Has("allowed_updates") || json.Unmarshal([]byte(form.Get("allowed_updates")), &q.allowed) == nil
}

// confirm discards the updates below an offset. One that is far past the queue's end is ignored,
// and a negative one keeps only that many of the latest.
func (s *Server) confirm(offset int) {
	switch {
	case offset < 0:
		s.pending = s.pending[max(0, len(s.pending)+offset):]
	case offset <= s.nextID+10:
		s.pending = slices.DeleteFunc(s.pending, func(u update) bool { return u.id < offset })
	}
}

func conflict(reason string) Refusal { return Refusal{Code: 409, Description: "Conflict: " + reason} }

func number(form url.Values, key string, otherwise int) int {
	if n, err := strconv.Atoi(form.Get(key)); err == nil {
		return n
	}
	return otherwise
}

func isTrue(form url.Values, key string) bool {
	return slices.Contains([]string{"true", "yes", "1"}, strings.ToLower(form.Get(key)))
}

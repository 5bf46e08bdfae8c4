// Package telegramtest is a strict fake of Telegram's Bot API, for one bot.
//
//	api := telegramtest.Start(t)
//	// Point the gateway at api.URL, with telegramtest.Token.
//	api.Say(42, "hello")
//	reply := api.Next(t, 42)
package telegramtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The bot that the server knows.
const (
	BotID    = "8100200300"
	Token    = BotID + ":AAFakeFakeFakeFakeFakeFakeFakeFake0"
	Username = "example_shop_bot"
)

// patience is how long a test waits for something to happen before it fails.
const patience = 2 * time.Minute

// Server is the fake. Its methods may be called concurrently.
type Server struct {
	// URL is the API's address, if the server was made by Start.
	URL string
	// Token is the only one that the server takes. It may be changed before the first call.
	Token string

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced whenever the state changes
	calls    map[string]int
	refusals map[string][]Refusal
	chats    map[int64]*chat
	files    [][]byte          // by their IDs
	business map[string]string // each connection's JSON, by its ID
	answered []string
	queue
	webhook webhook
}

// New makes a server that does not listen: a handler for tests that run on a fake clock.
func New() *Server {
	return &Server{
		Token:    Token,
		business: map[string]string{},
		changed:  make(chan struct{}),
		calls:    map[string]int{},
		refusals: map[string][]Refusal{},
		chats:    map[int64]*chat{},
		queue:    queue{nextID: 500_000},
	}
}

// Start makes a server that listens on loopback until the test ends.
func Start(t testing.TB) *Server {
	s := New()
	listener := httptest.NewServer(s)
	s.URL = listener.URL
	t.Cleanup(func() {
		_ = listener.Config.Close() // ends the long polls that Close would wait for
		listener.Close()
	})
	return s
}

// Refusal is a failed call.
type Refusal struct {
	Code        int
	Description string
	RetryAfter  int   // in seconds
	MigrateTo   int64 // the chat's new ID
	// Page, if set, is the whole body in place of the API's JSON, as from a proxy.
	Page string
	// Hang leaves the call unanswered until the caller gives up.
	Hang bool
}

// Refusals that the real server, or its proxy, gives.
var (
	Unauthorized = Refusal{Code: 401, Description: "Unauthorized"}
	Blocked      = Refusal{Code: 403, Description: "Forbidden: bot was blocked by the user"}
	Restarting   = Refusal{Code: 500, Description: "Internal Server Error: restart"}
	BadGateway   = Refusal{Code: 502, Page: "<html><body><h1>502 Bad Gateway</h1></body></html>"}
)

// BadRequest is a 400.
func BadRequest(reason string) Refusal {
	return Refusal{Code: 400, Description: "Bad Request: " + reason}
}

// Flood is a 429 that asks for a wait.
func Flood(seconds int) Refusal {
	return Refusal{Code: 429, Description: fmt.Sprint("Too Many Requests: retry after ", seconds), RetryAfter: seconds}
}

// Refuse makes the next calls of a method, such as "sendMessage" or a file's "download", fail: one for each refusal.
// A zero Refusal lets its call through.
func (s *Server) Refuse(method string, refusals ...Refusal) {
	defer s.change()()
	s.refusals[method] = append(s.refusals[method], refusals...)
}

// Calls counts the calls of a method that had the right token, refused or not.
func (s *Server) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[method]
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	result, refusal := s.call(r)
	switch {
	case refusal.Hang:
		<-r.Context().Done()
	case refusal.Page != "":
		w.WriteHeader(refusal.Code)
		fmt.Fprint(w, refusal.Page)
	case refusal.Code != 0:
		w.WriteHeader(refusal.Code)
		fmt.Fprintf(w, `{"ok":false,"error_code":%d,"description":%s,"parameters":{"retry_after":%d,"migrate_to_chat_id":%d}}`,
			refusal.Code, quote(refusal.Description), refusal.RetryAfter, refusal.MigrateTo)
	default:
		fmt.Fprintf(w, `{"ok":true,"result":%s}`, result)
	}
}

// call returns a method's result as JSON, or else a refusal that is not zero.
func (s *Server) call(r *http.Request) (string, Refusal) {
	method, authorized := strings.CutPrefix(r.URL.Path, "/bot"+s.Token+"/")
	path, download := strings.CutPrefix(r.URL.Path, "/file/bot"+s.Token+"/")
	if download {
		method = "download"
	} else if !authorized {
		return "", Unauthorized
	}
	if err := errors.Join(r.ParseForm(), parseUpload(r)); err != nil {
		return "", BadRequest(err.Error())
	}

	defer s.change()()
	s.calls[method]++
	if script := s.refusals[method]; len(script) > 0 {
		s.refusals[method] = script[1:]
		if script[0] != (Refusal{}) {
			return "", script[0]
		}
	}
	switch method {
	case "getMe":
		id, _, _ := strings.Cut(s.Token, ":")
		return fmt.Sprintf(`{"id":%s,"is_bot":true,"first_name":"Shop","username":%q}`, id, Username), Refusal{}
	case "getUpdates":
		return s.getUpdates(r.Context(), r.Form)
	case "getWebhookInfo":
		return s.getWebhookInfo()
	case "setWebhook":
		return s.setWebhook(r.Form)
	case "deleteWebhook":
		return s.replaceWebhook(r.Form, webhook{})
	case "getBusinessConnection":
		return s.getBusinessConnection(r.Form)
	case "answerCallbackQuery":
		s.answered = append(s.answered, r.Form.Get("callback_query_id"))
		return "true", Refusal{}
	case "getFile":
		return s.getFile(r.Form)
	case "download":
		return "", s.download(path)
	}
	return s.callInChat(method, r)
}

// callInChat is call for the methods that name a chat. A bot cannot write first.
func (s *Server) callInChat(method string, r *http.Request) (string, Refusal) {
	id, _ := strconv.ParseInt(r.Form.Get("chat_id"), 10, 64) // 0 is no chat's ID
	c := s.chats[id]
	switch connection := r.Form.Get("business_connection_id"); {
	case c == nil:
		return "", BadRequest("chat not found")
	case connection != "" && s.business[connection] == "":
		return "", BadRequest("business connection not found")
	}
	switch method {
	case "getChat":
		if id < 0 {
			return fmt.Sprintf(`{"id":%d,"type":"supergroup","title":"Riders"}`, id), Refusal{}
		}
		return fmt.Sprintf(`{"id":%d,"type":"private",%s}`, id, ana), Refusal{}
	case "sendMessage":
		return c.sendMessage(r.Form)
	case "sendMessageDraft":
		return c.sendMessageDraft(r.Form)
	case "sendPhoto":
		return c.sendFile(r, "photo", 10<<20)
	case "sendDocument":
		return c.sendFile(r, "document", 50<<20)
	case "sendChatAction":
		c.actions = append(c.actions, r.Form.Get("action"))
		return "true", Refusal{}
	}
	return "", Refusal{Code: 404, Description: "Not Found"}
}

// change locks the state. What it returns wakes those who wait, and unlocks.
func (s *Server) change() (done func()) {
	s.mu.Lock()
	return func() {
		s.wake()
		s.mu.Unlock()
	}
}

func (s *Server) wake() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// wait releases the lock until ready holds, and says whether it does. It gives up at the timeout or on cancel.
func (s *Server) wait(cancel <-chan struct{}, timeout time.Duration, ready func() bool) bool {
	expired := time.After(timeout)
	for waiting := true; waiting && !ready(); {
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-cancel:
			waiting = false
		case <-expired:
			waiting = false
		}
		s.mu.Lock()
	}
	return ready()
}

// expect waits under the lock until ready holds, or fails the test.
func (s *Server) expect(t testing.TB, what string, ready func() bool) {
	t.Helper()
	if !s.wait(nil, patience, ready) {
		t.Fatalf("telegramtest: waited %s for %s", patience, what)
	}
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

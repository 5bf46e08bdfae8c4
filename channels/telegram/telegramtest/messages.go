package telegramtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Sent is a message that the bot delivered.
type Sent struct {
	Text       string
	Entities   []Entity
	Topic      int    // its message_thread_id, or 0
	Preview    bool   // Telegram would fetch the first link in it
	Connection string // its business_connection_id
	File       File   // zero for a text
}

// Entity is a piece of formatting.
type Entity struct {
	Type     string
	Text     string // what it covers
	URL      string
	Language string
}

type chat struct {
	messages int
	sent     []Sent
	read     int // how many of sent Next has returned
	actions  []string
	drafts   []Sent
}

func (c *chat) nextMessageID() int {
	c.messages++
	return c.messages
}

// open returns a chat, and lets the bot write to it.
func (s *Server) open(id int64) *chat {
	if s.chats[id] == nil {
		s.chats[id] = &chat{}
	}
	return s.chats[id]
}

// Know lets the bot write to chats, as if they had written to it before.
func (s *Server) Know(chats ...int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range chats {
		s.open(id)
	}
}

// Next waits for the first message to a chat that it has not returned yet.
func (s *Server) Next(t testing.TB, chat int64) Sent {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.open(chat)
	s.expect(t, fmt.Sprint("a message to chat ", chat), func() bool { return c.read < len(c.sent) })
	c.read++
	return c.sent[c.read-1]
}

// Sent lists all messages to a chat so far.
func (s *Server) Sent(chat int64) []Sent {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.chats[chat]; c != nil {
		return slices.Clone(c.sent)
	}
	return nil
}

// NextAction waits for the first chat action, such as "typing", that it has not returned yet.
func (s *Server) NextAction(t testing.TB, chat int64) string {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.open(chat)
	s.expect(t, fmt.Sprint("an action in chat ", chat), func() bool { return len(c.actions) > 0 })
	action := c.actions[0]
	c.actions = c.actions[1:]
	return action
}

// Drafts lists the drafts that a chat was shown. One that is empty stands for Telegram's placeholder.
func (s *Server) Drafts(chat int64) []Sent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.open(chat).drafts)
}

func (c *chat) sendMessage(form url.Values) (string, Refusal) {
	if strings.TrimFunc(form.Get("text"), invisible) == "" {
		return "", BadRequest("message text is empty")
	}
	sent, refusal := readText(form)
	if refusal.Code != 0 {
		return "", refusal
	}
	return c.deliver(form, sent)
}

func (c *chat) deliver(form url.Values, sent Sent) (string, Refusal) {
	sent.Topic, sent.Connection = number(form, "message_thread_id", 0), form.Get("business_connection_id")
	c.sent = append(c.sent, sent)
	return fmt.Sprintf(`{"message_id":%d,"chat":{"id":%s},"text":%s}`, c.nextMessageID(), form.Get("chat_id"), quote(sent.Text)), Refusal{}
}

func (c *chat) sendMessageDraft(form url.Values) (string, Refusal) {
	draft, refusal := readText(form)
	switch {
	case refusal.Code != 0:
		return "", refusal
	case strings.HasPrefix(form.Get("chat_id"), "-"), form.Has("business_connection_id"):
		return "", BadRequest("drafts are for the bot's private chats")
	case number(form, "draft_id", 0) == 0:
		return "", BadRequest("draft_id must not be zero")
	}
	c.drafts = append(c.drafts, Sent{Text: draft.Text, Entities: draft.Entities, Topic: number(form, "message_thread_id", 0)})
	return "true", Refusal{}
}

func readText(form url.Values) (Sent, Refusal) {
	text := form.Get("text")
	units := utf16.Encode([]rune(text))
	switch {
	case form.Has("parse_mode"):
		return Sent{}, BadRequest("this fake takes entities, and no parse_mode")
	case !utf8.ValidString(text):
		return Sent{}, BadRequest("text must be encoded in UTF-8")
	case len(units) > 4096:
		return Sent{}, BadRequest("message is too long")
	}
	entities, err := readEntities(form.Get("entities"), units)
	if err != nil {
		return Sent{}, BadRequest("can't parse entities: " + err.Error())
	}
	var preview struct {
		Disabled bool `json:"is_disabled"`
	}
	if options := form.Get("link_preview_options"); options != "" && json.Unmarshal([]byte(options), &preview) != nil {
		return Sent{}, BadRequest("can't parse link preview options")
	}
	return Sent{Text: text, Entities: entities, Preview: !preview.Disabled}, Refusal{}
}

func invisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

var entityTypes = []string{"bold", "italic", "underline", "strikethrough", "spoiler", "code", "pre", "blockquote", "text_link"}

// readEntities refuses even what Telegram would silently trim or drop.
func readEntities(encoded string, text []uint16) ([]Entity, error) {
	if encoded == "" {
		return nil, nil
	}
	var given []struct {
		Type, URL, Language string
		Offset, Length      int
	}
	if err := json.Unmarshal([]byte(encoded), &given); err != nil {
		return nil, err
	}
	if len(given) > 100 {
		return nil, errors.New("more than 100 entities")
	}
	isBoundary := func(at int) bool {
		return at == len(text) || at >= 0 && at < len(text) && (text[at] < 0xDC00 || text[at] > 0xDFFF)
	}
	var entities []Entity
	for _, e := range given {
		switch {
		case !slices.Contains(entityTypes, e.Type):
			return nil, fmt.Errorf("unsupported type %q", e.Type)
		case e.Length <= 0 || !isBoundary(e.Offset) || !isBoundary(e.Offset+e.Length):
			return nil, fmt.Errorf("the entity at UTF-16 offset %d does not cover whole characters of the text", e.Offset)
		case e.Type == "text_link" && !isWebAddress(e.URL):
			return nil, fmt.Errorf("entity URL '%s' is invalid", e.URL)
		}
		entities = append(entities, Entity{e.Type, string(utf16.Decode(text[e.Offset : e.Offset+e.Length])), e.URL, e.Language})
	}
	return entities, nil
}

func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

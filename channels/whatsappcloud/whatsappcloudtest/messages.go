package whatsappcloudtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

const (
	patience  = 2 * time.Minute // how long a test waits for a message before it fails
	maxUnread = 64              // messages to one customer that wait for Next
)

// Sent is a message that the API accepted.
type Sent struct {
	ID   string
	To   string // a user ID, or "+" and digits
	Tag  string // its biz_opaque_callback_data
	Type string // text, template, image or document
	Text string

	Template, Language string
	Parameters         []string

	File     File
	Filename string
}

// Next waits for the first message to a customer that it has not returned yet.
func (s *Server) Next(t testing.TB, to Customer) (next Sent) {
	t.Helper()
	select {
	case next = <-s.chat(to.UserID):
	case next = <-s.chat("+" + to.Phone):
	case <-time.After(patience):
		t.Fatalf("whatsappcloudtest: waited %s for a message to %v", patience, to)
	}
	return next
}

// Unread counts the messages to a customer that Next has not returned yet.
func (s *Server) Unread(to Customer) int { return len(s.chat(to.UserID)) + len(s.chat("+"+to.Phone)) }

// Typed lists the messages that were marked as read, with a typing indicator.
func (s *Server) Typed() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.typed)
}

func (s *Server) chat(address string) chan Sent {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.chats[address] == nil {
		s.chats[address] = make(chan Sent, maxUnread)
	}
	return s.chats[address]
}

// request is all that the messages endpoint takes. Any other member is refused.
type request struct {
	Product       string `json:"messaging_product"`
	To, Recipient string
	Tag           string `json:"biz_opaque_callback_data"`
	Type          string
	Text          struct{ Body string }
	Image         struct{ ID string }
	Document      struct{ ID, Filename string }
	Template      struct {
		Name       string
		Language   struct{ Code string }
		Components []struct {
			Type       string
			Parameters []struct{ Type, Text string }
		}
	}

	Status    string
	MessageID string                `json:"message_id"`
	Typing    struct{ Type string } `json:"typing_indicator"`
}

var (
	phone        = regexp.MustCompile(`^\+\d+$`) // without the plus, Meta may add a country code
	userID       = regexp.MustCompile(`^[A-Z]{2}\.[A-Za-z0-9.]+$`)
	badParameter = regexp.MustCompile(`^$|[\n\t]| {5}`)
)

func (s *Server) takeMessage(r *http.Request) ([]byte, Refusal) {
	var m request
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&m); err != nil || m.Product != "whatsapp" || r.Header.Get("Content-Type") != "application/json" {
		return nil, invalid(fmt.Sprint("this is not JSON for the product whatsapp: ", err))
	}
	if m.Status != "" {
		return s.takeTyping(&m)
	}
	if refusal, refused := s.nextRefusal(); refused {
		return nil, refusal
	}

	sent := Sent{ID: s.newMessageID(), To: cmp.Or(m.To, m.Recipient), Tag: m.Tag, Type: m.Type}
	if problem := s.readContent(&m, &sent); problem != "" {
		return nil, invalid(problem)
	}
	select {
	case s.chat(sent.To) <- sent:
		return fmt.Appendf(nil, `{"messaging_product":"whatsapp","messages":[{"id":%q}]}`, sent.ID), Refusal{}
	default:
		return nil, Refusal{Code: 131056, Details: "too many messages wait for this customer"}
	}
}

// readContent fills in what a message holds, and says what is wrong with it, if anything.
func (s *Server) readContent(m *request, sent *Sent) (problem string) {
	var found bool
	switch {
	case !phone.MatchString(m.To) && (m.To != "" || !userID.MatchString(m.Recipient)):
		return "neither is to a phone number, nor recipient a user ID"
	case len(m.Tag) > 512:
		return "biz_opaque_callback_data is too long"
	case m.Type == "text":
		if sent.Text = m.Text.Body; strings.TrimSpace(sent.Text) == "" || units(sent.Text) > 4096 {
			return "the text is blank, or too long"
		}
	case m.Type == "template":
		return readTemplate(m, sent)
	case m.Type == "image":
		sent.File, _ = s.file(m.Image.ID)
		if sent.File.MIME != "image/jpeg" && sent.File.MIME != "image/png" || len(sent.File.Data) > 5<<20 {
			return "an image is an uploaded JPEG or PNG of at most 5 MB"
		}
	case m.Type == "document":
		sent.Filename = m.Document.Filename
		if sent.File, found = s.file(m.Document.ID); !found {
			return "the document was not uploaded"
		}
	default:
		return "the type is unknown"
	}
	return ""
}

func readTemplate(m *request, sent *Sent) (problem string) {
	sent.Template, sent.Language = m.Template.Name, m.Template.Language.Code
	for _, component := range m.Template.Components {
		for _, p := range component.Parameters {
			if component.Type != "body" || p.Type != "text" || badParameter.MatchString(p.Text) {
				return "a parameter is text in the body, with no line break, tab or five spaces"
			}
			sent.Parameters = append(sent.Parameters, p.Text)
		}
	}
	if sent.Template == "" || sent.Language == "" || units(strings.Join(sent.Parameters, "")) > 1024 {
		return "the template has no name or language, or is too long"
	}
	return ""
}

func (s *Server) takeTyping(m *request) ([]byte, Refusal) {
	if m.Status != "read" || m.Typing.Type != "text" || !strings.HasPrefix(m.MessageID, "wamid.") {
		return nil, invalid("typing needs the status read, a message_id and an indicator of type text")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.typed = append(s.typed, m.MessageID)
	return []byte(`{"success":true}`), Refusal{}
}

func (s *Server) newMessageID() string { return fmt.Sprint("wamid.", s.ids.Add(1)) }

func units(text string) int { return len(utf16.Encode([]rune(text))) }

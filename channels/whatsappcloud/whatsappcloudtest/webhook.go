package whatsappcloudtest

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Customer is a person on WhatsApp. One of UserID and Phone may be empty.
type Customer struct {
	UserID         string // such as US.41
	Phone          string // digits only
	Name, Username string
}

// Subscribe registers a webhook, which must answer Meta's challenge.
func (s *Server) Subscribe(t testing.TB, webhook string) {
	t.Helper()
	address := webhook + "?hub.mode=subscribe&hub.challenge=1158201444&hub.verify_token=" + VerifyToken
	status, answer := s.do(t, http.MethodGet, address, nil, "")
	require.Equal(t, http.StatusOK, status, answer)
	require.Equal(t, "1158201444", answer)
	s.webhook = webhook
}

// Say posts a customer's text, which must be acknowledged.
func (s *Server) Say(t testing.TB, from Customer, text string) {
	t.Helper()
	s.Notify(t, s.Message(from, Text(text)))
}

// Notify posts changes in one notification, which must be acknowledged.
func (s *Server) Notify(t testing.TB, changes ...Object) {
	t.Helper()
	require.Equal(t, http.StatusOK, s.Post(t, Notification(changes...)))
}

// Post signs a body, posts it to the webhook and returns the HTTP status.
func (s *Server) Post(t testing.TB, body []byte) int {
	t.Helper()
	return s.PostSigned(t, body, Signature(body, AppSecret))
}

// PostSigned is Post with any X-Hub-Signature-256.
func (s *Server) PostSigned(t testing.TB, body []byte, signature string) int {
	t.Helper()
	status, _ := s.do(t, http.MethodPost, s.webhook, body, signature)
	return status
}

func (s *Server) do(t testing.TB, method, address string, body []byte, signature string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, bytes.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "X-Hub-Signature-256": {signature}}
	response, err := s.client.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	read, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(read)
}

// Signature is the X-Hub-Signature-256 of a body.
func Signature(body []byte, appSecret string) string {
	mac := hmac.New(sha256.New, []byte(appSecret))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// Notification is the body of a post, with an entry for each change.
func Notification(changes ...Object) []byte {
	entries := make([]Object, len(changes))
	for i, change := range changes {
		entries[i] = Object{"id": "900", "changes": []Object{change}}
	}
	return encode(Object{"object": "whatsapp_business_account", "entry": entries})
}

// Change is news of a number, where the value has members such as messages or statuses.
func Change(phoneNumberID, field string, value Object) Object {
	whole := Object{"messaging_product": "whatsapp", "metadata": Object{"phone_number_id": phoneNumberID}}
	maps.Copy(whole, value)
	return Object{"field": field, "value": whole}
}

// Content is what a message of some type holds, such as a location.
func Content(kind string, value any) Object { return Object{"type": kind, kind: value} }

// Text is the content of a text message.
func Text(words string) Object { return Content("text", Object{"body": words}) }

// Message is the change for a customer's new message. The content may also replace members such as its timestamp.
func (s *Server) Message(from Customer, content Object) Object {
	return Change(PhoneNumberID, "messages", s.value("messages", "from", from, content))
}

// Echo is the change for what staff sent to a customer from the Business app.
func (s *Server) Echo(to Customer, content Object) Object {
	echo := Object{"from": "15550100000"}
	maps.Copy(echo, content)
	return Change(PhoneNumberID, "smb_message_echoes", s.value("message_echoes", "to", to, echo))
}

func (s *Server) value(list, role string, c Customer, content Object) Object {
	message := Object{"id": s.newMessageID(), "timestamp": fmt.Sprint(time.Now().Unix())}
	person := Object{"profile": Object{"name": c.Name, "username": c.Username}}
	if c.Phone != "" {
		message[role], person["wa_id"] = c.Phone, c.Phone
	}
	if c.UserID != "" {
		message[role+"_user_id"], person["user_id"] = c.UserID, c.UserID
	}
	maps.Copy(message, content)
	return Object{"contacts": []Object{person}, list: []Object{message}}
}

// Status is the change for a message that is sent, delivered, read or played, or failed for these reasons.
func Status(of Sent, status string, reasons ...Refusal) Object {
	item := Object{"id": of.ID, "status": status, "timestamp": fmt.Sprint(time.Now().Unix())}
	if of.Tag != "" {
		item["biz_opaque_callback_data"] = of.Tag
	}
	var faults []Object
	for _, reason := range reasons {
		faults = append(faults, reason.fault())
		item["errors"] = faults
	}
	return Change(PhoneNumberID, "messages", Object{"statuses": []Object{item}})
}

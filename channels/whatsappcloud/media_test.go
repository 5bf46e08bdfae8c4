package whatsappcloud_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/whatsappcloud"
	fake "switchboard/channels/whatsappcloud/whatsappcloudtest"
	"switchboard/conversation"
)

func (s *shop) fetch(t *testing.T, id string) error {
	body, err := s.Fetch(t.Context(), channels.Attachment{Medium: channels.Photo, Ref: []byte(id)})
	if err != nil {
		return err
	}
	return body.Close()
}

// elsewhere answers in place of every host but the API's, and notes what it was asked for.
type elsewhere struct {
	api   string
	next  http.RoundTripper
	asked []string
}

func (e *elsewhere) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.HasPrefix(r.URL.String(), e.api+"/") {
		return e.next.RoundTrip(r)
	}
	e.asked = append(e.asked, r.URL.String())
	answer := httptest.NewRecorder()
	if r.URL.Path == "/moved" {
		http.Redirect(answer, r, "https://files.example/1", http.StatusFound)
	}
	return answer.Result(), nil
}

func TestTheTokenIsShownOnlyToMetasMediaHosts(t *testing.T) {
	var hosts elsewhere
	s := open(t, func(o *whatsappcloud.Options) {
		hosts = elsewhere{api: o.APIURL, next: o.Client.Transport}
		o.Client = &http.Client{Transport: &hosts}
	})
	at := func(address string) error { return s.fetch(t, s.meta.Keep(fake.File{URL: address})) }
	for _, address := range []string{
		"https://files.example/1", "http://lookaside.fbsbx.com/1", "https://lookaside.fbsbx.com.example/1", "https://notfbsbx.com/1",
		"https://lookaside.fbsbx.com@files.example/1", s.meta.URL[:len(s.meta.URL)-1] + "/1", "/1", "%",
	} {
		assert.Equal(t, channels.Permanent, failure(t, at(address)), address)
	}
	require.NoError(t, at("https://lookaside.fbsbx.com/1"))
	require.Error(t, at("https://lookaside.fbsbx.com/moved"))
	assert.Equal(t, []string{"https://lookaside.fbsbx.com/1", "https://lookaside.fbsbx.com/moved"}, hosts.asked)
}

func TestAFetchIsWorthRepeatingUnlessTheFileIsGone(t *testing.T) {
	s := open(t)
	id := s.meta.Keep(fake.File{})
	s.meta.Refuse(fake.Refusal{}, fake.Refusal{Status: http.StatusNotFound, Page: "the address has expired"})
	assert.Equal(t, channels.Temporary, failure(t, s.fetch(t, id)))
	require.NoError(t, s.fetch(t, id))

	err := s.fetch(t, "404")
	assert.Equal(t, channels.Permanent, failure(t, err))
	assert.ErrorContains(t, err, "7 days")
}

func (s *shop) sendFile(t *testing.T, to channels.Recipient, mime string, size int) error {
	part := conversation.Part{Key: key, File: &conversation.File{Name: "a \"file\"\r\n", MIME: mime}}
	return s.Send(t.Context(), to, channels.Outgoing{Part: part, Data: make([]byte, size)})
}

func TestAFileGoesAsAPhotoOnlyIfWhatsAppTakesItAsOne(t *testing.T) {
	s := open(t)
	for _, c := range []struct {
		mime           string
		size           int
		kind, uploaded string
	}{
		{"image/png", 10, "image", "image/png"},
		{"image/png", 6 << 20, "document", "image/png"},
		{"image/webp", 10, "document", "image/webp"},
		{"text/csv; charset=utf-8", 10, "document", "text/plain"},
		{"a/b\r\nX-Header: 1", 10, "document", "application/octet-stream"},
	} {
		require.NoError(t, s.sendFile(t, anaAfter(0), c.mime, c.size))
		sent := s.meta.Next(t, ana)
		assert.Equal(t, []any{c.kind, c.uploaded, c.size, key}, []any{sent.Type, sent.File.MIME, len(sent.File.Data), sent.Tag})
	}
}

func TestAFileThatWasNotSentSaysWhetherItMayBe(t *testing.T) {
	s := open(t, withTemplate)
	assert.Equal(t, channels.Permanent, failure(t, s.sendFile(t, anaAfter(25*time.Hour), "image/png", 10)))
	s.meta.Refuse(fake.Refusal{Drop: true}, fake.Refusal{Code: 131053})
	assert.Equal(t, channels.Temporary, failure(t, s.sendFile(t, anaAfter(0), "image/png", 10)), "a broken upload reached no customer")
	assert.Equal(t, channels.Permanent, failure(t, s.sendFile(t, anaAfter(0), "image/png", 10)))
	assert.Zero(t, s.meta.Unread(ana))
}

package webchat_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/conversation"
)

var note = channeltest.File{Name: "note.txt", MIME: "text/plain", Data: []byte("size 54")}

func TestAFileIsAPhotoOnlyByItsBytes(t *testing.T) {
	s, photo := newSite(t), channeltest.Sample(channels.Photo).Data
	for _, c := range []struct {
		sent channeltest.File
		want channels.Attachment
	}{
		{channeltest.File{Name: "a", MIME: "text/html", Data: photo}, channels.Attachment{Medium: channels.Photo, Name: "a", MIME: "image/jpeg"}},
		{channeltest.File{Name: "../a.png", MIME: "image/png", Data: []byte("<html>")}, channels.Attachment{Medium: channels.Document, Name: "a.png", MIME: "text/html"}},
		{channeltest.File{Name: "a\u202e.svg", MIME: "image/svg+xml", Data: []byte("<svg>")}, channels.Attachment{Medium: channels.Document, Name: "a.svg", MIME: "image/svg+xml"}},
		{channeltest.File{Data: []byte("OggS\x00")}, channels.Attachment{Medium: channels.Voice, Name: "file", MIME: "audio/ogg"}},
		{
			channeltest.File{Name: strings.Repeat("ñ", 300) + ".webm", MIME: "audio/webm;codecs=opus", Data: []byte{1}},
			channels.Attachment{Medium: channels.Voice, Name: strings.Repeat("ñ", 195) + ".webm", MIME: "audio/webm"},
		},
	} {
		require.Equal(t, http.StatusNoContent, s.upload(1, "/reset\r\nit", c.sent).Code)
		stored := s.Next(t)
		c.want.Data, c.want.Size = c.sent.Data, int64(len(c.sent.Data))
		assert.Equal(t, c.want, *stored.Attachment)
		assert.Equal(t, "/reset\nit", stored.Text)
		assert.Equal(t, channels.Text, stored.Kind, "a caption is no command")
	}
}

func TestBadUploadsAreRefusedAndStoreNothing(t *testing.T) {
	s := newSite(t)
	unread, cut := s.uploading(1, "", note), s.uploading(1, "", note)
	unread.ContentLength, unread.Body = 1<<30, io.NopCloser(iotest.ErrReader(errors.New("it was read")))
	cut.Body = io.NopCloser(io.LimitReader(cut.Body, cut.ContentLength-10))
	large := make([]byte, conversation.MaxFileSize+1<<17)
	undeclared := s.uploading(1, "", channeltest.File{Data: large})
	undeclared.ContentLength = -1
	for request, reason := range map[*http.Request]string{
		unread: "too_large", undeclared: "too_large", cut: "malformed",
		s.uploading(1, "", channeltest.File{Data: large[:conversation.MaxFileSize+1]}): "too_large",
		s.uploading(1, "", channeltest.File{Name: "a"}):                                "empty_file",
		s.uploading(1, "hello"):                                        "malformed",
		s.uploading(1, "", note, note):                                 "malformed",
		s.uploading(1, "\xff", note):                                   "malformed",
		s.uploading(1, strings.Repeat("a", 4001), note):                "too_long",
		s.request(1, http.MethodPost, "/files", message("1", "hello")): "malformed",
	} {
		assert.Contains(t, s.serve(request).Body.String(), reason)
	}
	assert.Empty(t, s.Offered())
	assert.Equal(t, http.StatusNoContent, s.upload(1, "", channeltest.File{Data: large[:conversation.MaxFileSize]}).Code)
}

func TestAFileIsServedAsMereBytesAndOnlyToItsVisitor(t *testing.T) {
	s := newSite(t)
	page := channeltest.File{Name: "a.html", MIME: "text/html", Data: []byte("<script>alert(1)</script>")}
	require.Equal(t, http.StatusNoContent, s.upload(1, "", page).Code)
	v := s.watch(1)
	assert.Equal(t, "a.html", v.waiting[0].Files[0].Name)
	s.reply(s.Next(t), "thanks")

	route := "/files/" + v.read(2)[0].Files[0].ID
	served := s.get(1, route)
	assert.Equal(t, page.Data, served.Body.Bytes())
	for name, want := range map[string]string{
		"Content-Type": "application/octet-stream", "Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff",
		"Content-Security-Policy": "default-src 'none'; sandbox", "Cache-Control": "no-store",
	} {
		assert.Equal(t, want, served.Header().Get(name))
	}
	assert.Equal(t, http.StatusNotFound, s.get(2, route).Code)
}

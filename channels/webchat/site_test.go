package webchat_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/webchat"
	"switchboard/conversation"
	"switchboard/texts"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const path = "/c/front-desk"

// store is what the gateways of a test share.
type store struct {
	*channeltest.Gateway
	sites        []*site
	reads, notes atomic.Int64
	lossy        atomic.Bool // no note arrives
}

// site is the chat on one gateway. It needs no network, so it runs on a fake clock and requests can be from any address.
type site struct {
	*store
	t       *testing.T
	chat    *webchat.Chat
	mux     *http.ServeMux
	texts   texts.Catalogue
	address string // of the visitors
}

func mount(t *testing.T, shared *store) *site {
	s := &site{store: shared, t: t, mux: http.NewServeMux(), address: "192.0.2.1"}
	s.chat = webchat.New(webchat.Options{
		Name: "site", Token: "front-desk", Title: "Bikes & <Co>", Notice: "Not a language model.",
		Texts: func() texts.Catalogue { return s.texts }, AgentName: strings.ToUpper,
	})
	s.chat.Mount(s.mux, s)
	shared.sites = append(shared.sites, s)
	return s
}

func newSites(t *testing.T, count int) []*site {
	shared := &store{Gateway: channeltest.NewGateway()}
	for range count {
		mount(t, shared)
	}
	for _, s := range shared.sites {
		go s.chat.Receive(t.Context(), s)
	}
	return shared.sites
}

func newSite(t *testing.T) *site { return newSites(t, 1)[0] }

func (s *site) Transcript(ctx context.Context, of conversation.Address, from int64, limit int) ([]conversation.Line, []channels.Message, error) {
	s.reads.Add(1)
	return s.Gateway.Transcript(ctx, of, from, limit)
}

func (s *site) Relay(_ context.Context, note []byte) {
	s.notes.Add(1)
	for _, other := range s.sites {
		if other != s && !s.lossy.Load() {
			other.chat.Relayed(note)
		}
	}
}

func (s *site) from(address string) *site {
	moved := *s
	moved.address = address
	return &moved
}

func secretOf(visitor channeltest.Customer) string { return fmt.Sprintf("%032d", visitor) }

func (s *site) request(visitor channeltest.Customer, method, route, body string) *http.Request {
	request := httptest.NewRequestWithContext(s.t.Context(), method, path+route, strings.NewReader(body))
	request.RemoteAddr = s.address + ":1234"
	request.Header.Set("Authorization", "Bearer "+secretOf(visitor))
	request.Header.Set("X-Forwarded-For", rand.Text())
	return request
}

func (s *site) serve(request *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	s.mux.ServeHTTP(response, request)
	return response
}

func (s *site) get(visitor channeltest.Customer, route string) *httptest.ResponseRecorder {
	return s.serve(s.request(visitor, http.MethodGet, route, ""))
}

func message(id, text string) string {
	body, _ := json.Marshal(map[string]string{"id": id, "text": text})
	return string(body)
}

func (s *site) post(visitor channeltest.Customer, body string) *httptest.ResponseRecorder {
	return s.serve(s.request(visitor, http.MethodPost, "/messages", body))
}

func (s *site) hello(visitor channeltest.Customer) *httptest.ResponseRecorder {
	return s.post(visitor, message(rand.Text(), "hello"))
}

// hear posts words, and returns them as they were stored.
func (s *site) hear(visitor channeltest.Customer, text string) channels.Message {
	s.t.Helper()
	require.Equal(s.t, http.StatusNoContent, s.post(visitor, message(rand.Text(), text)).Code)
	return s.Next(s.t)
}

func (s *site) reply(to channels.Message, markdown string) {
	require.NoError(s.t, s.Reply(s.t.Context(), s.chat, to, markdown))
}

func to(m channels.Message) channels.Recipient { return channels.Recipient{Contact: m.From} }

func (s *site) uploading(visitor channeltest.Customer, caption string, files ...channeltest.File) *http.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(s.t, form.WriteField("id", rand.Text()))
	require.NoError(s.t, form.WriteField("text", caption))
	for _, file := range files {
		part, err := form.CreatePart(textproto.MIMEHeader{"Content-Disposition": {multipart.FileContentDisposition("file", file.Name)}, "Content-Type": {file.MIME}})
		require.NoError(s.t, err)
		_, err = part.Write(file.Data)
		require.NoError(s.t, err)
	}
	require.NoError(s.t, form.Close())
	request := s.request(visitor, http.MethodPost, "/files", body.String())
	request.Header.Set("Content-Type", form.FormDataContentType())
	return request
}

func (s *site) upload(visitor channeltest.Customer, caption string, files ...channeltest.File) *httptest.ResponseRecorder {
	return s.serve(s.uploading(visitor, caption, files...))
}

type bubble struct {
	By, Text, HTML, Name string
	Reset                bool
	Files                []struct {
		ID, Name string
		Medium   channels.Medium
	}
}

// view is what a stream has shown so far.
type view struct {
	t      *testing.T
	events *bufio.Reader
	close  func()
	raw    string

	lines, waiting []bubble
	seen           int // how many of the lines nextReply has passed
	draft          string
	typing         bool
}

// pipe is a response that is read while it is written.
type pipe struct {
	*httptest.ResponseRecorder
	to io.Writer
}

func (p pipe) Write(data []byte) (int, error) { return p.to.Write(data) }

// watch opens a stream, and reads its first event.
func (s *site) watch(visitor channeltest.Customer) *view {
	ctx, cancel := context.WithCancel(s.t.Context())
	out, in := io.Pipe()
	context.AfterFunc(ctx, func() { _ = out.Close() })
	go func() {
		s.mux.ServeHTTP(pipe{httptest.NewRecorder(), in}, s.request(visitor, http.MethodGet, "/events", "").WithContext(ctx))
		_ = in.Close()
	}()
	v := &view{t: s.t, events: bufio.NewReader(out), close: cancel}
	require.True(s.t, v.next())
	return v
}

func (v *view) next() (open bool) {
	data, err := v.events.ReadString('\n')
	if err != nil {
		return false
	}
	var event struct {
		Transcript *struct {
			Whole          bool
			Lines, Waiting []bubble
		}
		Draft  string
		Typing bool
	}
	v.raw += data
	require.NoError(v.t, json.Unmarshal([]byte(strings.TrimPrefix(data, "data: ")), &event))
	if news := event.Transcript; news != nil {
		if news.Whole {
			v.lines = nil
		}
		v.lines, v.waiting = append(v.lines, news.Lines...), news.Waiting
	}
	v.draft, v.typing = event.Draft, event.Typing
	_, err = v.events.ReadString('\n')
	return err == nil
}

// until gives up after a few events, since a stream that has no news still sends them.
func (v *view) until(done func() bool) {
	v.t.Helper()
	for events := 0; !done(); events++ {
		require.True(v.t, events < 10 && v.next(), "the stream showed only %s", v.raw)
	}
}

// read waits for so many lines, and returns all that there are.
func (v *view) read(lines int) []bubble {
	v.t.Helper()
	v.until(func() bool { return len(v.lines) >= lines })
	return v.lines
}

func (v *view) nextReply() bubble {
	v.t.Helper()
	for {
		v.seen++
		if line := v.read(v.seen)[v.seen-1]; line.By != "visitor" {
			return line
		}
	}
}

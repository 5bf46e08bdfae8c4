package whatsapp_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.mau.fi/whatsmeow"
	waBinary "go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/store/sqlstore"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"
	"go.uber.org/goleak"

	"switchboard/channels"
	"switchboard/channels/channeltest"
	"switchboard/channels/whatsapp"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a number, the server that it connects to, and the phones that write to it.
type fixture struct {
	testing.TB
	*server
	options whatsapp.Options
	number  *whatsapp.Number
	gateway *channeltest.Gateway
	stop    func()
	log     logBuffer

	fakeClock bool

	phoneStore *sqlstore.Container
	phones     map[types.JID]*store.Device
	stanzas    int
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{TB: t, server: &server{files: map[string][]byte{}}, phones: map[types.JID]*store.Device{}}
	f.options = whatsapp.Options{Name: "phone", DataDir: t.TempDir(), MaxAge: 24 * time.Hour, Groups: "off", Log: slog.New(slog.NewTextHandler(&f.log, nil))}
	var err error
	f.phoneStore, err = sqlstore.New(t.Context(), "sqlite", "file:"+filepath.Join(t.TempDir(), "phones.db")+"?_pragma=foreign_keys(1)&_pragma=synchronous(OFF)", nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.phoneStore.Close()) })
	return f
}

// unlinked runs a test on a fake clock, with a number that receives but has no phone.
func unlinked(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.fakeClock = true
		f.start()
		test(f)
	})
}

// linked is unlinked, with the shop's phone linked.
func linked(t *testing.T, test func(*fixture)) {
	unlinked(t, func(f *fixture) {
		f.link(shop)
		test(f)
	})
}

func (f *fixture) newNumber() *whatsapp.Number {
	number := whatsapp.New(f.options)
	number.UseSocket(f.accept)
	return number
}

func (f *fixture) start() {
	f.number, f.gateway = f.newNumber(), channeltest.NewGateway()
	f.stop = f.gateway.Receive(f, f.number)
}

func (f *fixture) restart() {
	f.stop()
	f.start()
	f.gateway.AwaitUp(f)
}

// scan is a phone taking a code.
func (f *fixture) scan(owner person) {
	socket := f.latest()
	f.enrol(socket.client.Store, owner, 7)
	socket.dispatch(&events.PairSuccess{})
	socket.internals().HandleStreamError(socket.ctx, &waBinary.Node{Tag: "stream:error", Attrs: waBinary.Attrs{"code": "515"}})
}

func (f *fixture) link(owner person) {
	phone, err := f.number.Pair(f.Context(), "", func(channels.PairCode) { f.scan(owner) })
	require.NoError(f, err)
	require.Equal(f, "+"+owner.phone.User, phone)
}

// hear delivers a stanza that must be acknowledged, and returns what it added to the store.
func (f *fixture) hear(node *waBinary.Node) []channels.Message {
	f.Helper()
	before := len(f.gateway.Messages())
	require.True(f, f.deliver(node), "it is acknowledged")
	return f.gateway.Messages()[before:]
}

func (f *fixture) hearOne(node *waBinary.Node) channels.Message {
	f.Helper()
	heard := f.hear(node)
	require.Len(f, heard, 1)
	return heard[0]
}

// serveMedia puts the server's files on loopback, which needs the real clock.
func (f *fixture) serveMedia() {
	media := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var file []byte
		if f.with(func() { file = f.files[r.URL.Path] }); file == nil {
			w.WriteHeader(http.StatusGone)
		}
		_, _ = w.Write(file)
	}))
	f.Cleanup(media.Close)
	f.mediaURL = media.URL
}

func (f *fixture) media(file channeltest.File, caption string) *waE2E.Message {
	switch file.Medium {
	case channels.Photo:
		at := f.host(file.Data, whatsmeow.MediaImage)
		return &waE2E.Message{ImageMessage: &waE2E.ImageMessage{
			Caption: &caption, Mimetype: &file.MIME, DirectPath: &at.DirectPath, MediaKey: at.MediaKey, FileSHA256: at.FileSHA256, FileEncSHA256: at.FileEncSHA256,
		}}
	case channels.Voice:
		at := f.host(file.Data, whatsmeow.MediaAudio)
		return &waE2E.Message{AudioMessage: &waE2E.AudioMessage{
			PTT: new(true), Mimetype: &file.MIME, DirectPath: &at.DirectPath, MediaKey: at.MediaKey, FileSHA256: at.FileSHA256, FileEncSHA256: at.FileEncSHA256,
		}}
	}
	at := f.host(file.Data, whatsmeow.MediaDocument)
	return &waE2E.Message{DocumentWithCaptionMessage: &waE2E.FutureProofMessage{Message: &waE2E.Message{DocumentMessage: &waE2E.DocumentMessage{
		Caption: &caption, FileName: &file.Name,
		Mimetype: &file.MIME, DirectPath: &at.DirectPath, MediaKey: at.MediaKey, FileSHA256: at.FileSHA256, FileEncSHA256: at.FileEncSHA256,
	}}}}
}

type logBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (l *logBuffer) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.Write(line)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.String()
}

func requireFailure(t require.TestingT, want channels.Failure, err error) {
	var failure *channels.SendError
	require.ErrorAs(t, err, &failure)
	require.Equal(t, want, failure.Failure, err.Error())
}

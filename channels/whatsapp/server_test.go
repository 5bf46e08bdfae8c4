package whatsapp_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"
	"go.mau.fi/whatsmeow/util/cbcutil"
	"go.mau.fi/whatsmeow/util/hkdfutil"

	"switchboard/channels/whatsapp"
)

// server stands in for WhatsApp's servers, behind the channel's socket.
type server struct {
	mu       sync.Mutex
	current  *socket
	logins   int
	dialErr  error // fails every connection
	mute     bool  // logins get no answer
	sendErr  error // fails the next send
	sent     []sent
	notices  []string          // presence and read receipts
	users    map[string]person // by phone number as asked for
	files    map[string][]byte // encrypted, by path
	mediaURL string
}

type sent struct {
	to      types.JID
	id      types.MessageID
	message *waE2E.Message
}

// socket is one connection to the server.
type socket struct {
	*server
	client *whatsmeow.Client
	ctx    context.Context
}

func (s *server) accept(client *whatsmeow.Client) whatsapp.Socket {
	return &socket{server: s, client: client}
}

// with reads or changes the server's state.
func (s *server) with(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *server) latest() (latest *socket) {
	s.with(func() { latest = s.current })
	return latest
}

func (s *server) loginCount() (n int) {
	s.with(func() { n = s.logins })
	return n
}

func (s *server) notice(format string, args ...any) error {
	s.with(func() { s.notices = append(s.notices, fmt.Sprintf(format, args...)) })
	return nil
}

//nolint:staticcheck // deprecated only to warn off programs that are not tests
func (s *socket) internals() *whatsmeow.DangerousInternalClient { return s.client.DangerousInternals() }

func (s *socket) dispatch(event any) (handled bool) { return !s.internals().DispatchEvent(event) }

func (s *socket) ConnectContext(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ctx, s.current = ctx, s
	paired := s.client.Store.ID != nil
	if paired {
		s.logins++
	}
	switch {
	case s.dialErr != nil || s.mute:
	case paired:
		s.dispatch(&events.Connected{})
	default:
		s.dispatch(&events.QR{Codes: []string{"qr-1", "qr-2", "qr-3"}})
	}
	return s.dialErr
}

func (s *socket) Disconnect() { s.client.Disconnect() }

func (s *socket) PairPhone(_ context.Context, phone string, _ bool, _ whatsmeow.PairClientType, _ string) (string, error) {
	return "CODE-" + phone[len(phone)-4:], nil
}

func (s *socket) SendMessage(_ context.Context, to types.JID, message *waE2E.Message, extra ...whatsmeow.SendRequestExtra) (_ whatsmeow.SendResponse, err error) {
	if to.Device > 0 {
		return whatsmeow.SendResponse{}, whatsmeow.ErrRecipientADJID
	}
	s.with(func() {
		if err, s.sendErr = s.sendErr, nil; err == nil {
			s.sent = append(s.sent, sent{to, extra[0].ID, message})
		}
	})
	return whatsmeow.SendResponse{}, err
}

func (s *socket) SendPresence(_ context.Context, state types.Presence) error {
	return s.notice("%s", state)
}

func (s *socket) SendChatPresence(_ context.Context, chat types.JID, state types.ChatPresence, _ types.ChatPresenceMedia) error {
	return s.notice("%s in %s", state, chat)
}

func (s *socket) MarkRead(_ context.Context, ids []types.MessageID, _ time.Time, chat, sender types.JID, _ ...types.ReceiptType) error {
	return s.notice("read %s of %s in %s", strings.Join(ids, ","), sender, chat)
}

func (s *socket) Upload(_ context.Context, data []byte, kind whatsmeow.MediaType) (whatsmeow.UploadResponse, error) {
	return s.host(data, kind), nil
}

// host encrypts a file as WhatsApp's clients do, and keeps it.
func (s *server) host(data []byte, kind whatsmeow.MediaType) whatsmeow.UploadResponse {
	hash := sha256.Sum256(data)
	key := slices.Clone(hash[:])
	slices.Reverse(key)
	keys := hkdfutil.SHA256(key, nil, []byte(kind), 112)
	encrypted, _ := cbcutil.Encrypt(keys[16:48], keys[:16], slices.Clone(data))
	signature := hmac.New(sha256.New, keys[48:80])
	signature.Write(keys[:16])
	signature.Write(encrypted)
	encrypted = append(encrypted, signature.Sum(nil)[:10]...)
	encryptedHash := sha256.Sum256(encrypted)

	path := fmt.Sprintf("/v/%x", encryptedHash[:8])
	s.with(func() { s.files[path] = encrypted })
	return whatsmeow.UploadResponse{DirectPath: path, MediaKey: key, FileSHA256: hash[:], FileEncSHA256: encryptedHash[:], FileLength: uint64(len(data))}
}

// Download is whatsmeow's own, but for the choice of a host.
func (s *socket) Download(ctx context.Context, file whatsmeow.DownloadableMessage) ([]byte, error) {
	return s.internals().DownloadAndDecrypt(ctx, s.mediaURL+file.GetDirectPath(),
		file.GetMediaKey(), whatsmeow.GetMediaType(file), file.GetFileEncSHA256(), file.GetFileSHA256())
}

func (s *socket) IsOnWhatsApp(_ context.Context, phones []string) ([]types.IsOnWhatsAppResponse, error) {
	user, found := s.users[phones[0]]
	return []types.IsOnWhatsAppResponse{{Query: phones[0], IsIn: found, JID: user.lid, PhoneNumber: user.phone}}, nil
}

func (s *socket) GetGroupInfo(context.Context, types.JID) (*types.GroupInfo, error) {
	return &types.GroupInfo{GroupName: types.GroupName{Name: "Riders"}}, nil
}

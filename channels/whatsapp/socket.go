package whatsapp

import (
	"context"
	"net/http"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"
)

// socket is the part of a whatsmeow.Client that talks to WhatsApp's servers. Tests replace it, and keep the rest.
type socket interface {
	ConnectContext(ctx context.Context) error
	Disconnect()
	PairPhone(ctx context.Context, phone string, notify bool, kind whatsmeow.PairClientType, name string) (string, error)

	SendMessage(ctx context.Context, to types.JID, message *waE2E.Message, extra ...whatsmeow.SendRequestExtra) (whatsmeow.SendResponse, error)
	SendPresence(ctx context.Context, state types.Presence) error
	SendChatPresence(ctx context.Context, chat types.JID, state types.ChatPresence, media types.ChatPresenceMedia) error
	MarkRead(ctx context.Context, ids []types.MessageID, at time.Time, chat, sender types.JID, kind ...types.ReceiptType) error

	Upload(ctx context.Context, data []byte, kind whatsmeow.MediaType) (whatsmeow.UploadResponse, error)
	Download(ctx context.Context, file whatsmeow.DownloadableMessage) ([]byte, error)

	IsOnWhatsApp(ctx context.Context, phones []string) ([]types.IsOnWhatsAppResponse, error)
	GetGroupInfo(ctx context.Context, group types.JID) (*types.GroupInfo, error)
}

// newClient makes a client for one connection. Its background work ends with ctx.
func (r *receiver) newClient(ctx context.Context, device *store.Device) *whatsmeow.Client {
	client := whatsmeow.NewClient(device, libraryLog{r.log})
	client.BackgroundEventCtx = ctx
	client.SetMediaHTTPClient(&http.Client{Transport: cappedTransport{http.DefaultTransport}})

	// Receive reconnects, since whatsmeow's own pauses grow without limit.
	client.EnableAutoReconnect = false
	client.DisableLoginAutoReconnect = true

	// A message is acknowledged only after the handler has succeeded, and until then can be decrypted again.
	client.SynchronousAck = true
	client.EnableDecryptedEventBuffer = true

	client.UseRetryMessageStore = true          // a phone that could not decrypt a reply may ask again after a restart
	client.SetForceActiveDeliveryReceipts(true) // the second grey tick
	return client
}

package whatsapp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"

	"switchboard/channels"
	"switchboard/conversation"
)

// maxDownload leaves room for the padding and signature of an encrypted file.
const maxDownload = conversation.MaxFileSize + 64

// remoteFile is where an attachment is, and how to decrypt it. Its JSON is an Attachment.Ref, and so part of the stored format.
type remoteFile struct {
	Type          whatsmeow.MediaType `json:"type"`
	Path          string              `json:"path"`
	Key           []byte              `json:"key"`
	Hash          []byte              `json:"hash"`
	EncryptedHash []byte              `json:"encrypted_hash"`
}

func (f remoteFile) GetMediaType() whatsmeow.MediaType { return f.Type }
func (f remoteFile) GetDirectPath() string             { return f.Path }
func (f remoteFile) GetMediaKey() []byte               { return f.Key }
func (f remoteFile) GetFileSHA256() []byte             { return f.Hash }
func (f remoteFile) GetFileEncSHA256() []byte          { return f.EncryptedHash }

// mediaMessage is a photo, recording or document.
type mediaMessage interface {
	whatsmeow.DownloadableMessage
	GetMimetype() string
	GetFileLength() uint64
}

func attach(medium channels.Medium, m mediaMessage, name string) *channels.Attachment {
	file := remoteFile{whatsmeow.GetMediaType(m), m.GetDirectPath(), m.GetMediaKey(), m.GetFileSHA256(), m.GetFileEncSHA256()}
	ref, _ := json.Marshal(file) // strings and bytes always encode
	return &channels.Attachment{Medium: medium, Name: name, MIME: m.GetMimetype(), Size: int64(min(m.GetFileLength(), math.MaxInt64)), Ref: ref}
}

// Fetch downloads and decrypts an attachment.
func (n *Number) Fetch(ctx context.Context, attachment channels.Attachment) (io.ReadCloser, error) {
	var file remoteFile
	if err := json.Unmarshal(attachment.Ref, &file); err != nil {
		return nil, permanent(fmt.Errorf("reading a stored WhatsApp attachment: %w", err))
	}
	if attachment.Size > conversation.MaxFileSize {
		return nil, permanent(errTooLarge)
	}
	c, err := n.online()
	if err != nil {
		return nil, err
	}
	data, err := c.socket.Download(ctx, file)
	if _, capped := errors.AsType[*http.MaxBytesError](err); capped || len(data) > conversation.MaxFileSize {
		return nil, permanent(errTooLarge)
	}
	if err != nil {
		return nil, classifyDownload(err)
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

var errTooLarge = fmt.Errorf("the file is larger than %d MB", conversation.MaxFileSize>>20)

// cappedTransport bounds downloads, which whatsmeow reads whole however small the sender said that they were.
type cappedTransport struct{ http.RoundTripper }

func (t cappedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxDownload)
	}
	return response, err
}

// upload puts a file on WhatsApp's servers, and returns the message that points to it.
func (c *connection) upload(ctx context.Context, file *conversation.File, data []byte) (*waE2E.Message, error) {
	kind := whatsmeow.MediaDocument
	if file.MIME == "image/jpeg" || file.MIME == "image/png" { // phones show no other kind as a photo
		kind = whatsmeow.MediaImage
	}
	at, err := c.socket.Upload(ctx, data, kind)
	if err != nil {
		return nil, err
	}
	if kind == whatsmeow.MediaImage {
		return &waE2E.Message{ImageMessage: &waE2E.ImageMessage{
			Mimetype: &file.MIME, URL: &at.URL, DirectPath: &at.DirectPath, FileLength: &at.FileLength,
			MediaKey: at.MediaKey, FileSHA256: at.FileSHA256, FileEncSHA256: at.FileEncSHA256,
		}}, nil
	}
	return &waE2E.Message{DocumentMessage: &waE2E.DocumentMessage{
		FileName: &file.Name, Title: &file.Name,
		Mimetype: &file.MIME, URL: &at.URL, DirectPath: &at.DirectPath, FileLength: &at.FileLength,
		MediaKey: at.MediaKey, FileSHA256: at.FileSHA256, FileEncSHA256: at.FileEncSHA256,
	}}, nil
}

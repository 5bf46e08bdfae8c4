package telegram

import (
	"cmp"
	"context"
	"io"
	"net/http"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"switchboard/channels"
)

// maxPhoto is the most bytes that Telegram takes as a photo.
const maxPhoto = 10 << 20

// Fetch opens an attachment. It asks for a new link each time, since links expire.
func (b *Bot) Fetch(ctx context.Context, attachment channels.Attachment) (io.ReadCloser, error) {
	var link struct {
		Path string `json:"file_path"`
	}
	err := b.api.call(ctx, "getFile", tgbotapi.Params{"file_id": string(attachment.Ref)}, &link)
	switch {
	case err == nil:
		return b.api.download(ctx, link.Path)
	case failureOf(err).says(http.StatusBadRequest, "temporarily unavailable"):
		return nil, err
	}
	return nil, classify(err)
}

func (b *Bot) sendFile(ctx context.Context, to *destination, part channels.Outgoing) error {
	upload := func(method, field string) error {
		return to.follow(func(params tgbotapi.Params) error {
			data := tgbotapi.FileBytes{Name: cmp.Or(part.File.Name, field), Bytes: part.Data}
			return b.api.await(ctx, fileTimeout, method, params, nil, tgbotapi.RequestFile{Name: field, Data: data})
		})
	}
	var err error
	photo := mediumOf(part.File.MIME) == channels.Photo && len(part.Data) <= maxPhoto
	if photo {
		err = upload("sendPhoto", "photo")
	}
	if !photo || failureOf(err).verdict.Code == http.StatusBadRequest { // such as a picture that is too narrow
		err = upload("sendDocument", "document")
	}
	if err != nil {
		return classify(err)
	}
	return nil
}

package webchat

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
	"unicode"

	"switchboard/channels"
	"switchboard/conversation"
)

const (
	maxUpload = conversation.MaxFileSize + maxBody // a file, its caption and the form around them
	maxName   = 200                                // characters; a longer one loses its start
	maxType   = 127
)

// upload takes a file with its caption. The limits go by the length that is declared, so a refusal reads nothing.
func (c *Chat) upload(w http.ResponseWriter, r *http.Request, v *visit) *refusal {
	size := r.ContentLength
	if size > maxUpload {
		return fileTooLarge
	} else if size < 0 {
		size = maxUpload
	}
	if refused := c.limits.spend(&v.bill, messages, 1); refused != nil {
		return refused
	}
	if refused := c.limits.spend(&v.bill, uploadedBytes, int(size)); refused != nil {
		return refused
	}
	if !c.inTransit.TryAcquire(size) {
		return notNow
	}
	defer c.inTransit.Release(size)

	r.Body = http.MaxBytesReader(w, r.Body, size)
	sent, err := readForm(r, size)
	_, oversized := errors.AsType[*http.MaxBytesError](err)
	switch {
	case oversized || sent.file != nil && sent.file.Size > conversation.MaxFileSize:
		return fileTooLarge
	case err != nil || sent.file == nil:
		return badRequest
	case sent.file.Size == 0:
		return &refusal{status: http.StatusBadRequest, why: emptyFile}
	}
	message, refused := newMessage(sent.id, sent.text, sent.file)
	if refused != nil {
		return refused
	}
	return c.accept(w, r, v, message)
}

type form struct {
	id, text string
	file     *channels.Attachment
}

// readForm reads all fields into one buffer, so a request holds no more than its size, and nothing goes to disk.
func readForm(r *http.Request, size int64) (sent form, _ error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return sent, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	for {
		part, err := parts.NextPart()
		if err == io.EOF { // not errors.Is, since a form that is cut short wraps it
			return sent, nil
		} else if err != nil {
			return sent, err
		}
		start := buffer.Len()
		if _, err := buffer.ReadFrom(part); err != nil {
			return sent, err
		}
		switch value, field := buffer.Bytes()[start:], part.FormName(); {
		case field == "id":
			sent.id = string(value)
		case field == "text":
			sent.text = strings.ReplaceAll(string(value), "\r\n", "\n") // a browser's form has these
		case field == "file" && sent.file == nil:
			sent.file = attachment(part, value)
		default:
			return sent, errors.New("unexpected field")
		}
	}
}

// attachment takes a file for a photo only by its bytes, and for anything else at its sender's word.
func attachment(part *multipart.Part, data []byte) *channels.Attachment {
	mimeType, _, _ := strings.Cut(http.DetectContentType(data), ";")
	claimed, _, err := mime.ParseMediaType(part.Header.Get("Content-Type"))
	credible := err == nil && len(claimed) <= maxType && claimed != "application/octet-stream" && mediumOf(claimed) != channels.Photo
	if credible && mediumOf(mimeType) != channels.Photo {
		mimeType = claimed
	} else if mimeType == "application/ogg" {
		mimeType = "audio/ogg"
	}
	return &channels.Attachment{Medium: mediumOf(mimeType), Name: plainName(part.FileName()), MIME: mimeType, Size: int64(len(data)), Data: data}
}

// plainName drops the characters with which a name could break a line or disguise its ending.
func plainName(name string) string {
	kept := []rune(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, name))
	return cmp.Or(string(kept[max(len(kept)-maxName, 0):]), "file")
}

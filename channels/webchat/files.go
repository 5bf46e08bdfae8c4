package webchat

import (
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"switchboard/channels"
	"switchboard/conversation"
)

const (
	minDownload  = 512 << 10 // what even a small or missing file counts as, since each is a read of the store
	downloadTime = 2 * time.Minute
)

// photoTypes are the images that hold no script.
var photoTypes = []string{"image/jpeg", "image/png", "image/gif", "image/webp"}

func mediumOf(mimeType string) channels.Medium {
	switch {
	case slices.Contains(photoTypes, mimeType):
		return channels.Photo
	case strings.HasPrefix(mimeType, "audio/"):
		return channels.Voice
	}
	return channels.Document
}

// shownFile is a file as the page gets it. It has no ID while its message waits.
type shownFile struct {
	ID     string          `json:"id,omitempty"`
	Name   string          `json:"name"`
	Size   int64           `json:"size"`
	Medium channels.Medium `json:"medium"`
}

func show(file conversation.File) shownFile {
	return shownFile{ID: file.ID, Name: file.Name, Size: file.Size, Medium: mediumOf(file.MIME)}
}

// download serves a file of the visitor's session as mere bytes, whatever it claims to be, so no browser runs it.
func (c *Chat) download(w http.ResponseWriter, r *http.Request, v *visit) *refusal {
	if refused := c.limits.spend(&v.bill, downloadedBytes, minDownload); refused != nil {
		return refused
	}
	data, err := c.gateway.File(r.Context(), v.Address, r.PathValue("id"))
	if errors.Is(err, fs.ErrNotExist) {
		return &refusal{status: http.StatusNotFound, why: noFile}
	} else if err != nil || !c.inTransit.TryAcquire(int64(len(data))) {
		return notNow
	}
	defer c.inTransit.Release(int64(len(data)))
	c.limits.owe(&v.bill, downloadedBytes, max(len(data)-minDownload, 0))

	header := w.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", "attachment")
	header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	header.Set("Content-Length", strconv.Itoa(len(data)))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(downloadTime)) // a writer without deadlines still writes
	_, _ = w.Write(data)                                                             // fails only if the browser has gone
	return nil
}

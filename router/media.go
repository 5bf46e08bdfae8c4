package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"switchboard/agents"
	"switchboard/channels"
	"switchboard/conversation"
	"switchboard/sessions"
)

const (
	maxReaders = 16
	readTime   = 2 * time.Minute // for one attachment
	readTries  = 3
)

var errTooLarge = fmt.Errorf("it is larger than %d MB", conversation.MaxFileSize>>20)

// reading is what came of an attachment.
type reading struct {
	files   []conversation.File // it, if it could be fetched
	extract string
	problem string // why agents cannot read it
}

func (r reading) fill(line *conversation.Line) {
	if r.extract != "" {
		line.Files, line.Extract, line.Problem = r.files, r.extract, r.problem
	}
}

// weight is how much of a window to keep for an attachment that is not yet read.
func (w *worker) weight(a *channels.Attachment) int {
	switch {
	case a == nil:
		return 0
	case a.Medium == channels.Document:
		return w.team.Limits.WindowChars / 3
	}
	return agents.FileSize
}

// readBatch reads the attachments of the next batch, and returns its length. Each is stored at once, to leave memory.
func (w *worker) readBatch() (int, error) {
	for i, n := 0, w.batch(); ; i++ {
		if i >= n || w.flooded(0) && w.state.Begun == nil {
			return n, nil
		}
		it, position := w.inbox[i], w.first+int64(i)
		if _, done := w.readings[position]; done || it.Attachment == nil || w.route.door.refusal(w.contact, it.Author) != "" {
			continue
		}
		r, err := w.read(&it)
		if err != nil {
			return 0, err
		}
		if w.readings == nil {
			w.readings = map[int64]reading{}
		}
		w.readings[position], n = r, w.batch()
	}
}

// read fails only if the worker must stop.
func (w *worker) read(it *item) (r reading, _ error) {
	if w.readers.Acquire(w.ctx, 1) != nil {
		return r, errInterrupted
	}
	defer w.readers.Release(1)
	ctx, cancel := context.WithTimeout(w.ctx, readTime)
	defer cancel()

	data, failure := w.fetch(ctx, it)
	if failure == nil {
		file := fileOf(*it.Attachment, data)
		if r.files = it.Files; r.files == nil {
			change := sessions.Change{State: w.state}
			r.files = []conversation.File{keep(&change.Blobs, file)}
			if _, err := w.write(change); err != nil {
				return r, err
			}
		}
		r.extract, failure = w.extract(ctx, it.Attachment.Medium, file, r.files[0])
	}
	if w.ctx.Err() != nil {
		return r, errInterrupted
	}
	if medium := string(it.Attachment.Medium); failure != nil {
		r.extract, r.problem = "[a "+medium+" that could not be read]", "the "+medium+" could not be read: "+failure.Error()
	}
	return r, nil
}

func (w *worker) fetch(ctx context.Context, it *item) ([]byte, error) {
	fetcher, fetches := w.route.Channel.(channels.Fetcher)
	switch {
	case len(it.Files) > 0:
		return w.blob(ctx, it.Files[0].ID)
	case it.Attachment.Size > conversation.MaxFileSize:
		return nil, errTooLarge
	case !fetches:
		return nil, errors.New("the channel cannot fetch it")
	}
	return backoff.Retry(ctx, func() ([]byte, error) {
		body, err := fetcher.Fetch(ctx, *it.Attachment)
		if failure, ok := errors.AsType[*channels.SendError](err); ok && failure.Failure == channels.Permanent {
			return nil, backoff.Permanent(err)
		} else if err != nil {
			return nil, err
		}
		defer body.Close() //nolint:errcheck // it is only read
		data, err := io.ReadAll(io.LimitReader(body, conversation.MaxFileSize+1))
		if len(data) > conversation.MaxFileSize {
			return nil, backoff.Permanent(errTooLarge)
		}
		return data, err
	}, backoff.WithMaxTries(readTries))
}

// extract is what agents read of a file.
func (w *worker) extract(ctx context.Context, medium channels.Medium, a agents.Attachment, file conversation.File) (string, error) {
	switch isPhoto := agents.IsPhoto(file); {
	case isPhoto && w.team.Sees():
		return "[photo]", nil
	case isPhoto:
		return "", errors.New("no agent of the team has vision")
	case medium == channels.Photo:
		return "", errors.New("models take JPEG, PNG and WebP pictures of up to 5 MB")
	case medium == channels.Voice:
		words, err := w.transcribe(ctx, a)
		return "[voice note] " + words, err
	case w.options.ReadDocument == nil:
		return "", errors.New("this gateway reads no documents")
	}
	text, err := w.options.ReadDocument(ctx, a.Name, a.MIME, a.Data, w.team.Limits.WindowChars/3)
	return "[document " + a.Name + "]\n" + text, err
}

func (w *worker) transcribe(ctx context.Context, a agents.Attachment) (string, error) {
	switch {
	case w.team.Transcriber == nil:
		return "", errors.New("the team has no transcription_model")
	case w.team.Service.Switch != "" || w.exhausted(w.team) != "":
		return "", errors.New("the team is not to call any model now")
	}
	words, err := backoff.Retry(ctx, func() (string, error) {
		words, err := w.team.Transcriber.Transcribe(ctx, a.Name, a.MIME, a.Data)
		if failure, ok := errors.AsType[*agents.ModelError](err); err != nil && (!ok || !failure.Temporary) {
			err = backoff.Permanent(err)
		}
		return words, err
	}, backoff.WithMaxTries(readTries))
	if words = strings.TrimSpace(words); err == nil && words == "" {
		err = errors.New("no words were heard in it")
	}
	return words, err
}

// fileOf names an attachment's bytes. Whether it is a picture is for the bytes to say, not the sender.
func fileOf(a channels.Attachment, data []byte) agents.Attachment {
	mime := a.MIME
	if sniffed := http.DetectContentType(data); mime == "" || strings.HasPrefix(mime, "image/") || strings.HasPrefix(sniffed, "image/") {
		mime = sniffed
	}
	return agents.Attachment{Name: cmp.Or(a.Name, string(a.Medium)), MIME: mime, Data: data}
}

// keep adds a file's bytes to those that a write stores.
func keep(blobs *[]sessions.Blob, a agents.Attachment) conversation.File {
	file := a.File()
	*blobs = append(*blobs, sessions.Blob{Name: file.ID, Data: a.Data})
	return file
}

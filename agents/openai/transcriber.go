package openai

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	sdk "github.com/sashabaranov/go-openai"
)

const maxAudioBytes = 25_000_000

// audioExtensions gives the extension by which providers know a format, from a MIME subtype or another extension.
// They go by the file's name alone, and refuse the .oga of a Telegram voice note.
var audioExtensions = map[string]string{
	"ogg": "ogg", "oga": "ogg", "opus": "ogg",
	"mp3": "mp3", "mpeg": "mp3", "mpga": "mp3",
	"mp4": "mp4", "m4a": "m4a", "webm": "webm", "flac": "flac",
	"wav": "wav", "wave": "wav",
	"aac": "aac", "amr": "amr", // not at OpenAI, but at some others
}

// Transcriber implements agents.Transcriber.
type Transcriber struct {
	server *server
	model  string
}

// NewTranscriber returns a model that turns speech into text.
func NewTranscriber(options Options) (*Transcriber, error) {
	server, err := newServer(options)
	if err != nil {
		return nil, err
	}
	return &Transcriber{server, options.Model}, nil
}

// Transcribe implements agents.Transcriber. The provider is not told the file's name. Silence gives an empty text.
func (t *Transcriber) Transcribe(ctx context.Context, name, mime string, audio []byte) (string, error) {
	var transcript struct {
		Text *string `json:"text"`
		trouble
	}
	err := t.server.attempt(ctx, func(ctx context.Context, call *exchange) error {
		extension := audioExtension(name, mime)
		switch {
		case len(audio) == 0:
			return errors.New("the recording is empty")
		case len(audio) > maxAudioBytes:
			return fmt.Errorf("the recording is larger than %d MB", maxAudioBytes/1_000_000)
		case extension == "":
			return fmt.Errorf("a recording of type %q cannot be transcribed", mime)
		}
		request := sdk.AudioRequest{Model: t.model, FilePath: "voice." + extension, Reader: bytes.NewReader(audio), Format: sdk.AudioResponseFormatJSON}
		if _, err := call.library().CreateTranscription(ctx, request); err != nil {
			return err
		}
		if err := call.decode(call.whole, "transcript", &transcript); err != nil || transcript.Text != nil {
			return err
		}
		return temporary("the answer holds no transcript")
	})
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(*transcript.Text), nil
}

func audioExtension(name, mime string) string {
	mime, _, _ = strings.Cut(strings.ToLower(mime), ";")
	subtype := strings.TrimPrefix(path.Base(strings.TrimSpace(mime)), "x-")
	return cmp.Or(audioExtensions[subtype], audioExtensions[strings.TrimPrefix(strings.ToLower(path.Ext(name)), ".")])
}

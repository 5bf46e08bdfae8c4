package openaitest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
)

const maxAudioBytes = 25 << 20

var audioName = regexp.MustCompile(`\.(flac|mp3|mp4|mpeg|mpga|m4a|ogg|wav|webm)$`)

// Recording is a file that was sent to be transcribed. Its transcript is its own bytes, so a test's audio is plain text.
type Recording struct {
	Model, Name string
	Audio       []byte
}

// Recordings returns the well-formed recordings so far, oldest first.
func (s *Server) Recordings() []Recording {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.recordings)
}

func (s *Server) transcribe(r *http.Request, body []byte) (Reply, error) {
	r.Body = io.NopCloser(bytes.NewReader(body))
	file, header, err := r.FormFile("file")
	if err != nil {
		return Reply{}, fmt.Errorf("file: %w", err)
	}
	defer func() { _ = file.Close() }()
	audio, err := io.ReadAll(file)
	switch format := r.FormValue("response_format"); {
	case err != nil:
		return Reply{}, err
	case r.FormValue("model") == "":
		return Reply{}, errors.New("no model is named")
	case format != "" && format != "json":
		return Reply{}, fmt.Errorf("response_format %q is not supported", format)
	case !audioName.MatchString(header.Filename):
		return Reply{}, fmt.Errorf("the format of %q is not supported", header.Filename)
	case len(audio) == 0 || len(audio) > maxAudioBytes:
		return Reply{}, errors.New("the recording is empty or too large")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recordings = append(s.recordings, Recording{r.FormValue("model"), header.Filename, audio})
	return Reply{Body: encode(object{"text": string(audio)})}, nil
}

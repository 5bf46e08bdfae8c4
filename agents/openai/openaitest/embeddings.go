package openaitest

import (
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
)

// OpenAI's limits, for the worst of texts, in which each byte is a token.
const (
	maxInputs        = 2048
	maxInputTokens   = 8192
	maxRequestTokens = 300_000
)

const dimensions = 64

// Vector is the embedding that a Server gives a text: a count of its words, so texts are near if they share some.
func Vector(text string) []float32 {
	vector := make([]float32, dimensions)
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		vector[crc32.ChecksumIEEE([]byte(word))%dimensions]++
	}
	return vector
}

// Batches returns the inputs of each well-formed request for embeddings so far, oldest first.
func (s *Server) Batches() [][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.batches)
}

// embed answers in reverse, since only the index says which vector is which.
func (s *Server) embed(_ *http.Request, body []byte) (Reply, error) {
	var request struct {
		Model string
		Input []string
	}
	switch err := decodeStrictly(body, &request); {
	case err != nil:
		return Reply{}, err
	case request.Model == "":
		return Reply{}, errors.New("no model is named")
	case len(request.Input) == 0 || len(request.Input) > maxInputs || len(strings.Join(request.Input, "")) > maxRequestTokens:
		return Reply{}, errors.New("the request has no input, or too much")
	}
	var data []object
	for i, text := range slices.Backward(request.Input) {
		if strings.TrimSpace(text) == "" || len(text) > maxInputTokens {
			return Reply{}, fmt.Errorf("input %d is empty or too long", i)
		}
		data = append(data, object{"object": "embedding", "index": i, "embedding": Vector(text)})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batches = append(s.batches, request.Input)
	return Reply{Body: encode(object{"object": "list", "model": request.Model, "data": data})}, nil
}

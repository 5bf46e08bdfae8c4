package openai

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/segmentio/encoding/json"
)

// supplement is the bulk of a request. The library's types would drop a temperature of 0 and most fields for
// reasoning, and encode each message and tool two or three times over.
type supplement struct {
	place  string // the field that the library has left empty
	fields any    // a struct with that field, and perhaps more
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// addTo completes a request that the library has built.
func (s supplement) addTo(request *http.Request) error {
	built := make([]byte, request.ContentLength)
	if _, err := io.ReadFull(request.Body, built); err != nil {
		return err
	}
	before, after, found := bytes.Cut(built, []byte(`"`+s.place+`":null`))
	if !found {
		return errors.New("it has no place for the " + s.place)
	}
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	// This encoder is faster than the standard one on text.
	fields, err := json.Append((*buffer)[:0], s.fields, 0)
	if err != nil {
		return err
	}
	*buffer = fields
	body := slices.Concat(before, fields[1:len(fields)-1], after)
	request.ContentLength = int64(len(body))
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	return nil
}

package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	sdk "github.com/sashabaranov/go-openai"
	fast "github.com/segmentio/encoding/json"
)

// What is read, and waited for, after a stream's last event so that its connection can serve again.
const (
	drainBytes = 4 << 10
	drainTime  = 100 * time.Millisecond
)

// exchange carries one request for the library, and keeps what the library would lose: the headers,
// errors of other shapes or under HTTP 200, and the fields that its types lack.
type exchange struct {
	server     *server
	supplement supplement // may be zero
	streaming  bool

	header http.Header
	whole  []byte         // the body, unless it is a stream
	stream io.ReadCloser  // the body, if it is one
	lines  *bufio.Scanner // of the stream
}

// library is a client that talks through this exchange.
func (e *exchange) library() *sdk.Client {
	config := e.server.config
	config.HTTPClient = e
	return sdk.NewClientWithConfig(config)
}

// Do implements the library's HTTPDoer.
func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	maps.Copy(request.Header, e.server.header)
	if e.supplement.fields != nil {
		if err := e.supplement.addTo(request); err != nil {
			return nil, fmt.Errorf("encoding the request: %w", err)
		}
		e.supplement = supplement{} // thousands of calls may be waiting for their answers
	}
	response, err := e.server.client.Do(request)
	if err != nil {
		return nil, transportFailure("sending the request", err)
	}
	e.header = response.Header
	reply, ok := http.MaxBytesReader(nil, response.Body, maxReplyBytes), response.StatusCode/100 == 2

	if ok && response.ContentLength > maxReplyBytes {
		_ = reply.Close()
		return nil, errReplySize
	}
	if ok && e.streaming && strings.HasPrefix(e.header.Get("Content-Type"), "text/event-stream") {
		e.stream, e.lines, response.Body = reply, bufio.NewScanner(reply), http.NoBody
		e.lines.Buffer(nil, maxLineBytes)
		return response, nil
	}
	defer func() { _ = reply.Close() }()
	if !ok {
		text, _ := io.ReadAll(io.LimitReader(reply, maxErrorBytes)) // the status says enough if the rest is lost
		return nil, providerFailure(response.StatusCode, e.header, text)
	}
	if e.whole, err = io.ReadAll(reply); err != nil {
		return nil, transportFailure("reading the answer", err)
	}
	response.Body = io.NopCloser(strings.NewReader("{}")) // the body is decoded once, and not by the library
	return response, nil
}

// decode reads a body, or a piece of a stream, that should be of the named kind.
func (e *exchange) decode(data []byte, kind string, into payload) error {
	switch err := unmarshal(data, into); {
	case errors.Is(err, errItems):
		return err
	case err != nil: // the data stays out of the error, since it may hold the answer or reasoning
		return temporary("the answer (%s) is no %s: %v", e.header.Get("Content-Type"), kind, err)
	case into.failed():
		return e.failure(data)
	}
	return nil
}

// unmarshal reads what is short with a decoder that is several times faster, but has no limit on nesting and quotes data in its errors.
func unmarshal(data []byte, into payload) error {
	const short = 8 << 10
	if len(data) <= short && fast.Unmarshal(data, into) == nil {
		return nil
	}
	return json.Unmarshal(data, into)
}

// failure is an error that came under HTTP 200.
func (e *exchange) failure(data []byte) error { return providerFailure(http.StatusOK, e.header, data) }

// close ends a stream. Abort must interrupt a read of it.
func (e *exchange) close(abort func()) {
	if e.stream == nil {
		return
	}
	timer := time.AfterFunc(drainTime, abort)
	defer timer.Stop()
	_, _ = io.CopyN(io.Discard, e.stream, drainBytes)
	_ = e.stream.Close()
}

// next is the data of a stream's next event, until the next call. The library's reader gives up after a run of keep-alive
// comments, garbles an error that follows one, and loses a last line that has no line break.
func (e *exchange) next() ([]byte, error) {
	for e.lines.Scan() && e.lines.Err() == nil { // the line before a read error is not whole
		data, isData := bytes.CutPrefix(e.lines.Bytes(), []byte("data:"))
		if data = bytes.TrimSpace(data); isData && string(data) == "[DONE]" {
			break
		} else if isData && len(data) > 0 {
			return data, nil
		}
	}
	return nil, cmp.Or(e.lines.Err(), io.EOF)
}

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
	whole  []byte        // the body, unless it is a stream
	stream io.ReadCloser // the body, if it is one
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
		e.stream = reply
		response.Body = io.NopCloser(newDataLines(reply))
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
	switch err := json.Unmarshal(data, into); {
	case errors.Is(err, errItems):
		return err
	case err != nil: // the data stays out of the error, since it may hold the answer or reasoning
		return temporary("the answer (%s) is no %s: %v", e.header.Get("Content-Type"), kind, err)
	case into.failed():
		return e.failure(data)
	}
	return nil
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

// dataLines passes on only the data lines of an event stream. The library gives up after a run of keep-alive
// comments, garbles an error that follows one, and loses a last line that has no line break.
type dataLines struct {
	lines   *bufio.Scanner
	pending bytes.Buffer
}

func newDataLines(body io.Reader) *dataLines {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxLineBytes)
	return &dataLines{lines: lines}
}

func (d *dataLines) Read(p []byte) (int, error) {
	for d.pending.Len() == 0 {
		if !d.lines.Scan() || d.lines.Err() != nil { // the line before a read error is not whole
			return 0, cmp.Or(d.lines.Err(), io.EOF)
		}
		data, isData := bytes.CutPrefix(d.lines.Bytes(), []byte("data:"))
		if data = bytes.TrimSpace(data); !isData || len(data) == 0 {
			continue
		}
		d.pending.WriteString("data:")
		if data[0] == '{' {
			d.pending.WriteString("{ ") // the library keeps to itself a line that starts with {"error":
			data = data[1:]
		}
		d.pending.Write(data)
		d.pending.WriteByte('\n')
	}
	return d.pending.Read(p)
}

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
	"slices"
	"strings"
	"time"

	sdk "github.com/sashabaranov/go-openai"
)

const (
	maxReplyBytes = 16 << 20
	maxErrorBytes = 64 << 10

	// What is read, and waited for, after a stream's last event so that its connection can serve again.
	drainBytes = 4 << 10
	drainTime  = 100 * time.Millisecond
)

// exchange carries one request for the library, and keeps what the library would lose: the headers,
// errors of other shapes or under HTTP 200, and the fields that its types lack.
type exchange struct {
	server     *server
	supplement *supplement // may be nil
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
	if e.supplement != nil {
		if err := e.supplement.addTo(request); err != nil {
			return nil, fmt.Errorf("encoding the request: %w", err)
		}
	}
	response, err := e.server.client.Do(request)
	if err != nil {
		return nil, transportFailure("sending the request", err)
	}
	e.header = response.Header
	reply, ok := http.MaxBytesReader(nil, response.Body, maxReplyBytes), response.StatusCode/100 == 2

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
	if err := json.Unmarshal(data, into); err != nil { // the data stays out of the error, since it may hold the answer or reasoning
		return temporary("the answer (%s) is no %s: %v", e.header.Get("Content-Type"), kind, err)
	}
	if into.failed() {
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

// addTo puts the supplement's fields in the place of the empty messages in a request that the library has built.
func (s *supplement) addTo(request *http.Request) error {
	built := make([]byte, request.ContentLength)
	if _, err := io.ReadFull(request.Body, built); err != nil {
		return err
	}
	before, after, found := bytes.Cut(built, []byte(`"messages":null`))
	if !found {
		return errors.New("it has no place for the messages")
	}
	fields, err := json.Marshal(s)
	if err != nil {
		return err
	}
	body := slices.Concat(before, fields[1:len(fields)-1], after)
	request.ContentLength = int64(len(body))
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	return nil
}

// dataLines passes on only the data lines of an event stream. The library gives up after a run of keep-alive
// comments, garbles an error that follows one, and loses a last line that has no line break.
type dataLines struct {
	lines   *bufio.Scanner
	pending bytes.Buffer
}

func newDataLines(body io.Reader) *dataLines {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, 2*maxReplyBytes) // the body's own cap is reached first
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

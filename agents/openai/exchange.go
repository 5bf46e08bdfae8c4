package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	maxReplyBytes = 16 << 20
	maxErrorBytes = 64 << 10

	// What is read, and waited for, after a stream's last event so that its connection can serve again.
	drainBytes = 4 << 10
	drainTime  = 100 * time.Millisecond
)

// exchange carries one request for the library, and keeps what the library would lose: the headers,
// errors of other shapes or under HTTP 200, and a temperature of 0.
type exchange struct {
	client          *http.Client
	zeroTemperature bool
	streaming       bool

	header http.Header
	whole  []byte        // the body, unless it is a stream
	stream io.ReadCloser // the body, if it is one
}

// Do implements the library's HTTPDoer.
func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	if e.zeroTemperature {
		if err := addZeroTemperature(request); err != nil {
			return nil, err
		}
	}
	response, err := e.client.Do(request)
	if err != nil {
		return nil, transportFailure("sending the request", err)
	}
	e.header = response.Header
	body, ok := http.MaxBytesReader(nil, response.Body, maxReplyBytes), response.StatusCode/100 == 2

	if ok && e.streaming && strings.HasPrefix(e.header.Get("Content-Type"), "text/event-stream") {
		e.stream = body
		response.Body = io.NopCloser(newDataLines(body))
		return response, nil
	}
	defer func() { _ = body.Close() }()
	if !ok {
		text, _ := io.ReadAll(io.LimitReader(body, maxErrorBytes)) // the status says enough if the rest is lost
		return nil, providerFailure(response.StatusCode, e.header, text)
	}
	if e.whole, err = io.ReadAll(body); err != nil {
		return nil, transportFailure("reading the answer", err)
	}
	response.Body = io.NopCloser(strings.NewReader("{}")) // the body is decoded once, and not by the library
	return response, nil
}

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

func addZeroTemperature(request *http.Request) error {
	var encoded bytes.Buffer
	if _, err := io.Copy(&encoded, request.Body); err != nil {
		return err
	}
	body := slices.Concat([]byte(`{"temperature":0,`), encoded.Bytes()[1:])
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

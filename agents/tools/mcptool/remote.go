package mcptool

import (
	"context"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"switchboard/agents/tools"
)

// maxMessage is the SDK's own limit for a message from a child process.
const maxMessage = mcp.DefaultMaxLineLength

// remote is a server that speaks streamable HTTP.
type remote struct {
	mcp.StreamableClientTransport
	wire    context.Context
	headers tools.Values
	pool    *http.Transport
}

func newRemote(wire context.Context, options Options) *remote {
	r := &remote{wire: wire, headers: options.Headers, pool: &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute,
	}}
	r.Endpoint, r.MaxEventSize, r.MaxRetries = string(options.URL), maxMessage, 1
	// A redirect would take the headers elsewhere, or send a call twice.
	r.HTTPClient = &http.Client{Transport: r, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return r
}

func (*remote) explain(err error) error { return err }

func (r *remote) release() { r.pool.CloseIdleConnections() }

type takenKey struct{}

// countTaken counts the requests under a context that got a connection and were not turned away.
// The SDK's errors do not tell whether a call was one of them.
func countTaken(ctx context.Context) (context.Context, *atomic.Int32) {
	taken := new(atomic.Int32)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { taken.Add(1) }})
	return context.WithValue(ctx, takenKey{}, taken), taken
}

// RoundTrip adds the headers, bounds the response, and ends the exchange when the wire is cut.
func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	detach := context.AfterFunc(r.wire, cancel)
	finish := func() {
		detach()
		cancel()
	}
	request = request.Clone(ctx)
	for name, value := range r.headers {
		request.Header.Set(name, string(value))
	}
	response, err := r.pool.RoundTrip(request)
	if err != nil {
		finish()
		return nil, err
	}
	if taken, ok := ctx.Value(takenKey{}).(*atomic.Int32); ok && response.StatusCode/100 == 4 {
		taken.Add(-1)
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if mediaType != "text/event-stream" || response.StatusCode != http.StatusOK {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
	}
	response.Body = body{response.Body, finish}
	return response, nil
}

type body struct {
	io.ReadCloser
	finish func()
}

func (b body) Close() error {
	defer b.finish()
	return b.ReadCloser.Close()
}

package whatsappcloud

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"switchboard/channels"
	"switchboard/secrets"
)

const (
	callTimeout     = 30 * time.Second
	transferTimeout = 2 * time.Minute // for a file
	maxResponse     = 1 << 20
)

// graph makes Graph API calls. Every error from it is a *channels.SendError without the token.
type graph struct {
	base             string // with the version, and a final slash
	token            secrets.Secret
	calls, transfers http.Client
}

func newGraph(options Options) *graph {
	client := *options.Client
	// A redirect could take the token to a host that is not on the list.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	g := &graph{
		base:  strings.TrimRight(options.APIURL, "/") + "/" + options.APIVersion + "/",
		token: options.Token,
		calls: client, transfers: client,
	}
	g.calls.Timeout, g.transfers.Timeout = callTimeout, transferTimeout
	return g
}

// call is a request. It is a POST if it has a body.
type call struct {
	url         string
	contentType string
	body        []byte
}

func (g *graph) get(ctx context.Context, path string, result any) error {
	return g.exchange(ctx, &g.calls, call{url: g.base + path}, result)
}

func (g *graph) post(ctx context.Context, path string, request, result any) error {
	body, _ := json.Marshal(request) // structs of strings always encode
	return g.exchange(ctx, &g.calls, call{g.base + path, "application/json", body}, result)
}

// exchange makes a call that is answered in JSON.
func (g *graph) exchange(ctx context.Context, client *http.Client, c call, result any) error {
	body, err := g.open(ctx, client, c)
	if err != nil {
		return err
	}
	if err := decode(body, result); err != nil {
		return unknown(g.scrub(fmt.Errorf("reading the Graph API's response: %w", err)))
	}
	return nil
}

// open returns the body of a call that succeeds.
func (g *graph) open(ctx context.Context, client *http.Client, c call) (io.ReadCloser, error) {
	var connecting atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connecting.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connecting.Store(false) },
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url, bytes.NewReader(c.body))
	if err != nil {
		return nil, permanent(g.scrub(err))
	}
	request.Header.Set("Authorization", "Bearer "+string(g.token))
	if c.body != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", c.contentType)
	}

	response, err := client.Do(request)
	switch {
	case err != nil && connecting.Load():
		return nil, &channels.SendError{Failure: channels.Temporary, Err: g.scrub(errors.Unwrap(err))}
	case err != nil:
		return nil, unknown(g.scrub(errors.Unwrap(err))) // without the URL, which for media is signed
	case response.StatusCode != http.StatusOK:
		return nil, g.refused(response)
	}
	return response.Body, nil
}

func (g *graph) refused(response *http.Response) *channels.SendError {
	var answer struct {
		Error fault `json:"error"`
	}
	if decode(response.Body, &answer) == nil && answer.Error.Code != nil {
		return g.explain(answer.Error).sendError(response.StatusCode)
	}
	err := fmt.Errorf("the response (HTTP %d) is not the Graph API's: a proxy has failed, or api_url is wrong", response.StatusCode)
	return byStatus(response.StatusCode, channels.Temporary, err)
}

func (g *graph) scrub(err error) error { return secrets.Scrub(err, g.token) }

// decode reads a body to its end, which frees the connection for the next call.
func decode(body io.ReadCloser, result any) error {
	data, err := io.ReadAll(http.MaxBytesReader(nil, body, maxResponse))
	_ = body.Close()
	if err != nil {
		return err
	}
	return json.Unmarshal(data, result)
}

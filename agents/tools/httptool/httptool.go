// Package httptool offers one HTTP request as a tool.
package httptool

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"switchboard/agents"
	"switchboard/agents/tools"
	"switchboard/secrets"
	"switchboard/toolspec/schema"
)

const maxRedirects = 5

// Options describe a tool. URL, Headers and the strings of Body may hold placeholders.
type Options struct {
	Name, Description string
	Parameters        json.RawMessage // a JSON schema; empty for no arguments
	tools.Policy

	Method    string
	URL       secrets.Secret
	Headers   tools.Values
	Body      json.RawMessage // a JSON object, or empty
	Variables tools.Values    // those that went into the settings, to be scrubbed too

	Timeout  time.Duration
	MaxBytes int // of a response that is not a file
}

// Tool is a toolbox of one action.
type Tool struct {
	options  Options
	template *template
	scrubber *tools.Scrubber
	client   *http.Client
	actions  []agents.Action
}

// New makes no request.
func New(options Options) (*Tool, error) {
	parameters, err := schema.Compile(options.Parameters)
	if err != nil {
		return nil, fmt.Errorf("tool %s: read its parameters: %w", options.Name, err)
	}
	t := &Tool{options: options, client: newClient(options.Risk), scrubber: tools.NewScrubber(options.URL, options.Headers, options.Variables)}
	if t.template, err = newTemplate(options, parameters); err != nil {
		return nil, fmt.Errorf("tool %s: %w", options.Name, err)
	}
	t.actions = []agents.Action{{
		Tool: agents.Tool{Name: options.Name, Description: options.Description, Parameters: parameters.Offered},
		Risk: options.Risk, Approval: options.Approval, Check: t.check, Run: t.run,
	}}
	return t, nil
}

// newClient gives each side effect a connection of its own, over HTTP/1.1. On a reused one that breaks,
// net/http would send a GET, or any request with an Idempotency-Key, a second time.
func newClient(risk agents.Risk) *http.Client {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute, Protocols: new(http.Protocols)}
	transport.Protocols.SetHTTP1(true)
	transport.Protocols.SetHTTP2(risk == agents.Read)
	transport.DisableKeepAlives = risk != agents.Read
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		first := via[0]
		sameOrigin := next.URL.Scheme == first.URL.Scheme && next.URL.Host == first.URL.Host
		losesBody := next.Method != via[len(via)-1].Method && next.Response.StatusCode != http.StatusSeeOther
		if risk != agents.Read || !sameOrigin || losesBody || len(via) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// Actions implements agents.Toolbox.
func (t *Tool) Actions(context.Context) ([]agents.Action, error) { return t.actions, nil }

// Close ends the idle connections.
func (t *Tool) Close() error {
	t.client.CloseIdleConnections()
	return nil
}

func (t *Tool) check(call agents.Invocation) error {
	_, err := t.template.request(context.Background(), call)
	return err
}

func (t *Tool) run(ctx context.Context, call agents.Invocation) (agents.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, t.options.Timeout, fmt.Errorf("timed out after %s", t.options.Timeout))
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := t.template.request(ctx, call)
	if err != nil {
		return tools.Failure(err.Error()), nil
	}
	response, err := t.client.Do(request)
	switch {
	case err != nil && connected.Load():
		return t.options.Unsure(fmt.Errorf("the server did not answer: %w", t.scrubber.Error(err)))
	case err != nil:
		return tools.Outage("The server could not be reached, so nothing was done.", t.scrubber.Error(err)), nil
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	return t.result(response)
}

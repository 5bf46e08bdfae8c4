package openai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	sdk "github.com/sashabaranov/go-openai"

	"switchboard/agents"
	"switchboard/secrets"
)

const defaultTimeout = 45 * time.Second

// server is the way to a provider, whatever is asked of it.
type server struct {
	host    string
	client  http.Client
	config  sdk.ClientConfig
	header  http.Header
	timeout time.Duration
	gate    *Gate
	secrets []secrets.Secret
}

// newServer quotes neither the URL nor the key in its errors, since both may be secret.
func newServer(o Options) (*server, error) {
	base, err := url.Parse(o.BaseURL)
	switch {
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, fmt.Errorf("%s: base_url must be an http or https URL, such as https://api.openai.com/v1", o.Name)
	case strings.ContainsAny(o.BaseURL, "?#"):
		return nil, fmt.Errorf("%s: base_url must end with its path, with no ? or #", o.Name)
	case strings.ContainsFunc(string(o.APIKey), unicode.IsControl):
		return nil, fmt.Errorf("%s: api_key holds a line break or another control character", o.Name)
	case o.Model == "":
		return nil, fmt.Errorf("%s: the model has no name", o.Name)
	}
	s := &server{
		host:    base.Host,
		client:  *cmp.Or(o.Client, http.DefaultClient),
		config:  sdk.DefaultConfig(string(o.APIKey)),
		header:  http.Header{},
		timeout: cmp.Or(o.Timeout, defaultTimeout),
		gate:    o.Gate,
		secrets: credentials(o, base.User),
	}
	s.config.BaseURL = o.BaseURL
	for name, value := range o.Headers {
		if value != "" {
			s.header.Set(name, string(value))
		}
	}
	// A redirect would take the customer's words, and perhaps the key, to an address that nobody configured.
	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return s, nil
}

// attempt is send, once the gate has admitted it.
func (s *server) attempt(ctx context.Context, ask func(context.Context, *exchange) error) error {
	if err := s.gate.enter(ctx); err != nil {
		return err
	}
	defer s.gate.leave()
	return s.send(ctx, ask)
}

// send gives ask one exchange within the timeout, and sorts its failure.
func (s *server) send(ctx context.Context, ask func(context.Context, *exchange) error) error {
	bounded, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	call := &exchange{server: s}
	defer call.close(cancel)

	switch err := ask(bounded, call); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case bounded.Err() != nil && errors.Is(err, context.DeadlineExceeded):
		return s.report(temporary("no whole answer within the timeout of %s", s.timeout))
	default:
		return s.report(err)
	}
}

// report makes a failure fit for a log. It names the server; the caller knows the model.
func (s *server) report(err error) error {
	failure := &agents.ModelError{}
	errors.As(err, &failure)
	failure.Err = fmt.Errorf("%s: %s", s.host, scrub(err, s.secrets))
	return failure
}

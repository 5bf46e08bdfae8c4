// Package openai is a model behind any server that speaks OpenAI's chat completions.
package openai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	sdk "github.com/sashabaranov/go-openai"

	"switchboard/agents"
	"switchboard/secrets"
)

const defaultTimeout = 45 * time.Second

// Options describe one model at one provider.
type Options struct {
	Name    string // in the trace, such as "openai/gpt-4.1-mini"
	BaseURL string
	APIKey  secrets.Secret // empty for a server that needs none
	Model   string         // the provider's own name for it
	Timeout time.Duration  // of one attempt, to its last byte; default 45s

	Stream         string // auto (the default: only when the request has a Preview), always or never
	MaxTokensField string // max_tokens (the default) or max_completion_tokens

	// These three are sent only when set.
	MaxOutputTokens int
	Temperature     *float64
	ReasoningEffort string

	// Client lends its connections, and should have no timeout of its own. Default: http.DefaultClient.
	Client *http.Client
}

// Model implements agents.Model.
type Model struct {
	options  Options
	host     string
	client   http.Client
	config   sdk.ClientConfig
	settings sdk.ChatCompletionRequest // what every request holds
	secrets  []secrets.Secret

	// Reasoning with no opening tag looks like an answer until it ends. So streams are previewed only once
	// the model has replied, and only as long as it has never done that.
	replied, startsThinking atomic.Bool
}

// New checks the options. It sends nothing.
func New(options Options) (*Model, error) {
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	base, err := options.check()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Name, err)
	}
	settings, err := options.settings()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Name, err)
	}
	m := &Model{
		options:  options,
		host:     base.Host,
		client:   *cmp.Or(options.Client, http.DefaultClient),
		config:   sdk.DefaultConfig(string(options.APIKey)),
		settings: settings,
		secrets:  credentials(options.APIKey, base.User),
	}
	m.config.BaseURL = options.BaseURL
	// A redirect would take the customer's words, and perhaps the key, to an address that nobody configured.
	m.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return m, nil
}

// check quotes neither the URL nor the key, since both may be secret.
func (o Options) check() (*url.URL, error) {
	base, err := url.Parse(o.BaseURL)
	switch {
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, errors.New("base_url must be an http or https URL, such as https://api.openai.com/v1")
	case strings.ContainsAny(o.BaseURL, "?#"):
		return nil, errors.New("base_url must end with its path, with no ? or #")
	case strings.ContainsFunc(string(o.APIKey), unicode.IsControl):
		return nil, errors.New("api_key holds a line break or another control character")
	case o.Model == "":
		return nil, errors.New("the model has no name")
	case o.Stream != "" && o.Stream != "auto" && o.Stream != "always" && o.Stream != "never":
		return nil, fmt.Errorf("stream must be auto, always or never, not %q", o.Stream)
	}
	return base, nil
}

func (o Options) settings() (sdk.ChatCompletionRequest, error) {
	settings := sdk.ChatCompletionRequest{Model: o.Model, ReasoningEffort: o.ReasoningEffort}
	switch o.MaxTokensField {
	case "", "max_tokens":
		settings.MaxTokens = o.MaxOutputTokens //nolint:staticcheck // deprecated at OpenAI, and the only one that some servers take
	case "max_completion_tokens":
		settings.MaxCompletionTokens = o.MaxOutputTokens
	default:
		return settings, fmt.Errorf("max_tokens_field must be max_tokens or max_completion_tokens, not %q", o.MaxTokensField)
	}
	sample := settings
	if o.Temperature != nil {
		settings.Temperature = float32(*o.Temperature)
		sample.Temperature = max(settings.Temperature, math.SmallestNonzeroFloat32) // the validator takes 0 for unset
	}
	return settings, advise(sdk.NewReasoningValidator().Validate(sample))
}

// advise words the library's objections to a request as the setting to change. Other errors pass through.
func advise(err error) error {
	switch {
	case errors.Is(err, sdk.ErrReasoningModelMaxTokensDeprecated):
		return errors.New("this model refuses max_tokens: set the provider's max_tokens_field to max_completion_tokens")
	case errors.Is(err, sdk.ErrReasoningModelLimitationsOther), errors.Is(err, sdk.ErrReasoningSamplingUnsupported):
		return errors.New("this model does not take that temperature: remove the setting")
	case errors.Is(err, sdk.ErrReasoningToolsRequireResponses):
		return errors.New("over chat completions this model takes no tools, so no handoffs: " +
			"try reasoning_effort: none, or choose another model")
	}
	return err
}

// Name implements agents.Model.
func (m *Model) Name() string { return m.options.Name }

// Complete implements agents.Model. Once ctx has ended it returns ctx's error; any other error is an *agents.ModelError.
func (m *Model) Complete(ctx context.Context, request agents.Request) (agents.Completion, error) {
	attempt, cancel := context.WithTimeout(ctx, m.options.Timeout)
	defer cancel()

	var reply draft
	err := m.ask(attempt, cancel, request, &reply)
	if err == nil {
		m.startsThinking.CompareAndSwap(false, reply.answer.startedThinking)
		m.replied.Store(true)
		return reply.completion(), nil
	}
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case attempt.Err() != nil && errors.Is(err, context.DeadlineExceeded):
		err = m.report(temporary("no whole answer within the timeout of %s", m.options.Timeout))
	default:
		err = m.report(advise(err))
	}
	return agents.Completion{Usage: reply.usage}, err
}

func (m *Model) ask(ctx context.Context, abort func(), request agents.Request, reply *draft) error {
	prompt := m.settings
	prompt.Messages, prompt.Tools = messages(request), tools(request.Tools)

	call := &exchange{client: &m.client, zeroTemperature: m.options.Temperature != nil && prompt.Temperature == 0}
	defer call.close(abort)
	config := m.config
	config.HTTPClient = call
	client := sdk.NewClientWithConfig(config)

	if m.options.Stream == "never" || m.options.Stream != "always" && request.Preview == nil {
		if _, err := client.CreateChatCompletion(ctx, prompt); err != nil {
			return err
		}
		return reply.readWhole(call.whole, call.header)
	}

	call.streaming = true
	prompt.StreamOptions = &sdk.StreamOptions{IncludeUsage: true}
	stream, err := client.CreateChatCompletionStream(ctx, prompt)
	switch {
	case err != nil:
		return err
	case call.whole != nil: // the server chose not to stream
		return reply.readWhole(call.whole, call.header)
	}
	reply.answer.preview, reply.answer.unsure = request.Preview, !m.replied.Load() || m.startsThinking.Load()
	return reply.readStream(stream, call.header)
}

// report makes a failure fit for a log. It names the server; the caller knows the model.
func (m *Model) report(err error) error {
	failure := &agents.ModelError{}
	errors.As(err, &failure)
	failure.Err = fmt.Errorf("%s: %s", m.host, scrub(err, m.secrets))
	return failure
}

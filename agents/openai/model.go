package openai

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	sdk "github.com/sashabaranov/go-openai"

	"switchboard/agents"
	"switchboard/conversation"
	"switchboard/presets"
)

// Model implements agents.Model.
type Model struct {
	options Options
	server  *server
	backend backend

	// Reasoning with no opening tag looks like an answer until it ends. So streams are previewed only once
	// the model has replied, and only as long as it has never done that.
	replied, startsThinking atomic.Bool
}

// backend is one of the two APIs.
type backend interface {
	// ask sends the request, as a stream if the exchange says so, and fills in the reply.
	ask(ctx context.Context, call *exchange, request agents.Request, reply *draft) error
}

// New returns a model that converses.
func New(options Options) (*Model, error) {
	server, err := newServer(options)
	if err != nil {
		return nil, err
	}
	m := &Model{options: options, server: server}
	switch {
	case options.Stream != "" && options.Stream != "auto" && options.Stream != "always" && options.Stream != "never":
		err = fmt.Errorf("stream must be auto, always or never, not %q", options.Stream)
	case options.API == "" || options.API == "chat":
		m.backend, err = newChat(&m.options)
	case options.API == "responses":
		m.backend, err = newResponses(&m.options)
	default:
		err = fmt.Errorf("api must be chat or responses, not %q", options.API)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Name, advise(err))
	}
	return m, nil
}

// Name implements agents.Model.
func (m *Model) Name() string { return m.options.Name }

// Spare reports whether a call would be admitted at once, and leave room for others.
func (m *Model) Spare() bool { return m.server.gate.spare() }

// Cost is the price of some tokens, for a call that ended before the provider had counted them.
func (m *Model) Cost(usage conversation.Usage) float64 { return m.options.Price.of(usage) }

// Complete implements agents.Model.
func (m *Model) Complete(ctx context.Context, request agents.Request) (agents.Completion, error) {
	var reply draft
	err := m.server.attempt(ctx, func(ctx context.Context, call *exchange) error {
		call.streaming = m.options.Stream == "always" || m.options.Stream != "never" && request.Preview != nil
		reply.answer.preview, reply.answer.unsure = request.Preview, !m.replied.Load() || m.startsThinking.Load()
		return advise(m.backend.ask(ctx, call, request, &reply))
	})
	reply.usage.Cost = m.options.Price.of(reply.usage)
	if err != nil {
		return agents.Completion{Usage: reply.usage}, err
	}
	m.startsThinking.CompareAndSwap(false, reply.answer.startedThinking)
	m.replied.Store(true)
	return reply.completion(&m.options), nil
}

func (p Price) of(usage conversation.Usage) float64 {
	cost := float64(usage.Input)*p.Input + float64(usage.Output)*p.Output
	if p.Cached != nil {
		cost += float64(min(usage.Cached, usage.Input)) * (*p.Cached - p.Input)
	}
	return max(0, cost) / 1e6
}

// toolChoice is the library's untyped field of that name, and nil to leave it out.
func (o *Options) toolChoice(request agents.Request) any {
	if request.MustCall && len(request.Tools) > 0 && o.Dialect.Takes(presets.ToolChoice) {
		return "required"
	}
	return nil
}

// validate asks the library whether the model is known to refuse these settings.
func validate(sample sdk.ChatCompletionRequest, temperature *float64) error {
	if temperature != nil {
		sample.Temperature = max(float32(*temperature), math.SmallestNonzeroFloat32) // the validator takes 0 for unset
	}
	return sdk.NewReasoningValidator().Validate(sample)
}

// advise words an objection to a request as the setting to change. Other errors pass through.
func advise(err error) error {
	switch failure, _ := errors.AsType[*agents.ModelError](err); {
	case failure != nil && failure.Overflow:
		return fmt.Errorf("the prompt is too long for the model's context (see the team's window_chars): %w", err)
	case errors.Is(err, sdk.ErrReasoningModelMaxTokensDeprecated):
		return errors.New("this model refuses max_tokens: set the provider's max_tokens_field to max_completion_tokens")
	case errors.Is(err, sdk.ErrReasoningModelLimitationsOther), errors.Is(err, sdk.ErrReasoningSamplingUnsupported):
		return errors.New("this model does not take that temperature: remove the setting")
	case errors.Is(err, sdk.ErrReasoningToolsRequireResponses):
		return errors.New("over chat completions this model takes no tools, so no handoffs: set the provider's api to responses")
	}
	return err
}

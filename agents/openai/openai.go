// Package openai is the models behind any server that speaks OpenAI's APIs: a Model over chat completions or
// responses, a Transcriber and an Embedder.
//
// The constructors check their options and send nothing. Once a call's context has ended it returns that context's
// error; any other error is an *agents.ModelError.
package openai

import (
	"net/http"
	"time"

	"switchboard/presets"
	"switchboard/secrets"
)

// Options describe one model at one provider.
type Options struct {
	Name    string // in the trace, such as "openai/gpt-4.1-mini"
	BaseURL string
	APIKey  secrets.Secret            // empty for a server that needs none
	Headers map[string]secrets.Secret // added to each request, unless empty
	Model   string                    // the provider's own name for it
	Timeout time.Duration             // of one attempt, from its admission to its last byte; default 45s
	Gate    *Gate                     // the provider's; nil for no cap

	// Client lends its connections, and should have no timeout of its own. Default: http.DefaultClient.
	Client *http.Client

	// The rest concerns only a Model.

	API            string // chat (the default) or responses
	Dialect        presets.Dialect
	Stream         string // auto (the default: only when the request has a Preview), always or never
	MaxTokensField string // in chat completions: max_tokens (the default) or max_completion_tokens
	Price          Price

	// These three are sent only when set.
	MaxOutputTokens int
	Temperature     *float64
	ReasoningEffort string
}

// Price is what a million tokens cost.
type Price struct {
	Input  float64
	Cached *float64 // nil: as Input
	Output float64
}

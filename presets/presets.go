// Package presets is what is known about the servers that speak OpenAI's APIs, as one table.
// It imports nothing of the gateway, so that both the configuration's checks and the client can read it.
package presets

import (
	"net/url"
	"slices"
	"strings"
)

// Preset is one kind of server. The zero value is a server of which nothing is known.
type Preset struct {
	Name           string
	BaseURL        string // empty where each customer has their own
	Domain         string // a bare base_url at this host, or under it, is this kind of server
	API            string // responses, or empty for chat completions
	MaxTokensField string // max_completion_tokens, or empty for max_tokens
	Keyless        bool   // it asks for no key unless it is set up to
	Dialect
}

// Dialect is how a server's requests differ from those that most servers take.
type Dialect struct {
	// Reasoning is the one field in which reasoning goes back over chat completions.
	// If it is empty, any but PlainReasoning goes back in the field that it came in.
	Reasoning Field
	// StandIn goes in that field where the server demands it and the history is not the model's own.
	StandIn string
	// Refuses lists the fields that are left out of requests.
	Refuses []Field
}

// Field is the name of a field in a request.
type Field string

// Where reasoning goes back.
const (
	Nowhere          Field = "none"
	ReasoningContent Field = "reasoning_content"
	PlainReasoning   Field = "reasoning"
	ReasoningDetails Field = "reasoning_details"
	ThoughtSignature Field = "extra_content"
)

// What a server may refuse.
const (
	ToolChoice    Field = "tool_choice"
	StreamOptions Field = "stream_options"
)

var table = []Preset{
	{
		Name: "openai", BaseURL: "https://api.openai.com/v1", Domain: "openai.com",
		API: "responses", MaxTokensField: "max_completion_tokens",
		Dialect: Dialect{Reasoning: Nowhere},
	},
	{
		Name: "azure", Domain: "azure.com", MaxTokensField: "max_completion_tokens",
		Dialect: Dialect{Reasoning: Nowhere},
	},
	{
		Name: "anthropic", BaseURL: "https://api.anthropic.com/v1", Domain: "api.anthropic.com",
		Dialect: Dialect{Reasoning: Nowhere},
	},
	{
		Name: "gemini", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", Domain: "generativelanguage.googleapis.com",
		Dialect: Dialect{Reasoning: ThoughtSignature, StandIn: "skip_thought_signature_validator"},
	},
	{
		Name: "openrouter", BaseURL: "https://openrouter.ai/api/v1", Domain: "openrouter.ai",
		Dialect: Dialect{Reasoning: ReasoningDetails},
	},
	{
		Name: "groq", BaseURL: "https://api.groq.com/openai/v1", Domain: "api.groq.com",
		Dialect: Dialect{Reasoning: Nowhere},
	},
	{
		Name: "deepseek", BaseURL: "https://api.deepseek.com/v1", Domain: "api.deepseek.com",
		Dialect: Dialect{Reasoning: ReasoningContent, StandIn: " ", Refuses: []Field{ToolChoice}},
	},
	{
		Name: "mistral", BaseURL: "https://api.mistral.ai/v1", Domain: "api.mistral.ai",
		Dialect: Dialect{Reasoning: Nowhere, Refuses: []Field{StreamOptions}},
	},
	{
		Name: "ollama", BaseURL: "http://127.0.0.1:11434/v1", Keyless: true,
		Dialect: Dialect{Reasoning: PlainReasoning, Refuses: []Field{ToolChoice}},
	},
	{
		Name: "vllm", BaseURL: "http://127.0.0.1:8000/v1", Keyless: true,
		Dialect: Dialect{Reasoning: PlainReasoning},
	},
	{
		// No address, since its usual port is the gateway's own.
		Name: "llamacpp", Keyless: true,
		Dialect: Dialect{Reasoning: ReasoningContent},
	},
}

// Names lists the presets.
func Names() []string {
	names := make([]string, len(table))
	for i, preset := range table {
		names[i] = preset.Name
	}
	return names
}

// Named is the preset of that name, or the zero Preset.
func Named(name string) Preset {
	return find(func(p Preset) bool { return p.Name == name })
}

// At is the preset of the service at that address, or the zero Preset.
func At(baseURL string) Preset {
	u, err := url.Parse(strings.ToLower(baseURL))
	return find(func(p Preset) bool {
		return err == nil && p.Domain != "" && strings.HasSuffix("."+u.Hostname(), "."+p.Domain)
	})
}

func find(match func(Preset) bool) Preset {
	if i := slices.IndexFunc(table, match); i >= 0 {
		return table[i]
	}
	return Preset{}
}

// Takes reports whether a request may hold the field.
func (d Dialect) Takes(field Field) bool { return !slices.Contains(d.Refuses, field) }

// WantsBack reports whether reasoning that came in the field is to be returned in it.
func (d Dialect) WantsBack(field Field) bool {
	return d.Reasoning == field || d.Reasoning == "" && field != PlainReasoning
}

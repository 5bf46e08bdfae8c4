// Package configs is the configuration file: its schema, its strict loader, and the example teams.
//
// The structs drive the loader, through these tags:
//
//	yaml      the key
//	default   what stands for a value that is absent or empty
//	required  the fix to offer when the value is absent or empty
//	min, max  the range of a number or a duration
//	oneof     the words that are allowed
//	format    an entry of formats, for a text or for the keys of a map
//	sparse    an item of the list may be empty, so that a variable can leave it out
//	variant   the value of the `type` key that adds this field's keys to its parent's
package configs

import (
	"strings"
	"time"

	"switchboard/secrets"
)

// Config is a checked configuration file. Its defaults are filled in, its paths are absolute,
// and every name in it refers to something that exists.
type Config struct {
	Host `yaml:",inline"`
	Log  Log `yaml:"log"`
	// PublicURL is where the world reaches the gateway, for webhooks and links. It has no final slash.
	PublicURL string `yaml:"public_url" format:"url"`
	// TrustedProxies are the addresses and ranges whose X-Forwarded-For is believed.
	TrustedProxies []string             `yaml:"trusted_proxies" format:"network" sparse:"true"`
	Providers      map[string]Provider  `yaml:"providers" format:"id"`
	Knowledge      map[string]Knowledge `yaml:"knowledge" format:"id"`
	Tools          map[string]Tool      `yaml:"tools" format:"id"`
	Agents         map[string]Agent     `yaml:"agents" format:"id" required:"add at least one agent"`
	// Teams also holds a team of one, under the agent's ID, for each agent that is not in a team or that a channel names.
	Teams     map[string]Team     `yaml:"teams" format:"id"`
	Channels  map[string]Channel  `yaml:"channels" format:"id"`
	Webhooks  map[string]Webhook  `yaml:"webhooks" format:"id"`
	Schedules map[string]Schedule `yaml:"schedules" format:"id"`

	// Retention is how long a session is kept after its last message; 0 for ever.
	Retention time.Duration `yaml:"retention" min:"0s" max:"876000h"`
	// MaxSessions is how many sessions a gateway works on at once.
	MaxSessions int `yaml:"max_sessions" default:"10000" min:"1" max:"1000000"`
	// MaxConnections is how many HTTP connections a gateway has open at once.
	MaxConnections int `yaml:"max_connections" default:"30000" min:"10" max:"1000000"`
	// APIRate is how many requests a second one key may make of a gateway.
	APIRate int `yaml:"api_rate" default:"20000" min:"1" max:"1000000"`
	// MaxParallel is the most members of one team that work at once.
	MaxParallel int     `yaml:"max_parallel" default:"10" min:"1" max:"50"`
	Tracing     Tracing `yaml:"tracing"`

	source source
}

// Tracing is where runs are sent as OpenTelemetry traces.
type Tracing struct {
	Endpoint string `yaml:"endpoint" format:"url"` // of an OTLP/HTTP collector; empty for none
}

// Filing is where an agent or a team is kept.
type Filing struct {
	Project  string `yaml:"project" format:"project"`
	Folder   string `yaml:"folder"`
	Archived bool   `yaml:"archived"` // left out of lists, and running all the same
}

// Host is where a gateway runs: all that a command needs to find it.
type Host struct {
	Listen  string         `yaml:"listen" default:"127.0.0.1:8080" format:"address"`
	DataDir string         `yaml:"data_dir" default:"data"`
	Redis   secrets.Secret `yaml:"redis" format:"redis_url"` // empty for the embedded store

	// AdminToken is SWITCHBOARD_ADMIN_TOKEN, and empty if the gateway is to make one.
	AdminToken secrets.Secret `yaml:"-"`
}

// Log is what the gateway writes to standard error.
type Log struct {
	Level  string `yaml:"level" default:"info" oneof:"debug info warn error"`
	Format string `yaml:"format" default:"text" oneof:"text json"`
}

// Agent is a specialist.
type Agent struct {
	Name            string   `yaml:"name"` // default: its ID
	Purpose         string   `yaml:"purpose"`
	Instructions    string   `yaml:"instructions"`
	Model           ModelRef `yaml:"model" format:"model" required:"name one as provider/model, such as openai/gpt-4.1-mini"`
	FallbackModel   ModelRef `yaml:"fallback_model" format:"model"`
	Temperature     *float64 `yaml:"temperature" min:"0" max:"2"`              // sent only when set
	MaxOutputTokens int      `yaml:"max_output_tokens" min:"1" max:"10000000"` // sent only when set
	ReasoningEffort string   `yaml:"reasoning_effort"`                         // sent only when set
	Vision          bool     `yaml:"vision"`                                   // its models can see photos
	Knowledge       []string `yaml:"knowledge"`
	Tools           []string `yaml:"tools"`
	Approval        string   `yaml:"approval" oneof:"always never"`
	Role            string   `yaml:"role"` // its part in a discussion
	Context         string   `yaml:"context" default:"full" oneof:"full summary"`
	MaxTokens       int64    `yaml:"max_tokens" min:"1" max:"1000000000"` // per message; none unless set
	Examples        []string `yaml:"examples"`                            // of messages that it should answer
	Filing          `yaml:",inline"`
}

// Briefed reports whether the agent sees only a teammate's brief.
func (a Agent) Briefed() bool { return a.Context == "summary" }

// ModelRef is "provider/model", where the model's own name may hold slashes, or Offline.
type ModelRef string

// Offline is the built-in stand-in for a language model.
const Offline ModelRef = "offline"

// Split gives the provider's ID and the model's name at that provider. Offline splits into "offline" and "".
func (m ModelRef) Split() (provider, model string) {
	provider, model, _ = strings.Cut(string(m), "/")
	return provider, model
}

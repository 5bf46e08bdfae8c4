// Package configs is the configuration file: its schema, its strict loader, and the example team.
//
// The structs drive the loader, through these tags:
//
//	yaml      the key
//	default   what stands for a value that is absent or empty
//	required  the fix to offer when the value is absent or empty
//	min, max  the range of a number or a duration
//	oneof     the words that are allowed
//	format    an entry of formats, for a text or for the keys of a map
//	variant   the value of the `type` key that adds this field's keys to its parent's
package configs

import (
	"strings"
	"time"

	"switchboard/secrets"
	"switchboard/texts"
)

// Config is a checked configuration file. Its defaults are filled in, its paths are absolute,
// and every name in it refers to something that exists.
type Config struct {
	Host `yaml:",inline"`
	Log  Log `yaml:"log"`
	// PublicURL is where the world reaches the gateway, for webhooks and links. It has no final slash.
	PublicURL string `yaml:"public_url" format:"url"`
	// TrustedProxies are the addresses and ranges whose X-Forwarded-For is believed.
	TrustedProxies []string             `yaml:"trusted_proxies" format:"network"`
	Providers      map[string]Provider  `yaml:"providers" format:"id"`
	Knowledge      map[string]Knowledge `yaml:"knowledge" format:"id"`
	Tools          map[string]Tool      `yaml:"tools" format:"id"`
	Agents         map[string]Agent     `yaml:"agents" format:"id" required:"add at least one agent"`
	// Teams also holds a team of one, under the agent's ID, for each agent that is not in a team or that a channel names.
	Teams    map[string]Team    `yaml:"teams" format:"id"`
	Channels map[string]Channel `yaml:"channels" format:"id"`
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
}

// ModelRef is "provider/model", where the model's own name may hold slashes, or Offline.
type ModelRef string

// Offline is the built-in stand-in for a language model.
const Offline ModelRef = "offline"

// Split gives the provider's ID and the model's name at that provider. Offline splits into "offline" and "".
func (m ModelRef) Split() (provider, model string) {
	provider, model, _ = strings.Cut(string(m), "/")
	return provider, model
}

// Team is agents that share a conversation.
type Team struct {
	Name               string                           `yaml:"name"` // default: its ID
	Strategy           string                           `yaml:"strategy" default:"handoff" oneof:"handoff"`
	Members            []string                         `yaml:"members" required:"list the IDs of the agents in this team"`
	DefaultAgent       string                           `yaml:"default_agent"`          // default: the first member
	Instructions       string                           `yaml:"instructions"`           // shared by the members
	Timezone           string                           `yaml:"timezone" default:"UTC"` // an IANA name
	Language           texts.Language                   `yaml:"language" default:"en" format:"language"`
	IdleReset          time.Duration                    `yaml:"idle_reset" min:"0s" max:"8760h"`                    // off unless set
	TakeoverTimeout    time.Duration                    `yaml:"takeover_timeout" default:"2h" min:"1s" max:"8760h"` // of staff silence
	Knowledge          []string                         `yaml:"knowledge"`                                          // shared by the members
	TranscriptionModel ModelRef                         `yaml:"transcription_model" format:"model"`
	Approval           string                           `yaml:"approval" oneof:"always never"`
	ApproveFrom        string                           `yaml:"approve_from" default:"critical" oneof:"read write critical"`
	Limits             Limits                           `yaml:"limits"`
	Messages           map[texts.Key]texts.Translations `yaml:"messages"` // a bare text stands for texts.Every
}

// Limits bound a turn, a session and a day. Only MaxHops may be 0.
type Limits struct {
	MaxHops         int           `yaml:"max_hops" default:"3" min:"0" max:"100"`
	MaxIterations   int           `yaml:"max_iterations" default:"25" min:"1" max:"1000"`
	MaxTokens       int64         `yaml:"max_tokens" default:"200000" min:"1" max:"1000000000"`
	Timeout         time.Duration `yaml:"timeout" default:"2m" min:"1ms" max:"24h"`
	TurnsPerMinute  int           `yaml:"turns_per_minute" default:"30" min:"1" max:"1000000000"`
	DailyTokens     int64         `yaml:"daily_tokens" default:"50000000" min:"1" max:"1000000000000"`
	WindowChars     int           `yaml:"window_chars" default:"24000" min:"1000" max:"10000000"` // of history in a prompt
	ToolResultChars int           `yaml:"tool_result_max_chars" default:"8000" min:"500" max:"1000000"`
}

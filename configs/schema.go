// Package configs is the configuration file: its schema, its strict loader, and the example team.
package configs

import (
	"time"

	"switchboard/secrets"
	"switchboard/texts"
)

// Config is a checked configuration file. Its defaults are filled in, its paths are absolute,
// and every name in it refers to something that exists.
type Config struct {
	Host      `yaml:",inline"`
	Log       Log                  `yaml:"log"`
	Providers map[string]Provider  `yaml:"providers"`
	Knowledge map[string]Knowledge `yaml:"knowledge"`
	Agents    map[string]Agent     `yaml:"agents"`
	// Teams also holds a team of one, under the agent's ID, for each agent that is not in a team or that a channel names.
	Teams    map[string]Team    `yaml:"teams"`
	Channels map[string]Channel `yaml:"channels"`
}

// Host is where a gateway runs: all that a command needs to find it.
type Host struct {
	Listen  string         `yaml:"listen"`   // default 127.0.0.1:8080
	DataDir string         `yaml:"data_dir"` // default data
	Redis   secrets.Secret `yaml:"redis"`    // a redis:// or rediss:// URL; empty for the embedded store

	// AdminToken is SWITCHBOARD_ADMIN_TOKEN, and empty if the gateway is to make one.
	AdminToken secrets.Secret `yaml:"-"`
}

// Log is what the gateway writes to standard error.
type Log struct {
	Level  string `yaml:"level"`  // debug, info (the default), warn or error
	Format string `yaml:"format"` // text (the default) or json
}

// Provider is a server that speaks OpenAI's chat completions.
type Provider struct {
	BaseURL string         `yaml:"base_url"`
	APIKey  secrets.Secret `yaml:"api_key"`
	Timeout time.Duration  `yaml:"timeout"` // of one attempt; default 45s
	// Stream is auto (the default: only when a customer can watch), always or never.
	Stream string `yaml:"stream"`
	// MaxTokensField is the name that this server gives the output cap, max_tokens or max_completion_tokens.
	// The default is max_completion_tokens at OpenAI and Azure, and max_tokens elsewhere.
	MaxTokensField string `yaml:"max_tokens_field"`
}

// Knowledge is a set of files and folders.
type Knowledge struct {
	Paths []string `yaml:"paths"`
}

// Agent is a specialist.
type Agent struct {
	Name            string   `yaml:"name"` // default: its ID
	Purpose         string   `yaml:"purpose"`
	Instructions    string   `yaml:"instructions"`
	Model           ModelRef `yaml:"model"`
	FallbackModel   ModelRef `yaml:"fallback_model"`
	Temperature     *float64 `yaml:"temperature"`       // sent only when set
	MaxOutputTokens int      `yaml:"max_output_tokens"` // sent only when set
	ReasoningEffort string   `yaml:"reasoning_effort"`  // sent only when set
	Knowledge       []string `yaml:"knowledge"`
}

// ModelRef is "provider/model", where the model's own name may hold slashes, or Offline.
type ModelRef string

// Offline is the built-in stand-in for a language model.
const Offline ModelRef = "offline"

// Team is agents that share a conversation.
type Team struct {
	Name         string                           `yaml:"name"`     // default: its ID
	Strategy     string                           `yaml:"strategy"` // handoff
	Members      []string                         `yaml:"members"`
	DefaultAgent string                           `yaml:"default_agent"` // default: the first member
	Instructions string                           `yaml:"instructions"`  // shared by the members
	Timezone     string                           `yaml:"timezone"`      // an IANA name; default UTC
	Language     texts.Language                   `yaml:"language"`      // default en
	IdleReset    time.Duration                    `yaml:"idle_reset"`    // off unless set
	Limits       Limits                           `yaml:"limits"`
	Messages     map[texts.Key]texts.Translations `yaml:"messages"` // a bare text stands for texts.Every
}

// Limits bound a turn, a session and a day. Only MaxHops may be 0.
type Limits struct {
	MaxHops        int           `yaml:"max_hops"`         // default 3
	MaxIterations  int           `yaml:"max_iterations"`   // default 25
	MaxTokens      int64         `yaml:"max_tokens"`       // default 200,000
	Timeout        time.Duration `yaml:"timeout"`          // default 2m
	TurnsPerMinute int           `yaml:"turns_per_minute"` // default 30
	DailyTokens    int64         `yaml:"daily_tokens"`     // default 50,000,000
	WindowChars    int           `yaml:"window_chars"`     // of history in a prompt; default 24,000, at least 1,000
}

// Channel puts a team on a platform. Its `type` decides which other keys it takes, and which one of the pointers is set.
type Channel struct {
	Type     string        `yaml:"type"`
	Team     string        `yaml:"team"`
	Debounce time.Duration `yaml:"debounce"` // a quiet period before a turn; off unless set, at most 1m

	Telegram *Telegram `yaml:"-"`
	Web      *Web      `yaml:"-"`
}

// Telegram is the settings of a channel of type telegram.
type Telegram struct {
	Token  secrets.Secret `yaml:"token"`
	APIURL string         `yaml:"api_url"` // default https://api.telegram.org
}

// Web is the settings of a channel of type web.
type Web struct {
	// Token is the public last part of the chat's address, /c/<token>. Default: one that the gateway makes and keeps.
	Token string `yaml:"token"`
	Title string `yaml:"title"` // default: the team's name
}

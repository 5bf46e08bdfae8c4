package configs

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"switchboard/presets"
	"switchboard/secrets"
)

// Provider is a server that speaks OpenAI's APIs. What the file leaves out is filled in from its preset.
type Provider struct {
	Preset  string                    `yaml:"preset"`
	BaseURL string                    `yaml:"base_url" format:"url"`
	APIKey  secrets.Secret            `yaml:"api_key" format:"credential"`
	API     string                    `yaml:"api" oneof:"chat responses"` // empty means chat
	Headers map[string]secrets.Secret `yaml:"headers"`
	Timeout time.Duration             `yaml:"timeout" default:"45s" min:"1ms" max:"1h"` // of one attempt
	// MaxConcurrent caps one gateway's calls at once, over all of the provider's models.
	MaxConcurrent int `yaml:"max_concurrent" default:"10000" min:"1" max:"1000000"`
	// Stream, when auto, is on only if a customer can watch.
	Stream string `yaml:"stream" default:"auto" oneof:"auto always never"`
	// MaxTokensField is the name that this server gives the output cap in chat completions.
	MaxTokensField string           `yaml:"max_tokens_field" oneof:"max_tokens max_completion_tokens"`
	Prices         map[string]Price `yaml:"prices"` // by the provider's own name for the model
	Project        string           `yaml:"project" format:"project"`

	Dialect presets.Dialect `yaml:"-"`
}

// Price is what a million tokens cost, in any one currency.
type Price struct {
	Input  float64  `yaml:"input" min:"0" max:"1000000000" required:"give the price of a million input tokens"`
	Cached *float64 `yaml:"cached" min:"0" max:"1000000000"` // nil: as Input
	Output float64  `yaml:"output" min:"0" max:"1000000000" required:"give the price of a million output tokens"`
}

// preset is the one that is named, or else that of the service at the address.
func (p Provider) preset() presets.Preset {
	if p.Preset != "" {
		return presets.Named(p.Preset)
	}
	preset := presets.At(p.BaseURL)
	preset.API = "" // a bare base_url means chat completions
	return preset
}

// checkProviders also fills in the defaults that depend on other values.
func (l *loader) checkProviders(c *Config) {
	for _, n := range l.root.child("providers").children {
		provider := c.Providers[n.key]
		preset := provider.preset()
		provider.BaseURL = cmp.Or(provider.BaseURL, preset.BaseURL)
		provider.API = cmp.Or(provider.API, preset.API)
		provider.MaxTokensField = cmp.Or(provider.MaxTokensField, preset.MaxTokensField, "max_tokens")
		provider.Dialect = preset.Dialect
		if len(provider.Headers)+len(provider.Prices) == 0 {
			provider.Headers, provider.Prices = nil, nil
		}
		c.Providers[n.key] = provider

		switch name, address := n.child("preset"), n.child("base_url"); {
		case provider.Preset != "" && preset.Name == "":
			l.unknown(name, "preset", provider.Preset, presets.Names())
		case provider.BaseURL != "" || name.broken:
		case provider.Preset != "":
			l.reject(address, quote(n.key)+" has no base_url", "give the address of your own "+preset.Name+" API, which ends in /v1")
		default:
			l.reject(address, quote(n.key)+" has no base_url", "give the address of the API, or a preset such as openai")
		}
		l.checkProviderHeaders(n.child("headers"), provider.Headers)
	}
}

var (
	providerHeader   = regexp.MustCompile(`^[\w.-]+$`)
	credentialHeader = regexp.MustCompile(`(?i)auth|key|token`)
	clientHeaders    = []string{"accept", "accept-encoding", "connection", "content-length", "content-type", "host", "transfer-encoding"}
)

func (l *loader) checkProviderHeaders(n *node, headers map[string]secrets.Secret) {
	seen := map[string]bool{}
	for _, header := range n.children {
		name := strings.ToLower(header.key)
		switch {
		case !providerHeader.MatchString(name):
			l.reject(header.name(), quote(header.key)+" is not the name of a header", "use only letters, digits and -")
		case slices.Contains(clientHeaders, name):
			l.reject(header.name(), "the gateway sets the header "+quote(header.key)+" itself", "remove it")
		case seen[name]:
			l.reject(header.name(), "the header "+quote(header.key)+" is already here in another spelling", "keep one of them")
		case strings.ContainsFunc(string(headers[header.key]), unicode.IsControl):
			l.reject(header, "the header "+quote(header.key)+" holds a line break or another control character", "write it on one line")
		}
		seen[name] = true
	}
}

func (l *loader) checkModel(c *Config, n *node, model ModelRef) {
	id, _ := model.Split()
	if model == "" || model == Offline || n.broken || !l.refers(n, "provider", id, "providers") {
		return
	}
	if provider := c.Providers[id]; !provider.hasCredential() && !provider.preset().Keyless && isPublicService(provider.BaseURL) {
		key := l.root.child("providers").child(id).child("api_key")
		l.reject(key, "provider "+quote(id)+" has no api_key", "set one, since an agent uses this provider")
	}
}

func (p Provider) hasCredential() bool {
	for name, value := range p.Headers {
		if value != "" && credentialHeader.MatchString(name) {
			return true
		}
	}
	return p.APIKey != ""
}

// isPublicService is false for a server of the user's own, which may ask for no key.
func isPublicService(baseURL string) bool {
	u := parseURL(baseURL, "https")
	if u == nil {
		return false
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return !ip.IsLoopback() && !ip.IsPrivate()
	}
	return strings.Contains(u.Hostname(), ".")
}

// checkRemoteModel is checkModel for work that the offline model cannot do.
func (l *loader) checkRemoteModel(c *Config, n *node, model ModelRef) {
	if model == Offline {
		l.reject(n, "the offline model cannot be the "+n.key, "name a provider's model, or remove this key")
	}
	l.checkModel(c, n, model)
}

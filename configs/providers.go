package configs

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"switchboard/secrets"
)

// Provider is a server that speaks OpenAI's chat completions.
type Provider struct {
	BaseURL string         `yaml:"base_url" format:"url" required:"give the address of the API, such as https://api.openai.com/v1"`
	APIKey  secrets.Secret `yaml:"api_key" format:"credential"`
	Timeout time.Duration  `yaml:"timeout" default:"45s" min:"1ms" max:"1h"` // of one attempt
	// Stream, when auto, is on only if a customer can watch.
	Stream string `yaml:"stream" default:"auto" oneof:"auto always never"`
	// MaxTokensField is the name that this server gives the output cap.
	// The default is max_completion_tokens at OpenAI and Azure, and max_tokens elsewhere.
	MaxTokensField string `yaml:"max_tokens_field" oneof:"max_tokens max_completion_tokens"`
}

// checkProviders also fills in the defaults that depend on other values.
func (*loader) checkProviders(c *Config) {
	for id, provider := range c.Providers {
		provider.MaxTokensField = cmp.Or(provider.MaxTokensField, maxTokensField(provider.BaseURL))
		c.Providers[id] = provider
	}
}

func maxTokensField(baseURL string) string {
	u, err := url.Parse(strings.ToLower(baseURL))
	if err == nil && (strings.HasSuffix(u.Hostname(), ".openai.com") || strings.HasSuffix(u.Hostname(), ".azure.com")) {
		return "max_completion_tokens"
	}
	return "max_tokens"
}

func (l *loader) checkModel(c *Config, n *node, model ModelRef) {
	id, _ := model.Split()
	if model == "" || model == Offline || n.broken || !l.refers(n, "provider", id, "providers") {
		return
	}
	if provider := c.Providers[id]; provider.APIKey == "" && needsKey(provider.BaseURL) {
		key := l.root.child("providers").child(id).child("api_key")
		l.reject(key, "provider "+quote(id)+" has no api_key", "set one, since an agent uses this provider")
	}
}

// needsKey tells a public service from a server of the user's own, which may ask for no key.
func needsKey(baseURL string) bool {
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

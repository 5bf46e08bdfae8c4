package configs

import (
	"fmt"

	"switchboard/secrets"
)

// WhatsAppCloud is the settings of a channel of type whatsapp_cloud.
type WhatsAppCloud struct {
	PhoneNumberID string         `yaml:"phone_number_id" format:"credential" required:"copy it from the Meta app's API Setup page"`
	Token         secrets.Secret `yaml:"token" format:"credential" required:"give a system user's access token, or remove this channel"`
	AppSecret     secrets.Secret `yaml:"app_secret" format:"credential" required:"copy it from the Meta app's basic settings"`
	VerifyToken   secrets.Secret `yaml:"verify_token" format:"credential" required:"make one up, and give Meta the same with the webhook"`
	APIURL        string         `yaml:"api_url" default:"https://graph.facebook.com" format:"url"`
	APIVersion    string         `yaml:"api_version" default:"v25.0"`
	// Template carries texts outside the 24-hour window, as the one parameter of its body.
	Template         string `yaml:"template"`
	TemplateLanguage string `yaml:"template_language"`
}

func (l *loader) checkWhatsAppCloud(c *Config, n *node, w *WhatsAppCloud) {
	for _, s := range []struct{ key, value, pattern, name, fix string }{
		{"phone_number_id", w.PhoneNumberID, `^\d+$`, "an ID", "copy the digits from the Meta app's API Setup page; it is not the phone number"},
		{"api_version", w.APIVersion, `^v\d+\.\d+$`, "a version of the Graph API", "write one such as v25.0"},
		{"template", w.Template, `^[a-z0-9_]+$`, "a template's name", "use only the letters a to z, digits and _"},
		{"template_language", w.TemplateLanguage, `^[a-z]{2,3}(_[A-Z]{2,3})?$`, "a template's language", "write one such as en or pt_BR"},
	} {
		if s.value != "" && !matches(s.pattern)(s.value) {
			l.reject(n.child(s.key), quote(s.key)+" is not "+s.name, s.fix)
		}
	}
	if w.Template != "" && w.TemplateLanguage == "" {
		l.reject(n.child("template_language"), quote(n.key)+" has a template but no template_language", "give the one that it was approved in")
	}

	for _, earlier := range l.root.child("channels").children {
		if earlier == n {
			break
		}
		if other := c.Channels[earlier.key].WhatsAppCloud; other != nil && other.PhoneNumberID == w.PhoneNumberID {
			same := fmt.Sprintf("channel %s has the same phone_number_id as %s", quote(n.key), quote(earlier.key))
			l.reject(n.child("phone_number_id"), same, "give each its own number")
		}
	}
}

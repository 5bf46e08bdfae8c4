package configs

import (
	"fmt"
	"time"
)

// apiChannel is the ID of the channel that runs through the HTTP API belong to.
const apiChannel = "api"

// Channel puts a team on a platform. Its `type` decides which other keys it takes, and which one of the pointers is set.
type Channel struct {
	Type     string        `yaml:"type"`
	Team     string        `yaml:"team" required:"name the team or the agent that answers here"`
	Debounce time.Duration `yaml:"debounce" min:"0s" max:"1m"` // a quiet period before a turn; off unless set
	// Allow, if set, and Block list chat IDs, user IDs, @usernames and phone numbers.
	Allow []string `yaml:"allow"`
	Block []string `yaml:"block"`
	// LeadOnly gives this channel's customers a coordinator's lead alone, with no members or helpers.
	LeadOnly bool   `yaml:"lead_only" default:"true"`
	Project  string `yaml:"project" format:"project"`

	WhatsApp      *WhatsApp      `yaml:"-" variant:"whatsapp"`
	WhatsAppCloud *WhatsAppCloud `yaml:"-" variant:"whatsapp_cloud"`
	Telegram      *Telegram      `yaml:"-" variant:"telegram"`
	Web           *Web           `yaml:"-" variant:"web"`
}

// Web is the settings of a channel of type web.
type Web struct {
	// Token is the public last part of the chat's address, /c/<token>. Default: one that the gateway makes and keeps.
	Token string `yaml:"token" format:"slug"`
	Title string `yaml:"title"` // default: the team's name
}

func (l *loader) checkChannels(c *Config) {
	owners := map[string]string{} // by token
	for _, n := range l.root.child("channels").children {
		channel := c.Channels[n.key]
		l.enter(n)
		if n.key == apiChannel {
			l.reject(n.name(), `the channel ID "api" is taken by the HTTP API`, "rename this channel")
		}
		if team := n.child("team"); l.refersIfSet(team, "team", channel.Team, "teams", "agents") && c.Agents[channel.Team].Briefed() {
			l.reject(team, "an agent with context: summary never sees a customer's words", "name a team that it is in")
		}
		switch {
		case channel.Telegram != nil:
			l.checkTelegram(c, n, channel.Telegram)
		case channel.WhatsApp != nil:
			l.checkWhatsApp(c, n, channel.WhatsApp)
		case channel.WhatsAppCloud != nil:
			l.checkWhatsAppCloud(c, n, channel.WhatsAppCloud)
		}
		token := channel.token()
		if owner, taken := owners[token]; taken && token != "" {
			l.reject(n.child("token"), fmt.Sprintf("channel %s has the same token as %s", quote(n.key), quote(owner)), "give each its own")
		}
		owners[token] = n.key
	}
}

// token is what no two channels may share, or empty.
func (c Channel) token() string {
	switch {
	case c.Telegram != nil:
		return string(c.Telegram.Token)
	case c.Web != nil:
		return c.Web.Token
	}
	return ""
}

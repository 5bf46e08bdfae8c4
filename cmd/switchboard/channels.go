package main

import (
	"log/slog"
	"net/http"

	"switchboard/channels"
	"switchboard/channels/telegram"
	"switchboard/channels/webchat"
	"switchboard/channels/whatsappcloud"
	"switchboard/configs"
	"switchboard/router"
	"switchboard/texts"
)

// platforms makes a configuration's channels. It calls none of them.
type platforms struct {
	config *configs.Config
	log    *slog.Logger
	// A web chat needs these two.
	teams  router.Teams
	notice string

	numbers whatsappcloud.Directory
}

// platformClient is one channel's. Platforms answer quickly, so a few connections serve thousands of chats.
func platformClient() *http.Client {
	const connections = 256 // more than the router sends, types and fetches on at once, so that a poll never waits
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost, transport.MaxConnsPerHost = 0, connections, connections
	return &http.Client{Transport: transport}
}

func (p *platforms) channel(name string) (channels.Channel, error) {
	switch spec := p.config.Channels[name]; {
	case spec.Telegram != nil:
		return p.telegram(name), nil
	case spec.WhatsApp != nil:
		return newWhatsApp(name, *spec.WhatsApp, p.config.DataDir, p.log)
	case spec.WhatsAppCloud != nil:
		w := spec.WhatsAppCloud
		return whatsappcloud.New(whatsappcloud.Options{
			Name: name, PhoneNumberID: w.PhoneNumberID, Token: w.Token, AppSecret: w.AppSecret, VerifyToken: w.VerifyToken,
			APIURL: w.APIURL, APIVersion: w.APIVersion, Template: w.Template, TemplateLanguage: w.TemplateLanguage,
			Directory: &p.numbers, Client: platformClient(), Log: p.log,
		}), nil
	default:
		return p.web(name, spec), nil
	}
}

func (p *platforms) telegram(name string) *telegram.Bot {
	t := p.config.Channels[name].Telegram
	return telegram.New(telegram.Options{
		Name: name, Token: t.Token, APIURL: t.APIURL, Client: platformClient(), Log: p.log,
		Webhook: t.Mode == "webhook", PublicURL: p.config.PublicURL, WebhookSecret: t.WebhookSecret,
		Groups: telegram.Groups(t.Groups), BusinessAccounts: t.BusinessAccounts, Streaming: t.Streaming,
	})
}

func (p *platforms) web(name string, spec configs.Channel) *webchat.Chat {
	return webchat.New(webchat.Options{
		Name: name, Token: spec.Web.Token, Title: spec.Web.Title, Notice: p.notice,
		Texts: func() texts.Catalogue {
			if team := p.teams.Team(spec.Team); team != nil {
				return team.Texts
			}
			return texts.Catalogue{}
		},
		AgentName: func(id string) string {
			if team := p.teams.Team(spec.Team); team != nil {
				return team.NameOf(id)
			}
			return id
		},
	})
}

func (p *platforms) routes() (routes []router.Route, _ error) {
	for name, spec := range p.config.Channels {
		channel, err := p.channel(name)
		if err != nil {
			return nil, err
		}
		routes = append(routes, router.Route{
			Name: name, Channel: channel, Team: spec.Team, Project: spec.Project,
			Debounce: spec.Debounce, LeadOnly: spec.LeadOnly, Allow: spec.Allow, Block: spec.Block,
		})
	}
	return routes, nil
}

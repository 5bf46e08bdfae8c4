package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"

	"switchboard/agents"
	"switchboard/agents/knowledge"
	"switchboard/agents/offline"
	"switchboard/agents/openai"
	"switchboard/channels"
	"switchboard/channels/telegram"
	"switchboard/channels/webchat"
	"switchboard/configs"
	"switchboard/sessions"
	"switchboard/sessions/redis"
	"switchboard/sessions/sqlite"
	"switchboard/teams"
)

const offlineNotice = "The built-in offline model is answering. It is not a language model: " +
	"it picks an agent by matching words, and quotes that agent's files."

// parts picks the implementations that a configuration asks for.
type parts struct {
	config *configs.Config
	log    *slog.Logger
	client *http.Client
	teams  map[string]*agents.Team
	notice string // what every page must say, if anything
	opened []io.Closer
}

// assemble builds the configuration's teams. It calls no service.
func assemble(ctx context.Context, config *configs.Config, log *slog.Logger) (*parts, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, 10_000 // every turn under way may have one to reuse
	p := &parts{config: config, log: log, client: &http.Client{Transport: transport}}
	var err error
	if p.teams, err = teams.Build(ctx, config, p); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *parts) Close() (err error) {
	for _, opened := range p.opened {
		err = errors.Join(err, opened.Close())
	}
	return err
}

// Model implements teams.Parts.
func (p *parts) Model(agent configs.Agent, ref configs.ModelRef) (agents.Model, error) {
	if ref == configs.Offline {
		p.notice = offlineNotice
		return offline.New(agent.Purpose), nil
	}
	name, model := ref.Split()
	provider := p.config.Providers[name]
	return openai.New(openai.Options{
		Name: string(ref), Model: model, Client: p.client,
		BaseURL: provider.BaseURL, APIKey: provider.APIKey, Timeout: provider.Timeout,
		Stream: provider.Stream, MaxTokensField: provider.MaxTokensField,
		MaxOutputTokens: agent.MaxOutputTokens, Temperature: agent.Temperature, ReasoningEffort: agent.ReasoningEffort,
	})
}

// Knowledge implements teams.Parts.
func (p *parts) Knowledge(ctx context.Context, paths []string) (agents.Knowledge, error) {
	index, err := knowledge.Load(ctx, paths)
	if err != nil {
		return nil, err
	}
	p.opened = append(p.opened, index)
	return index, nil
}

func (p *parts) channel(name string) channels.Channel {
	spec := p.config.Channels[name]
	if spec.Telegram != nil {
		return telegram.New(telegram.Options{Name: name, Token: spec.Telegram.Token, APIURL: spec.Telegram.APIURL, Client: p.client, Log: p.log})
	}
	team := p.teams[spec.Team]
	return webchat.New(webchat.Options{Name: name, Token: spec.Web.Token, Title: spec.Web.Title, Notice: p.notice, Texts: team.Texts, AgentName: team.NameOf})
}

func openStore(ctx context.Context, host configs.Host, log *slog.Logger) (sessions.Store, error) {
	if host.Redis != "" {
		return redis.Open(ctx, host.Redis, log)
	}
	return sqlite.Open(ctx, host.DataDir)
}

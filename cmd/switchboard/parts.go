package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"

	"switchboard/agents"
	"switchboard/agents/knowledge"
	"switchboard/agents/offline"
	"switchboard/agents/openai"
	"switchboard/agents/predict"
	"switchboard/agents/tools"
	"switchboard/agents/tools/httptool"
	"switchboard/agents/tools/mcptool"
	"switchboard/configs"
)

const offlineNotice = "The built-in offline model is answering. It is not a language model: " +
	"it picks an agent by matching words, and quotes that agent's files."

// parts is the models, knowledge and tools of one reading of the configuration. It implements teams.Parts.
type parts struct {
	config    *configs.Config
	log       *slog.Logger
	client    *http.Client
	gates     map[string]*openai.Gate
	knowledge map[string]*knowledge.Index
	toolboxes map[string]toolbox
	handoffs  *predict.Memory // each reading takes over the one before's

	stop      context.CancelFunc
	following sync.WaitGroup
}

type toolbox interface {
	agents.Toolbox
	io.Closer
}

// newClient is for models and webhooks, which set their own deadlines.
func newClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, 10_000 // every turn under way may have one to reuse
	transport.ReadBufferSize = 2 << 10                                // there may be thousands, and answers come in small pieces
	return &http.Client{Transport: transport}
}

// openParts reads the knowledge files. It calls no service, and starts no program.
func openParts(ctx context.Context, config *configs.Config, client *http.Client, log *slog.Logger) (*parts, error) {
	p := &parts{
		config: config, log: log, client: client, stop: func() {}, handoffs: predict.New(),
		gates: map[string]*openai.Gate{}, knowledge: map[string]*knowledge.Index{}, toolboxes: map[string]toolbox{},
	}
	for name, provider := range config.Providers {
		p.gates[name] = openai.NewGate(provider.MaxConcurrent)
	}
	for name, spec := range config.Knowledge {
		index, err := p.openKnowledge(ctx, name, spec)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("knowledge %s: %w", name, err), p.Close())
		}
		p.knowledge[name] = index
	}
	for name, spec := range config.Tools {
		box, err := p.openTool(name, spec)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("tool %s: %w", name, err), p.Close())
		}
		p.toolboxes[name] = box
	}
	return p, nil
}

// follow keeps the knowledge up with its files, until Close.
func (p *parts) follow() {
	var ctx context.Context
	ctx, p.stop = context.WithCancel(context.Background())
	for _, index := range p.knowledge {
		p.following.Go(func() { index.Run(ctx) })
	}
}

func (p *parts) Close() (err error) {
	p.stop()
	p.following.Wait()
	for _, index := range p.knowledge {
		err = errors.Join(err, index.Close())
	}
	for _, box := range p.toolboxes {
		err = errors.Join(err, box.Close())
	}
	return err
}

// notice is what every page must say, if anything.
func (p *parts) notice() string {
	for _, agent := range p.config.Agents {
		if agent.Model == configs.Offline {
			return offlineNotice
		}
	}
	return ""
}

// unreadable names the knowledge files that are left out, with the cause.
func (p *parts) unreadable() (all error) {
	for _, name := range slices.Sorted(maps.Keys(p.knowledge)) {
		all = errors.Join(all, p.knowledge[name].Problems())
	}
	return all
}

func (p *parts) provider(ref configs.ModelRef) openai.Options {
	name, model := ref.Split()
	provider := p.config.Providers[name]
	return openai.Options{
		Name: string(ref), Model: model, Client: p.client, Gate: p.gates[name],
		BaseURL: provider.BaseURL, APIKey: provider.APIKey, Headers: provider.Headers, Timeout: provider.Timeout,
		API: provider.API, Dialect: provider.Dialect, Stream: provider.Stream, MaxTokensField: provider.MaxTokensField,
		Price: openai.Price(provider.Prices[model]),
	}
}

func (p *parts) Model(agent configs.Agent, ref configs.ModelRef) (agents.Model, error) {
	if ref == configs.Offline {
		return offline.New(agent.Purpose), nil
	}
	options := p.provider(ref)
	options.MaxOutputTokens, options.Temperature, options.ReasoningEffort = agent.MaxOutputTokens, agent.Temperature, agent.ReasoningEffort
	return openai.New(options)
}

func (p *parts) Transcriber(ref configs.ModelRef) (agents.Transcriber, error) {
	return openai.NewTranscriber(p.provider(ref))
}

func (p *parts) Knowledge(_ context.Context, names []string) (agents.Knowledge, error) {
	var sets []*knowledge.Index
	for _, name := range names {
		sets = append(sets, p.knowledge[name])
	}
	return knowledge.Join(sets...), nil
}

func (p *parts) Toolbox(name string) (agents.Toolbox, error) { return p.toolboxes[name], nil }

func (p *parts) openKnowledge(ctx context.Context, name string, spec configs.Knowledge) (_ *knowledge.Index, err error) {
	options := knowledge.Options{Name: name, Paths: spec.Paths, CacheDir: p.config.DataDir, Log: p.log}
	if spec.EmbeddingModel != "" {
		if options.Embedder, err = openai.NewEmbedder(p.provider(spec.EmbeddingModel)); err != nil {
			return nil, err
		}
	}
	return knowledge.Open(ctx, options)
}

func (p *parts) openTool(name string, spec configs.Tool) (toolbox, error) {
	policy := func(risk, approval string) tools.Policy {
		return tools.Policy{Risk: agents.Risk(risk), Approval: agents.Pin(approval)}
	}
	if h := spec.HTTP; h != nil {
		options := httptool.Options{
			Name: name, Description: h.Description, Parameters: h.Parameters, Policy: policy(spec.Risk, spec.Approval),
			Method: h.Method, URL: spec.URL, Headers: spec.Headers, Body: h.Body, Variables: spec.Variables, Timeout: spec.Timeout, MaxBytes: spec.MaxBytes,
		}
		if callsSample(spec.URL) {
			return openSampleTool(options)
		}
		return httptool.New(options)
	}
	choices := map[string]mcptool.Choice{}
	for tool, choice := range spec.MCP.Tools {
		choices[tool] = mcptool.Choice{Policy: policy(choice.Risk, choice.Approval), Bind: choice.Bind}
	}
	return mcptool.New(mcptool.Options{
		Name: name, Tools: choices, Command: spec.MCP.Command, Args: spec.MCP.Args, Env: spec.MCP.Env, Dir: spec.MCP.Dir,
		URL: spec.URL, Headers: spec.Headers, Variables: spec.Variables, Timeout: spec.Timeout, MaxBytes: spec.MaxBytes, Log: p.log,
	}), nil
}

package teams

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"switchboard/configs"
)

// Choices is the names that a project's agents and teams may use, each list sorted.
type Choices struct {
	Providers []string `json:"providers"`
	// Models are those with a price or in use. Any other of a provider's may be named too.
	Models    []string `json:"models"`
	Tools     []string `json:"tools"`
	Knowledge []string `json:"knowledge"`
	Webhooks  []string `json:"webhooks"`
	Channels  []string `json:"channels"`
	Agents    []string `json:"agents"`
	Teams     []string `json:"teams"`
}

// Choices lists what a thing of a project may name. A project's actor gets its own, whichever it asks for.
func (c *Catalog) Choices(ctx context.Context, actor Actor, project string) (Choices, error) {
	s, err := c.latest(ctx)
	if err != nil {
		return Choices{}, err
	}
	project, config := cmp.Or(actor.Project, project), s.config
	choices := Choices{
		Providers: usable(project, config.Providers, func(p configs.Provider) string { return p.Project }),
		Tools:     usable(project, config.Tools, func(t configs.Tool) string { return t.Project }),
		Knowledge: usable(project, config.Knowledge, func(k configs.Knowledge) string { return k.Project }),
		Webhooks:  usable(project, config.Webhooks, func(w configs.Webhook) string { return w.Project }),
		Channels:  usable(project, config.Channels, func(c configs.Channel) string { return c.Project }),
		Agents:    usable(project, config.Agents, func(a configs.Agent) string { return a.Project }),
		Teams:     usable(project, config.Teams, func(t configs.Team) string { return t.Project }),
	}
	models := []string{string(configs.Offline)}
	for _, name := range choices.Providers {
		for model := range config.Providers[name].Prices {
			models = append(models, name+"/"+model)
		}
	}
	for _, id := range choices.Agents {
		model := textOf(fieldsOf(s.records[id].Document)["model"])
		if fallback, ok := strings.CutSuffix(model, ":-"+string(config.Agents[id].Model)+"}"); ok && strings.HasPrefix(fallback, "${") {
			model = string(config.Agents[id].Model) // the default, which the file shows
		}
		if !strings.Contains(model, "${") && len(s.problems[id]) == 0 {
			models = append(models, model)
		}
	}
	choices.Models = union(models, nil)
	return choices, nil
}

func usable[T any](project string, section map[string]T, projectOf func(T) string) []string {
	names := []string{}
	for name, entry := range section {
		if configs.MayUse(project, projectOf(entry)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

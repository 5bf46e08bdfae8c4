package teams

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"switchboard/agents"
	"switchboard/configs"
)

const healthTimeout = 10 * time.Second

// Health is whether a team can work.
type Health struct {
	Healthy  bool              `json:"healthy"`
	Problems []configs.Problem `json:"problems,omitempty"` // why it cannot be built; nothing is probed then
	Members  []MemberHealth    `json:"members"`            // the agents, at any depth
}

// MemberHealth is whether one agent can reach what it needs.
type MemberHealth struct {
	ID      string  `json:"id"`
	Healthy bool    `json:"healthy"`
	Checks  []Check `json:"checks"`
}

// Check is one probe.
type Check struct {
	Kind string `json:"kind"` // model, fallback_model or tool
	Name string `json:"name"` // as it was written
	// Status is ok, failed, or unchecked for what cannot be probed without using it.
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
}

// reacher is a model or a toolbox that can tell whether its server answers.
type reacher interface {
	Reach(ctx context.Context) error
}

// checker is a toolbox that can also tell whether its server offers the chosen tools.
type checker interface {
	Check(ctx context.Context) error
}

// Health probes each member's models and tools, all at once and each only once. It runs no tool.
func (c *Catalog) Health(ctx context.Context, actor Actor, ref Ref) (Health, error) {
	s, _, err := c.lookUp(ctx, actor, ref, false)
	if err != nil {
		return Health{}, err
	}
	health := Health{Healthy: len(s.problems[ref.ID]) == 0, Problems: s.problems[ref.ID], Members: []MemberHealth{}}
	if !health.Healthy {
		return health, nil
	}
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	p := probes{}
	for _, id := range append(s.config.Within(ref.ID), ref.ID) {
		if s.records[id].Kind == configs.AgentKind {
			health.Members = append(health.Members, MemberHealth{ID: id})
		}
	}
	results := make([][]func() Check, len(health.Members))
	for i, member := range health.Members {
		results[i] = p.start(ctx, s.teams[member.ID].Lead(), s.config.Agents[member.ID], fieldsOf(s.records[member.ID].Document))
	}
	for i := range health.Members {
		member := &health.Members[i]
		member.Healthy = true
		for _, result := range results[i] {
			check := result()
			member.Checks, member.Healthy = append(member.Checks, check), member.Healthy && check.Error == ""
		}
		health.Healthy = health.Healthy && member.Healthy
	}
	return health, nil
}

// probes are those under way, by what they probe. Calling one waits for it.
type probes map[string]func() (checked bool, err error)

func (p probes) start(ctx context.Context, agent *agents.Agent, spec configs.Agent, written map[string]json.RawMessage) (results []func() Check) {
	add := func(kind, name, key string, target any) {
		if p[key] == nil {
			wait := sync.OnceValues(func() (bool, error) { return probe(ctx, target) })
			p[key] = wait
			go wait() //nolint:errcheck // its result waits for it
		}
		wait := p[key]
		results = append(results, func() Check {
			switch checked, err := wait(); {
			case err != nil:
				return Check{kind, name, "failed", err.Error()}
			case checked:
				return Check{kind, name, "ok", ""}
			}
			return Check{kind, name, "unchecked", ""}
		})
	}
	add("model", textOf(written["model"]), "model "+string(spec.Model), agent.Model)
	if agent.Fallback != nil {
		add("fallback_model", textOf(written["fallback_model"]), "model "+string(spec.FallbackModel), agent.Fallback)
	}
	for i, name := range spec.Tools {
		add("tool", name, "tool "+name, agent.Tools[i])
	}
	return results
}

func probe(ctx context.Context, target any) (checked bool, err error) {
	switch target := target.(type) {
	case reacher:
		return true, target.Reach(ctx)
	case checker:
		return true, target.Check(ctx)
	}
	return false, nil
}

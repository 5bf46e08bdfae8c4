package teams

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"switchboard/agents"
	"switchboard/configs"
)

// builder builds every agent and team of a configuration that can be built.
type builder struct {
	stock    *stock
	config   *configs.Config
	switches map[string]agents.Switch
	problems map[string][]configs.Problem // of each that cannot
	causes   map[string]error             // of each that failed here, and not because of a member
	made     made
}

func newBuilder(s *stock, config *configs.Config, switches map[string]agents.Switch, problems map[string][]configs.Problem) *builder {
	if problems == nil {
		problems = map[string][]configs.Problem{}
	}
	return &builder{
		stock: s, config: config, switches: switches, problems: problems, causes: map[string]error{},
		made: made{map[string]*agents.Agent{}, map[string]*agents.Team{}},
	}
}

func (b *builder) kindOf(id string) configs.Kind {
	if _, ok := b.config.Agents[id]; ok {
		return configs.AgentKind
	}
	return configs.TeamKind
}

func (b *builder) build(ctx context.Context) map[string]*agents.Team {
	built, around := map[string]*agents.Team{}, map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(b.config.Teams)) {
		if b.kindOf(id) == configs.AgentKind {
			continue
		}
		for _, member := range b.config.Within(id) {
			around[member] = append(around[member], id)
		}
		if team, _ := b.team(ctx, id, nil); team != nil {
			built[id] = team
		}
	}
	for _, id := range slices.Sorted(maps.Keys(b.config.Agents)) {
		if team := b.alone(ctx, id, around[id]); team != nil {
			built[id] = team
		}
	}
	return built
}

// fail records why something could not be built.
func (b *builder) fail(id, field string, err error) {
	b.causes[id] = err
	b.problems[id] = append(b.problems[id], configs.Problem{Field: field, Cause: err.Error(), Fix: "correct this key, or what it names in the file"})
}

// team builds a team whose members also have the knowledge of the teams around it. It is nil if that fails.
func (b *builder) team(ctx context.Context, id string, shared []string) (_ *agents.Team, stamp string) {
	spec := b.config.Teams[id]
	if len(b.problems[id]) > 0 { // which a cycle always is
		return nil, ""
	}
	shared = union(shared, spec.Knowledge)
	position := b.switches[id]
	var members []*agents.Agent
	var stamps []string
	for i, name := range spec.Members {
		member, stamp := b.member(ctx, name, shared)
		if member == nil {
			b.problems[id] = append(b.problems[id], configs.Problem{
				Field: fmt.Sprintf("members[%d]", i), Cause: fmt.Sprintf("the member %q cannot run", name), Fix: "correct it, or remove it from the team",
			})
			return nil, ""
		}
		position = stricter(position, b.switches[name])
		if member.Team != nil {
			position = stricter(position, member.Team.Service.Switch)
		}
		members, stamps = append(members, member), append(stamps, stamp)
	}
	return b.assemble(id, spec, position, members, stamps)
}

func (b *builder) member(ctx context.Context, id string, shared []string) (_ *agents.Agent, stamp string) {
	if b.kindOf(id) == configs.AgentKind {
		return b.agent(ctx, id, b.config.Agents[id], shared)
	}
	team, stamp := b.team(ctx, id, shared)
	if team == nil {
		return nil, ""
	}
	return &agents.Agent{ID: id, Name: team.Name, Purpose: team.Purpose, Team: team}, stamp
}

var risks = []string{"read", "write", "critical"}

// alone builds an agent's team of one. It takes the strictest switch and approvals of its own project's teams that it is in,
// so that running it directly is no way round them.
func (b *builder) alone(ctx context.Context, id string, around []string) *agents.Team {
	own := b.config.Agents[id]
	own.Context = "full" // the caller's message is its brief
	agent, stamp := b.agent(ctx, id, own, nil)
	if agent == nil {
		return nil
	}
	spec, position := b.config.TeamOfOne(id), b.switches[id]
	for _, name := range around {
		outer := b.config.Teams[name]
		if outer.Project != spec.Project {
			continue
		}
		position = stricter(position, b.switches[name])
		if outer.Approval == string(agents.Always) {
			spec.Approval = outer.Approval
		}
		if from := slices.Index(risks, outer.ApproveFrom); from >= 0 && from < slices.Index(risks, spec.ApproveFrom) {
			spec.ApproveFrom = outer.ApproveFrom
		}
	}
	team, _ := b.assemble(id, spec, position, []*agents.Agent{agent}, []string{stamp})
	return team
}

func (b *builder) agent(ctx context.Context, id string, spec configs.Agent, shared []string) (_ *agents.Agent, stamp string) {
	if len(b.problems[id]) > 0 {
		return nil, ""
	}
	spec.Knowledge = union(spec.Knowledge, shared)
	stamp = digest(id, spec)
	agent := b.stock.made.agents[stamp]
	if agent == nil {
		agent = b.made.agents[stamp]
	}
	if agent == nil {
		var field string
		var err error
		if agent, field, err = b.stock.newAgent(ctx, id, spec); err != nil {
			b.fail(id, field, err)
			return nil, ""
		}
	}
	b.made.agents[stamp] = agent
	return agent, stamp
}

func (b *builder) assemble(id string, spec configs.Team, position agents.Switch, members []*agents.Agent, stamps []string) (_ *agents.Team, stamp string) {
	spec.Parallel = b.config.Slots(spec)
	stamp = digest(id, spec, position, stamps)
	team := b.stock.made.teams[stamp]
	if team == nil {
		team = b.made.teams[stamp]
	}
	if team == nil {
		var field string
		var err error
		if team, field, err = b.stock.newTeam(id, spec, position, members); err != nil {
			b.fail(id, field, err)
			return nil, ""
		}
	}
	b.made.teams[stamp] = team
	return team, stamp
}

func stricter(a, b agents.Switch) agents.Switch {
	if a == agents.Stopped || b == "" {
		return a
	}
	return b
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

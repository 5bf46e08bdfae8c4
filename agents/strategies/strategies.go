// Package strategies holds the ways in which a team's members can work together.
// Each is a short composition of the primitives of agents.Stage, which own the loop, the budget and the trace.
package strategies

import (
	"fmt"
	"slices"
	"strings"

	"switchboard/agents"
)

// Settings tune a strategy. Zero means its default, and a strategy ignores those that it has no use for.
type Settings struct {
	Rounds    int
	MaxStalls int  // magentic
	PassLast  bool // sequential: a member sees only the output before its own
}

type strategy struct {
	name    string
	fewest  int // members
	prepare func(Settings, *agents.Team) error
}

var all = []strategy{
	{"handoff", 1, func(Settings, *agents.Team) error { return nil }},
	{"router", 2, router},
	{"coordinator", 1, coordinator},
	{"sequential", 1, plain(sequential)},
	{"concurrent", 1, plain(concurrent)},
	{"broadcast", 2, plain(broadcast)},
	{"group_chat", 1, plain(groupChat)},
	{"selector", 1, plain(selector)},
	{"planner", 1, plain(planner)},
	{"magentic", 1, plain(magentic)},
	{"actor_critic", 2, plain(actorCritic)},
	{"debate", 3, plain(debate)},
	{"swarm", 2, plain(swarm)},
}

// Names lists the strategies, the default first.
func Names() (names []string) {
	for _, s := range all {
		names = append(names, s.name)
	}
	return names
}

// Apply gives a team its strategy, and the edges and slots that this implies. It comes before agents.NewTeam,
// once the members, the default agent, and any edges and slots of the team's own are set.
func Apply(name string, settings Settings, team *agents.Team) error {
	i := slices.IndexFunc(all, func(s strategy) bool { return s.name == name })
	if i < 0 {
		return fmt.Errorf("there is no strategy %q; there are %s", name, strings.Join(Names(), ", "))
	}
	if len(team.Members) < all[i].fewest {
		return fmt.Errorf("the %s strategy needs at least %d members", name, all[i].fewest)
	}
	return all[i].prepare(settings, team)
}

// plain prepares a strategy that implies nothing about the team.
func plain(build func(Settings) agents.Strategy) func(Settings, *agents.Team) error {
	return func(settings Settings, team *agents.Team) error {
		team.Strategy = build(settings)
		return nil
	}
}

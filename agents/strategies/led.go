package strategies

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"switchboard/agents"
)

// router has the lead pick the member that answers. Nobody hands back to the lead.
func router(_ Settings, team *agents.Team) error {
	if team.Edges == nil {
		for _, from := range team.Members {
			team.Edges = append(team.Edges, edgesFrom(team, agents.Edge{From: from.ID, Handoff: true})...)
		}
	}
	team.Edges = slices.DeleteFunc(slices.Clone(team.Edges), func(e agents.Edge) bool { return e.To == team.Default })
	if !slices.ContainsFunc(team.Edges, func(e agents.Edge) bool { return e.From == team.Default && e.Handoff }) {
		team.Edges = append(team.Edges, edgesFrom(team, agents.Edge{From: team.Default, Handoff: true})...)
	}
	team.Strategy = agents.Route
	return needsAgentAsLead(team)
}

// coordinator has the lead delegate to any member. The team's own edges add conditions, and delegation among members.
func coordinator(_ Settings, team *agents.Team) error {
	edges := edgesFrom(team, agents.Edge{From: team.Default, Delegate: true})
	for _, own := range team.Edges {
		if i := slices.IndexFunc(edges, func(e agents.Edge) bool { return e.From == own.From && e.To == own.To }); i >= 0 {
			edges[i].When = own.When
		} else if own.Handoff = false; own.Delegate {
			edges = append(edges, own)
		}
	}
	team.Edges, team.Parallel, team.Strategy = edges, cmp.Or(team.Parallel, 3), coordinate
	return needsAgentAsLead(team)
}

func coordinate(ctx context.Context, s *agents.Stage) (agents.Reply, error) {
	s.Solo = s.LeadOnly()
	s.Toolkit = func(member *agents.Agent) []agents.Action {
		if member == s.Team().Lead() {
			return []agents.Action{s.Tasks().ListTool()}
		}
		return []agents.Action{s.Tasks().ListTool(), s.MailTool(member)}
	}
	reply, err := agents.Lead(ctx, s)
	if reply.Text != "" && len(s.Tasks().List()) == 0 {
		s.Remark("alone", answeredAlone)
	}
	return reply, err
}

const answeredAlone = "the lead answered alone"

// edgesFrom is an edge like the given one to each other member. It is never nil, which would mean all handoffs.
func edgesFrom(team *agents.Team, edge agents.Edge) []agents.Edge {
	edges := []agents.Edge{}
	for _, to := range team.Members {
		if edge.To = to.ID; edge.To != edge.From {
			edges = append(edges, edge)
		}
	}
	return edges
}

func needsAgentAsLead(team *agents.Team) error {
	if slices.ContainsFunc(team.Members, func(a *agents.Agent) bool { return a.ID == team.Default && a.Team != nil }) {
		return errors.New("this strategy needs an agent as its default agent, and " + team.Default + " is a team")
	}
	return nil
}

package teams

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"switchboard/configs"
)

// roster is the keys of a team's document that name members. As a merge patch, a nil one removes its key.
type roster struct {
	Members      []string                     `json:"members"`
	DefaultAgent *string                      `json:"default_agent"`
	Edges        []map[string]json.RawMessage `json:"edges"`
}

// Member is one of a team's members.
type Member struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Purpose string `json:"purpose"`
	IsTeam  bool   `json:"is_team"`
	Lead    bool   `json:"lead"`
}

// Members lists a team's members in order.
func (c *Catalog) Members(ctx context.Context, actor Actor, team string) ([]Member, error) {
	s, r, err := c.lookUp(ctx, actor, Ref{configs.TeamKind, team}, false)
	if err != nil {
		return nil, err
	}
	spec, members := s.config.Teams[team], []Member{}
	for _, id := range spec.Members {
		member := Member{ID: id, Name: id, Lead: id == spec.DefaultAgent}
		if other := s.records[id]; other.exists() && configs.MayUse(r.Project, other.Project) {
			item := s.item(id)
			member.Name, member.Purpose, member.IsTeam = item.Name, item.Purpose, item.Kind == configs.TeamKind
		}
		members = append(members, member)
	}
	return members, nil
}

// AddMember puts an agent or a team at the end of a team.
func (c *Catalog) AddMember(ctx context.Context, actor Actor, team string, revision int64, member string) (Item, error) {
	return c.editRoster(ctx, actor, team, revision, func(r *roster) error {
		r.Members = append(r.Members, member)
		return nil
	})
}

// RemoveMember takes a member out of a team, with its edges. If it was the default agent, the first member becomes that.
func (c *Catalog) RemoveMember(ctx context.Context, actor Actor, team string, revision int64, member string) (Item, error) {
	return c.editRoster(ctx, actor, team, revision, func(r *roster) error {
		i := slices.Index(r.Members, member)
		if i < 0 {
			return &NotFoundError{"member", member}
		}
		r.Members = slices.Delete(r.Members, i, i+1)
		if r.DefaultAgent != nil && *r.DefaultAgent == member {
			r.DefaultAgent = nil
		}
		had := len(r.Edges)
		r.Edges = slices.DeleteFunc(r.Edges, func(edge map[string]json.RawMessage) bool {
			return textOf(edge["from"]) == member || textOf(edge["to"]) == member
		})
		if had > 0 && len(r.Edges) == 0 && len(r.Members) > 1 {
			return invalid("edges", fmt.Sprintf("without %q there are no edges, which lets everyone hand off to everyone", member), "change edges and members in one edit")
		}
		return nil
	})
}

// ReorderMembers gives a team's members another order. With no default_agent, the new first one leads.
func (c *Catalog) ReorderMembers(ctx context.Context, actor Actor, team string, revision int64, order []string) (Item, error) {
	return c.editRoster(ctx, actor, team, revision, func(r *roster) error {
		if !slices.Equal(union(r.Members, nil), union(order, nil)) {
			return invalid("members", "these are not the team's members", "list each of them once")
		}
		r.Members = order
		return nil
	})
}

func (c *Catalog) editRoster(ctx context.Context, actor Actor, team string, revision int64, edit func(*roster) error) (Item, error) {
	return c.commit(ctx, actor, team, patching(actor, Ref{configs.TeamKind, team}, revision, func(stored record) (json.RawMessage, error) {
		var r roster
		if err := json.Unmarshal(stored.Document, &r); err != nil {
			return nil, invalid("members", "the members or edges are not written as texts", "set them in a patch")
		}
		err := edit(&r)
		return encode(r), err
	}))
}

// textOf reads a single value as the loader does, for which 7 and "7" are the same.
func textOf(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

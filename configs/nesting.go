package configs

import (
	"fmt"
	"slices"
)

const (
	maxMembers = 50
	maxLevels  = 5   // of teams in teams, the outermost included
	maxSeats   = 500 // agents in a team and in the teams inside it
)

// size is how far a team reaches. An agent is one seat, and no level.
type size struct{ levels, seats int }

// Within lists the agents and teams in a team at any depth, each once.
func (c *Config) Within(id string) []string {
	found, seen := []string{id}, map[string]bool{}
	for i := 0; i < len(found); i++ {
		if _, isAgent := c.Agents[found[i]]; isAgent {
			continue
		}
		for _, member := range c.Teams[found[i]].Members {
			if !seen[member] {
				found, seen[member] = append(found, member), true
			}
		}
	}
	return found[1:]
}

func (l *loader) checkNesting(c *Config, n *node, team Team) {
	members := n.child("members")
	if len(team.Members) > maxMembers {
		l.reject(members, fmt.Sprintf("the team has over %d members", maxMembers), "group them into teams, and list those")
		return
	}
	for i, item := range members.children {
		if member := team.Members[i]; slices.Contains(c.Within(member), n.key) {
			l.reject(item, "this member makes a cycle, since "+item.shown(member)+" contains "+quote(n.key), "remove it here, or there")
			members.broken = true
		}
	}
	switch reach := l.measure(c, n.key); {
	case reach.levels > maxLevels:
		l.reject(members, fmt.Sprintf("teams are nested over %d deep here", maxLevels), "list an inner team's members in its place")
	case reach.seats > maxSeats:
		l.reject(members, fmt.Sprintf("the team and those inside it have over %d members", maxSeats), "split it into separate teams")
	}
}

func (l *loader) measure(c *Config, id string) size {
	if _, isAgent := c.Agents[id]; isAgent {
		return size{seats: 1}
	}
	if known, ok := l.sizes[id]; ok {
		return known
	}
	if l.sizes == nil {
		l.sizes = map[string]size{}
	}
	var total size
	l.sizes[id] = total // ends a cycle, which has its own check
	for _, member := range c.Teams[id].Members {
		inner := l.measure(c, member)
		total = size{max(total.levels, inner.levels+1), min(total.seats+inner.seats, maxSeats+1)}
	}
	l.sizes[id] = total
	return total
}

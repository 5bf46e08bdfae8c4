package configs

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Problem is what is wrong with one field of a definition.
type Problem struct {
	Field string `json:"field"` // such as limits.max_hops or members[1]; empty for the whole
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

func (p Problem) String() string {
	return strings.TrimPrefix(p.Field+": ", ": ") + p.Cause + "; " + p.Fix
}

// With is the configuration with other agents and teams in place of the file's, checked as the file's are.
// Those that have problems are in it too, as far as they could be read. It has no teams of one.
// No problem names anything that the definition's project may not use.
func (c *Config) With(definitions map[string]Definition) (*Config, map[string][]Problem) {
	next := *c
	next.Agents, next.Teams = map[string]Agent{}, map[string]Team{}
	l := &loader{root: c.source.outline(), env: c.source.env}
	reports := map[string]*report{}
	for id, d := range definitions {
		l.report = &report{}
		reports[id] = l.report
		n := d.tree(id, l.report)
		l.root.child(string(d.Kind)).append(n)
		l.formatted(&node{key: id, at: position{field: "id"}}, id, `format:"id"`)
		if d.Kind == AgentKind {
			next.Agents[id] = decoded[Agent](l, n)
		} else {
			next.Teams[id] = decoded[Team](l, n)
		}
	}
	problems := map[string][]Problem{}
	for _, id := range slices.Sorted(maps.Keys(definitions)) {
		l.report = reports[id]
		kind := definitions[id].Kind
		if n := l.root.child(string(kind)).child(id); kind == AgentKind {
			l.checkAgent(&next, n)
		} else {
			l.checkTeam(&next, n)
		}
		for _, p := range l.problems {
			cause, fix, _ := strings.Cut(p.text, "; ")
			problems[id] = append(problems[id], Problem{p.at.field, cause, fix})
		}
	}
	completeMembers(&next)
	return &next, problems
}

func decoded[T any](l *loader, n *node) (value T) {
	l.decodeStruct(n, reflect.ValueOf(&value).Elem())
	return value
}

// outline is a tree with no agents or teams, and with only the ID and the project of all else that they can name.
func (s source) outline() *node {
	block := func(key string) *node { return &node{key: key, shape: mapping, byKey: map[string]*node{}} }
	root := block("")
	root.append(block(string(AgentKind)))
	root.append(block(string(TeamKind)))
	for _, key := range []string{"providers", "knowledge", "tools", "channels", "webhooks"} {
		section := block(key)
		for id, n := range s.root.child(key).byKey {
			entry := block(id)
			entry.append(&node{key: "project", text: projectOf(n)})
			section.append(entry)
		}
		root.append(section)
	}
	return root
}

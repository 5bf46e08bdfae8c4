package configs

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// LoadBeside reads another YAML file as strictly as the configuration, by the yaml tags of a struct, and with errors
// of the same form. Nothing in it expands. Once its keys and shapes are right, check finds its other problems.
func LoadBeside[T any](path string, check func(*T) []Problem) (*T, error) {
	source, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("read the file: %w", err)
	}
	l := &loader{report: &report{file: path}}
	if l.root = parse(source, l.report); l.root == nil {
		return nil, l.err()
	}
	l.root.makeLiteral()
	var value T
	if l.decodeStruct(l.root, reflect.ValueOf(&value).Elem()); len(l.problems) == 0 {
		for _, p := range check(&value) {
			l.add(l.root.field(p.Field).at, "%s; %s", p.Cause, p.Fix)
		}
	}
	if err := l.err(); err != nil {
		return nil, err
	}
	return &value, nil
}

func (n *node) makeLiteral() {
	n.literal = true
	for _, child := range n.children {
		if !child.literal { // aliases share their children
			child.makeLiteral()
		}
	}
}

// field finds the value at a path such as cases[2].name.
func (n *node) field(path string) *node {
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		if i, err := strconv.Atoi(step); err == nil && i < len(n.children) {
			n = n.children[i]
		} else {
			n = n.child(step)
		}
	}
	return n
}

// Unknown is the problem of a field that names none of the known things of its kind.
func Unknown(field, kind, name string, known []string) Problem {
	fix, _ := suggest(name, known)
	return Problem{Field: field, Cause: "unknown " + kind + " " + quote(name), Fix: fix}
}

// BuiltInTools names the tools that the gateway itself offers to agents.
func BuiltInTools() []string { return slices.Clone(builtInTools) }

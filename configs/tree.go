package configs

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

const (
	maxTreeBytes = 8 << 20 // with every alias written out
	nodeBytes    = 64      // what a value counts for, beside its text
)

type shape int

const (
	single shape = iota // also what is absent or null, with no text
	list
	mapping
)

// node is a value of the file and its place there, with aliases and merge keys resolved.
type node struct {
	shape    shape
	text     string // as written, so 007 and no stay what they are
	quoted   bool   // so it is a text, even if it reads as a number
	literal  bool   // so nothing in it expands
	children []*node
	byKey    map[string]*node
	key      string // in its parent; an item of a list has the list's
	at       position
	keyAt    position
	size     int

	variable string // the last one that went into the value
	broken   bool   // a problem with it has been reported
}

// child is the value of a key. If the key is absent it is an empty value, placed where the key is missed.
func (n *node) child(key string) *node {
	if child, ok := n.byKey[key]; ok {
		return child
	}
	at := n.keyAt.within(key)
	return &node{key: key, at: at, keyAt: at, broken: n.broken}
}

// name is a node's key as a value of its own, which may be wrong when the node is not.
func (n *node) name() *node { return &node{key: n.key, text: n.key, at: n.keyAt} }

func (n *node) append(child *node) {
	n.children = append(n.children, child)
	n.size += child.size
	if n.shape == mapping {
		n.byKey[child.key] = child
	}
}

type treeBuilder struct {
	*report
	anchors map[string]*node
	aliased int // bytes that aliases have added
}

// buildTree returns nil, having reported why, if the document is too large or is not made of keys.
func buildTree(body ast.Node, r *report) *node {
	root := &node{}
	b := treeBuilder{report: r, anchors: map[string]*node{}}
	if body != nil {
		root = b.build(body, "")
	}
	if b.aliased > maxTreeBytes {
		return nil
	}
	if root.shape == list || root.text != "" {
		r.add(root.at, `the file is not made of "key: value" lines; run "switchboard init" for an example`)
		return nil
	}
	// As in Compose, a key that starts with x- is only a place for anchors.
	root.children = slices.DeleteFunc(root.children, func(n *node) bool { return strings.HasPrefix(n.key, "x-") })
	root.keyAt = position{line: 1, column: 1}
	return root
}

func (b *treeBuilder) build(source ast.Node, key string) *node {
	n := &node{key: key, at: startOf(source), size: nodeBytes}
	n.keyAt = n.at
	switch source := source.(type) {
	case *ast.MappingNode:
		b.buildMapping(n, source)
	case *ast.SequenceNode:
		n.shape = list
		for _, item := range source.Values {
			n.append(b.build(item, key))
		}
	case *ast.AnchorNode:
		n = b.build(source.Value, key)
		b.anchors[source.Name.GetToken().Value] = n
	case *ast.AliasNode:
		b.resolve(n, source.Value.GetToken().Value)
	case *ast.TagNode:
		if source.Start.Value != "!!str" {
			b.reject(n, "a value that starts with ! is a YAML tag", "put it in quotes, or write ${NAME} for a variable")
			break
		}
		n = b.build(source.Value, key)
		n.quoted = true
	case *ast.LiteralNode:
		n.text, n.quoted = source.Value.Value, true
	case *ast.NullNode:
	default:
		n.text, n.quoted = source.GetToken().Value, source.GetToken().Indicator == token.QuotedScalarIndicator
	}
	if n.shape == single {
		n.size = nodeBytes + len(n.text)
	}
	return n
}

// resolve makes n stand for an anchor's value. An anchor is known only once it is complete, so there are no cycles.
func (b *treeBuilder) resolve(n *node, name string) {
	anchor, ok := b.anchors[name]
	if !ok {
		b.reject(n, "this alias has no anchor above it", "mark a value with &name first, or put a text that starts with * in quotes")
		return
	}
	if b.aliased > maxTreeBytes {
		return
	}
	if b.aliased += anchor.size; b.aliased > maxTreeBytes {
		b.add(n.at, "aliases make the file larger than %d MiB; use fewer of them inside one another", maxTreeBytes>>20)
		return
	}
	n.shape, n.text, n.size, n.broken = anchor.shape, anchor.text, anchor.size, anchor.broken
	n.children, n.byKey, n.quoted = anchor.children, anchor.byKey, anchor.quoted
}

func (b *treeBuilder) buildMapping(n *node, source *ast.MappingNode) {
	n.shape, n.byKey = mapping, map[string]*node{}
	var merged []*node
	for _, pair := range source.Values {
		key := b.build(pair.Key, "")
		value := b.build(pair.Value, key.text)
		value.keyAt = key.at
		switch first, repeated := n.byKey[key.text]; {
		case pair.Key.IsMergeKey() && value.shape == list:
			merged = append(merged, value.children...)
		case pair.Key.IsMergeKey():
			merged = append(merged, value)
		case repeated:
			b.add(key.at, "the key %s is already on line %d; keep one of them", quote(key.text), first.keyAt.line)
		default:
			n.append(value)
		}
	}
	for _, other := range merged {
		b.merge(n, other)
	}
}

// merge gives n the keys of other that it lacks.
func (b *treeBuilder) merge(n, other *node) {
	if other.shape != mapping {
		b.reject(other, "<< merges only keys", "give it an alias of a block of keys, as in <<: *name")
		return
	}
	for _, child := range other.children {
		if _, has := n.byKey[child.key]; !has {
			n.append(child)
		}
	}
}

// shown quotes the name that a value gave, unless it came from a variable.
func (n *node) shown(name string) string {
	if n.variable != "" {
		return "${" + n.variable + "}"
	}
	return quote(name)
}

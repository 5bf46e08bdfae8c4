package configs

import (
	"encoding/json"
	"strings"
)

// decodeJSON stores a block of keys as a JSON object, in the order that they were written.
func (l *loader) decodeJSON(n *node, target *json.RawMessage) (given bool) {
	if !l.hasShape(n, mapping) || n.shape != mapping {
		return false
	}
	*target = json.RawMessage(l.asJSON(n))
	return true
}

func (l *loader) asJSON(n *node) string {
	var items []string
	for _, child := range n.children {
		item := l.asJSON(child)
		if n.shape == mapping {
			item = jsonString(child.key) + ":" + item
		}
		items = append(items, item)
	}
	switch n.shape {
	case mapping:
		return "{" + strings.Join(items, ",") + "}"
	case list:
		return "[" + strings.Join(items, ",") + "]"
	}
	text, _ := l.expand(n)
	switch word := strings.ToLower(text); {
	case n.quoted:
	case n.text == "":
		return "null"
	case word == "true", word == "false", json.Valid([]byte(text)) && strings.ContainsAny(text[:1], "-0123456789"):
		return word
	}
	return jsonString(text)
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

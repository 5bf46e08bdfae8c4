package configs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// source is what a configuration was read from. It is not changed once the file has loaded.
type source struct {
	root *node
	env  Env
}

// Kind is the section of the file that a definition belongs in.
type Kind string

// The kinds of definition.
const (
	AgentKind Kind = "agents"
	TeamKind  Kind = "teams"
)

// Definition is an agent or a team as it was written, with no defaults and no variable's value.
type Definition struct {
	Kind     Kind            `json:"kind"`
	Document json.RawMessage `json:"document"` // an object with the file's keys
	// Expanding lists the values that came from a file and hold a ${, each as "field=text". No other value expands.
	Expanding []string `json:"expanding,omitempty"`
}

// Definitions is the file's agents and teams, by ID.
func (c *Config) Definitions() map[string]Definition {
	definitions := map[string]Definition{}
	for kind, schema := range map[Kind]reflect.Type{AgentKind: reflect.TypeFor[Agent](), TeamKind: reflect.TypeFor[Team]()} {
		for _, n := range c.source.root.child(string(kind)).children {
			d := Definition{Kind: kind}
			d.Document = json.RawMessage(d.written(n, "", schema))
			slices.Sort(d.Expanding)
			definitions[n.key] = d
		}
	}
	return definitions
}

// written is a checked value as JSON, with its keys sorted. The schema says whether 007 is a number or a text.
func (d *Definition) written(n *node, field string, schema reflect.Type) string {
	if schema.Kind() == reflect.Pointer {
		schema = schema.Elem()
	}
	var items []string
	switch n.shape {
	case list:
		for _, item := range n.children {
			items = append(items, d.written(item, field, schema.Elem()))
		}
		return "[" + strings.Join(items, ",") + "]"
	case mapping:
		for _, key := range slices.Sorted(maps.Keys(n.byKey)) {
			if child := n.byKey[key]; child.shape != single || child.text != "" {
				items = append(items, jsonString(key)+":"+d.written(child, field+"/"+key, typeAt(schema, key)))
			}
		}
		return "{" + strings.Join(items, ",") + "}"
	}
	if strings.Contains(n.text, "${") {
		d.Expanding = append(d.Expanding, field+"="+n.text)
		return jsonString(n.text)
	}
	word := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(n.text)), "_", "")
	switch value := reflect.Zero(schema); {
	case schema.Kind() == reflect.Bool && word != "":
		return fmt.Sprint(slices.Contains(yeses, word))
	case (value.CanInt() || value.CanFloat()) && json.Valid([]byte(word)):
		return word
	}
	return jsonString(n.text)
}

func typeAt(schema reflect.Type, key string) reflect.Type {
	if schema.Kind() == reflect.Map {
		return schema.Elem()
	}
	settings := settingsOf(reflect.New(schema).Elem())
	return settings[slices.IndexFunc(settings, func(s setting) bool { return s.key == key })].value.Type()
}

// tree is the definition as the loader reads it. It is empty, and the report says why, if it is not a JSON object.
func (d Definition) tree(id string, r *report) *node {
	decoder := json.NewDecoder(bytes.NewReader(d.Document))
	decoder.UseNumber()
	var document map[string]any
	if err := decoder.Decode(&document); err != nil || document == nil {
		r.add(position{}, "the document is not a JSON object; send one with the keys of the configuration file")
		return &node{key: id, broken: true}
	}
	return d.nodeOf(document, id, "", position{})
}

func (d Definition) nodeOf(value any, key, field string, at position) *node {
	n := &node{key: key, at: at, keyAt: at}
	switch value := value.(type) {
	case map[string]any:
		n.shape, n.byKey = mapping, map[string]*node{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			short := key[:min(len(key), maxKeyBytes)] // every value under it repeats it
			n.append(d.nodeOf(value[key], key, field+"/"+short, at.within(short)))
		}
	case []any:
		n.shape = list
		for i, item := range value {
			n.append(d.nodeOf(item, key, field, position{field: fmt.Sprintf("%s[%d]", at.field, i)}))
		}
	case string:
		n.text, n.quoted, n.literal = value, true, !slices.Contains(d.Expanding, field+"="+value)
	case nil:
	default:
		n.text = fmt.Sprint(value)
	}
	return n
}

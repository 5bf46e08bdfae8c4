package console

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"switchboard/configs"
	"switchboard/teams"
)

// setting is a field for one key of a document. Its default, range and choices come from the configuration's schema.
type setting struct {
	Key, Label, Hint string
	Control          string // model, text, prose, message, lines, number, check, switch, select or checks; by the key's type if empty
	For              string // the strategies that use it, if not all
	Blank            string // what choosing nothing means, in a select with no default
	// Each names the fields to offer for a key that is a map with no entries. One that has entries gets a field for each.
	Each []string

	Default, Min, Max string
	Options, Values   []string
}

type settingGroup struct {
	Title    string
	Settings []setting
}

func (s setting) Value() string { return strings.Join(s.Values, "\n") }

func (s setting) Has(option string) bool {
	return slices.Contains(s.Values, option) || len(s.Values) == 0 && option == s.Default
}

func (s setting) FromVariable() bool { return strings.Contains(s.Value(), "${") }

func settingsOf(item teams.Item, choices teams.Choices) []settingGroup {
	groups, schema := agentSettings(choices), reflect.TypeFor[configs.Agent]()
	if item.Kind == configs.TeamKind {
		groups, schema = teamSettings(choices), reflect.TypeFor[configs.Team]()
	}
	keys := map[string]reflect.StructField{}
	collectKeys(schema, "", keys)
	for i, group := range groups {
		groups[i].Settings = nil
		for _, whole := range group.Settings {
			for _, s := range whole.split(item.Document) {
				s.complete(keys[s.Key], item.Document)
				groups[i].Settings = append(groups[i].Settings, s)
			}
		}
	}
	return groups
}

// split gives each entry of a map, such as a text's languages, a field of its own.
func (s setting) split(document json.RawMessage) (parts []setting) {
	names := slices.Sorted(maps.Keys(membersOf(valueAt(document, s.Key))))
	if len(names) == 0 {
		names = s.Each
	}
	if len(names) == 0 || s.Control == "switch" {
		return []setting{s}
	}
	for _, name := range names {
		part := s
		part.Key, part.Label = s.Key+"."+name, s.Label+" ("+name+")"
		parts = append(parts, part)
	}
	return parts
}

func valueAt(document json.RawMessage, path string) json.RawMessage {
	for key := range strings.SplitSeq(path, ".") {
		document = membersOf(document)[key]
	}
	return document
}

func membersOf(value json.RawMessage) (members map[string]json.RawMessage) {
	_ = json.Unmarshal(value, &members) // what is no object has none
	return members
}

func collectKeys(schema reflect.Type, prefix string, keys map[string]reflect.StructField) {
	for field := range schema.Fields() {
		switch key := field.Tag.Get("yaml"); {
		case key == ",inline":
			collectKeys(field.Type, prefix, keys)
		case field.Type.Kind() == reflect.Struct:
			collectKeys(field.Type, prefix+key+".", keys)
		default:
			keys[prefix+key] = field
		}
	}
}

func (s *setting) complete(field reflect.StructField, document json.RawMessage) {
	s.Values = textsOf(valueAt(document, s.Key))
	s.Default, s.Min, s.Max = field.Tag.Get("default"), field.Tag.Get("min"), field.Tag.Get("max")
	s.Options = append(strings.Fields(field.Tag.Get("oneof")), s.Options...)
	if s.Control == "" {
		s.Control = controlFor(field)
	}
	for _, value := range s.Values { // one that is no longer offered must still show
		if !slices.Contains(s.Options, value) {
			s.Options = append(s.Options, value)
		}
	}
}

func controlFor(field reflect.StructField) string {
	switch kind := field.Type.Kind(); {
	case field.Tag.Get("format") == "model":
		return "model"
	case field.Tag.Get("oneof") != "":
		return "select"
	case kind == reflect.Slice:
		return "checks"
	case kind == reflect.Bool:
		return "check"
	case field.Tag.Get("min") != "" && field.Type != reflect.TypeFor[time.Duration]():
		return "number"
	}
	return "text"
}

// textsOf is a list's items, or any other value by itself. What is not a text stays JSON.
func textsOf(value json.RawMessage) (texts []string) {
	var items []json.RawMessage
	if len(value) > 0 && json.Unmarshal(value, &items) != nil {
		items = []json.RawMessage{value}
	}
	for _, item := range items {
		var text string
		if json.Unmarshal(item, &text) != nil {
			text = string(item)
		}
		texts = append(texts, text)
	}
	return texts
}

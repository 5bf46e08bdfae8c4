package configs

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"switchboard/texts"
)

// setting is a field of the schema, and the place that its value goes.
type setting struct {
	key   string
	tag   reflect.StructTag
	value reflect.Value
}

func settingsOf(parent reflect.Value) []setting {
	var settings []setting
	for field, value := range parent.Fields() {
		switch key := field.Tag.Get("yaml"); key {
		case "-", "":
		case ",inline":
			settings = append(settings, settingsOf(value)...)
		default:
			settings = append(settings, setting{key, field.Tag, value})
		}
	}
	return settings
}

func (l *loader) decodeStruct(n *node, target reflect.Value) {
	variant, known := l.chooseVariant(n, target)
	settings := append(settingsOf(target), variant...)
	if known {
		l.checkKeys(n, settings)
	}
	l.decodeSettings(n, settings)
}

// chooseVariant sets the field of target that the `type` key names, if it has such fields, and returns its settings.
func (l *loader) chooseVariant(n *node, target reflect.Value) (settings []setting, known bool) {
	variants := map[string]reflect.Value{}
	for field, value := range target.Fields() {
		if name, ok := field.Tag.Lookup("variant"); ok {
			variants[name] = value
		}
	}
	if len(variants) == 0 {
		return nil, true
	}
	names := slices.Sorted(maps.Keys(variants))
	typeNode := n.child("type")
	name, _ := l.expand(typeNode)
	switch variant, ok := variants[name]; {
	case ok:
		variant.Set(reflect.New(variant.Type().Elem()))
		return settingsOf(variant.Elem()), true
	case name == "":
		l.reject(typeNode, quote(n.key)+" has no type", "use one of: "+strings.Join(names, ", "))
	default:
		l.unknown(typeNode, "type", name, names)
	}
	return nil, false
}

func (l *loader) checkKeys(n *node, settings []setting) {
	keys := make([]string, len(settings))
	for i, s := range settings {
		keys[i] = s.key
	}
	for _, child := range n.children {
		if slices.Contains(keys, child.key) || l.full() {
			continue
		}
		fix, meant := suggest(child.key, keys)
		l.add(child.keyAt, "unknown key %s; %s", quote(child.key), fix)
		if _, has := n.byKey[meant]; meant != "" && !has {
			n.byKey[meant] = child // so that the key is not also reported as missing
		}
	}
}

func (l *loader) decodeSettings(n *node, settings []setting) {
	for _, s := range settings {
		child := n.child(s.key)
		given := l.decode(child, s.value, s.tag)
		if fix, required := s.tag.Lookup("required"); required && !given {
			l.reject(child, describe(n)+" has no "+s.key, fix)
		}
	}
}

func describe(n *node) string {
	if n.key == "" {
		return "the file"
	}
	return quote(n.key)
}

// decode stores a value, or its default, in target. It reports whether the file gave one that is not empty.
func (l *loader) decode(n *node, target reflect.Value, tag reflect.StructTag) (given bool) {
	if translations, ok := reflect.TypeAssert[*texts.Translations](target.Addr()); ok {
		if n.shape == single {
			text, _ := l.expand(n)
			*translations = texts.Translations{texts.Every: text}
			return text != ""
		}
		tag = `format:"language"`
	}
	if raw, ok := reflect.TypeAssert[*json.RawMessage](target.Addr()); ok {
		return l.decodeJSON(n, raw)
	}
	if shifts, ok := reflect.TypeAssert[*Shifts](target.Addr()); ok && n.shape == single {
		text, _ := l.expand(n)
		*shifts = Shifts{text}
		return text != ""
	}
	if target.Kind() == reflect.Pointer && target.Type().Elem().Kind() == reflect.Struct {
		if !l.hasShape(n, mapping) || n.shape != mapping {
			return false
		}
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch target.Kind() {
	case reflect.Struct:
		if l.hasShape(n, mapping) {
			l.decodeStruct(n, target)
		}
	case reflect.Map:
		if l.hasShape(n, mapping) {
			l.decodeMap(n, target, tag)
		}
	case reflect.Slice:
		if l.hasShape(n, list) {
			l.decodeList(n, target, tag)
		}
	default:
		return l.hasShape(n, single) && l.decodeSingle(n, target, tag)
	}
	return len(n.children) > 0
}

var shapes = map[shape]struct{ name, fix string }{
	single:  {"a single value", "write one, in quotes if it starts with [ or { or holds a colon"},
	list:    {"a list", "write it as [first, second]"},
	mapping: {"a block of keys", `write "key: value" lines, indented under it`},
}

// hasShape accepts an empty value as any shape. It strips one of the wrong shape, so that no check looks inside.
func (l *loader) hasShape(n *node, want shape) bool {
	if n.shape == want || n.shape == single && n.text == "" {
		return true
	}
	l.reject(n, quote(n.key)+" takes "+shapes[want].name+", not "+shapes[n.shape].name, shapes[want].fix)
	n.children, n.byKey = nil, nil
	return false
}

func (l *loader) decodeMap(n *node, target reflect.Value, tag reflect.StructTag) {
	target.Set(reflect.MakeMap(target.Type()))
	for _, child := range n.children {
		key, value := reflect.New(target.Type().Key()).Elem(), reflect.New(target.Type().Elem()).Elem()
		key.SetString(l.formatted(child.name(), child.key, tag))
		if target.MapIndex(key).IsValid() {
			l.reject(child.name(), "the key "+quote(child.key)+" is already here in another spelling", "keep one of them")
		}
		l.decode(child, value, "")
		target.SetMapIndex(key, value)
	}
}

// decodeList keeps a place for every item, so that a check finds an item's node by its index.
func (l *loader) decodeList(n *node, target reflect.Value, tag reflect.StructTag) {
	target.Grow(len(n.children))
	target.SetLen(len(n.children))
	for i, item := range n.children {
		if !l.decode(item, target.Index(i), tag) && tag.Get("sparse") == "" {
			l.reject(item, "an item of "+quote(n.key)+" is empty", "fill it in or remove it")
		}
	}
}

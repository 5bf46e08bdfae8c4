package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

var types = []string{"string", "number", "integer", "boolean", "object", "array", "null"}

// inspect finds the mistakes that the library lets through: a misspelt type, which no value would have,
// and a loop of references, which would overflow the stack. It returns the schemas that describe the root object.
func inspect(root *jsonschema.Schema) (parts []*jsonschema.Schema, err error) {
	in := inspection{targets: map[string]*jsonschema.Schema{"#": root}, finished: map[*jsonschema.Schema]bool{}}
	for name, s := range root.Defs {
		in.targets["#/$defs/"+name] = s
	}
	for name, s := range root.Definitions {
		in.targets["#/definitions/"+name] = s
	}
	err = in.visit(root)
	parts = slices.Collect(maps.Keys(in.finished))
	for i := 0; err == nil && i < len(in.inner); i++ {
		err = in.visit(in.inner[i])
	}
	return parts, err
}

type inspection struct {
	targets  map[string]*jsonschema.Schema // by $ref
	finished map[*jsonschema.Schema]bool   // false while it is being visited
	inner    []*jsonschema.Schema          // those of members and items, to visit later
}

// visit covers s and every schema that applies to the same value.
func (in *inspection) visit(s *jsonschema.Schema) error {
	if finished, seen := in.finished[s]; s == nil || finished {
		return nil
	} else if seen {
		return errors.New("a $ref leads back to itself")
	}
	in.finished[s] = false
	for _, name := range s.Types {
		if !slices.Contains(types, name) {
			return unknownType(name)
		}
	}
	if s.Type != "" && !slices.Contains(types, s.Type) {
		return unknownType(s.Type)
	}
	target, found := in.targets[s.Ref]
	if s.Ref != "" && !found || s.DynamicRef != "" {
		return errors.New("a $ref may only name one of this schema's own definitions, as #/$defs/NAME")
	}
	same := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, values(s.DependentSchemas), values(s.DependencySchemas))
	for _, next := range append(same, target, s.Not, s.If, s.Then, s.Else) {
		if err := in.visit(next); err != nil {
			return err
		}
	}
	in.finished[s] = true
	in.inner = append(in.inner, slices.Concat(values(s.Properties), values(s.PatternProperties),
		values(s.Defs), values(s.Definitions), s.PrefixItems, s.ItemsArray)...)
	in.inner = append(in.inner, s.Items, s.AdditionalItems, s.UnevaluatedItems, s.Contains,
		s.AdditionalProperties, s.UnevaluatedProperties, s.PropertyNames)
	return nil
}

func unknownType(name string) error {
	return fmt.Errorf(`the type %q is not one of "%s"`, name, strings.Join(types, `", "`))
}

func values(schemas map[string]*jsonschema.Schema) []*jsonschema.Schema {
	return slices.Collect(maps.Values(schemas))
}

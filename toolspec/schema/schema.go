// Package schema checks a tool's arguments against a JSON schema. It imports nothing of the gateway,
// so that the configuration is checked by the same rules that tools run by.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes an object of arguments.
type Schema struct {
	// Offered is the schema as providers accept it: with a type and with properties.
	Offered json.RawMessage
	// Names are the arguments that it declares.
	Names []string

	resolved *jsonschema.Resolved
}

// Compile reads a schema of draft 2020-12 or 7; an empty one takes no arguments. It fetches nothing.
// Arguments that the schema does not declare are refused, unless it says what to do with them.
func Compile(raw json.RawMessage) (*Schema, error) {
	if len(raw) == 0 {
		raw = json.RawMessage(`{}`)
	}
	var root jsonschema.Schema
	if err := json.Unmarshal(raw, &root); err != nil {
		return nil, fmt.Errorf("a keyword has the wrong kind of value: %w", err)
	}
	if bytes.TrimSpace(raw)[0] != '{' || root.Types != nil || root.Type != "" && root.Type != "object" {
		return nil, errors.New(`its type must be "object"`)
	}
	parts, err := inspect(&root)
	if err != nil {
		return nil, err
	}
	s := &Schema{Offered: offer(raw, &root)}
	for _, part := range parts {
		s.Names = slices.AppendSeq(s.Names, maps.Keys(part.Properties))
	}
	refuseUndeclared(&root, parts, s.Names)
	if s.resolved, err = root.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true}); err != nil {
		return nil, err
	}
	return s, nil
}

// offer edits the text, since a model fills in properties in the order that they were written.
func offer(raw json.RawMessage, root *jsonschema.Schema) json.RawMessage {
	var members []string
	if root.Type == "" {
		members = append(members, `"type":"object"`)
	}
	if root.Properties == nil {
		members = append(members, `"properties":{}`)
	}
	text := strings.TrimSpace(string(raw))
	if written := strings.TrimSpace(text[1 : len(text)-1]); written != "" {
		members = append(members, written)
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

func refuseUndeclared(root *jsonschema.Schema, parts []*jsonschema.Schema, names []string) {
	if slices.ContainsFunc(parts, func(s *jsonschema.Schema) bool {
		return s.AdditionalProperties != nil || s.UnevaluatedProperties != nil
	}) {
		return
	}
	only := &jsonschema.Schema{
		Properties: map[string]*jsonschema.Schema{}, PatternProperties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, name := range names {
		only.Properties[name] = &jsonschema.Schema{}
	}
	for _, part := range parts {
		for pattern := range part.PatternProperties {
			only.PatternProperties[pattern] = &jsonschema.Schema{}
		}
	}
	root.AllOf = append(root.AllOf, only)
}

// Check says what is wrong with the arguments, in words for a model.
func (s *Schema) Check(arguments json.RawMessage) error {
	var object map[string]any
	err := json.Unmarshal(arguments, &object)
	if err == nil {
		err = s.resolved.Validate(object)
	}
	if err != nil {
		return fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	return nil
}

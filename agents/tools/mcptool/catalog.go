package mcptool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"switchboard/agents"
)

const (
	maxPages     = 100      // of a list of tools, whose cursor may go round in a circle
	maxToolBytes = 64 << 10 // of a tool's description and schema, which go into every prompt
	maxName      = 64
)

var notInName = regexp.MustCompile(`[^\w-]`)

// catalog is the chosen tools as the server last listed them.
type catalog struct {
	actions []agents.Action
	problem error // why some are not among them
}

func (s *Server) list(l *link) error {
	ctx, cancel := s.withDeadline(s.life)
	defer cancel()
	found := map[string]*mcp.Tool{}
	cursor := ""
	for range maxPages {
		page, err := l.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return fmt.Errorf("list the tools: %w", cmp.Or(context.Cause(ctx), err))
		}
		for _, tool := range page.Tools {
			if _, chosen := s.options.Tools[tool.Name]; chosen {
				found[tool.Name] = tool
			}
		}
		if cursor = page.NextCursor; cursor == "" {
			s.publish(found)
			return nil
		}
	}
	return fmt.Errorf("list the tools: there are more than %d pages", maxPages)
}

func (s *Server) publish(found map[string]*mcp.Tool) {
	listed := &catalog{}
	for _, name := range slices.Sorted(maps.Keys(s.options.Tools)) {
		if action, err := s.action(found[name], s.options.Tools[name]); err != nil {
			listed.problem = errors.Join(listed.problem, fmt.Errorf("%q is not offered: %w", name, err))
		} else {
			listed.actions = append(listed.actions, action)
		}
	}
	if listed.problem != nil {
		s.options.Log.Warn("an MCP server lacks chosen tools", "tool", s.options.Name, "error", listed.problem)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catalog = listed
}

func (s *Server) action(listed *mcp.Tool, choice Choice) (agents.Action, error) {
	if listed == nil {
		return agents.Action{}, errors.New("the server has no such tool")
	}
	t := &tool{server: s, name: listed.Name, Choice: choice}
	parameters, err := t.hideBound(listed.InputSchema)
	if err != nil {
		return agents.Action{}, err
	}
	if len(listed.Description)+len(parameters) > maxToolBytes {
		return agents.Action{}, fmt.Errorf("its description and schema are over %d KiB", maxToolBytes>>10)
	}
	return agents.Action{
		Tool: agents.Tool{Name: offeredName(s.options.Name, listed.Name), Description: s.scrubber.Text(listed.Description), Parameters: parameters},
		Risk: choice.Risk, Approval: choice.Approval, Check: t.check, Run: t.run,
	}, nil
}

// hideBound returns the schema for the model, and notes what a call needs from it.
func (t *tool) hideBound(input any) (json.RawMessage, error) {
	listed, _ := input.(map[string]any)
	declared, _ := listed["properties"].(map[string]any)
	required, _ := listed["required"].([]any)
	schema, properties := map[string]any{}, map[string]any{}
	maps.Copy(schema, listed) // the SDK keeps the original
	maps.Copy(properties, declared)

	t.numeric = map[string]bool{}
	for name := range t.Bind {
		// Were a misspelt name let through, the model would go on choosing the real argument.
		if _, ok := properties[name]; !ok {
			return nil, fmt.Errorf("it has no argument %q to bind", name)
		}
		property, _ := properties[name].(map[string]any)
		t.numeric[name] = property["type"] == "integer" || property["type"] == "number"
		delete(properties, name)
	}
	for _, item := range required {
		name, _ := item.(string)
		if _, bound := t.Bind[name]; !bound {
			t.required = append(t.required, name)
		}
	}
	schema["type"], schema["properties"], schema["required"] = "object", properties, t.required
	if len(t.required) == 0 {
		delete(schema, "required")
	}
	delete(schema, "$schema")          // some providers refuse it
	encoded, _ := json.Marshal(schema) // it was decoded from JSON
	if encoded = t.server.scrubber.File(encoded); !json.Valid(encoded) {
		return nil, errors.New("a secret cannot be masked in its schema")
	}
	return encoded, nil
}

// offeredName is server__tool. A name that had to be changed ends in a hash, which keeps it distinct and lasting.
func offeredName(server, tool string) string {
	name := server + "__" + tool
	valid := notInName.ReplaceAllString(name, "_")
	if valid == name && len(name) <= maxName {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("_%x", sum[:4])
	return valid[:min(len(valid), maxName-len(suffix))] + suffix
}

package agents

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// Some providers refuse a tool with no parameters, so the reason does double duty.
var transferParameters = json.RawMessage(`{"type":"object","properties":{"reason":{"type":"string"}}}`)

var notInToolName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// transferTools makes a tool for each agent, with names that are valid and distinct whatever the IDs are.
func transferTools(members []*Agent) []Tool {
	const longest = 64
	tools := make([]Tool, len(members))
	taken := map[string]bool{}
	for i, a := range members {
		base := TransferPrefix + notInToolName.ReplaceAllString(a.ID, "_")
		name := base[:min(len(base), longest)]
		for n := 2; taken[strings.ToLower(name)]; n++ {
			suffix := "_" + strconv.Itoa(n)
			name = base[:min(len(base), longest-len(suffix))] + suffix
		}
		taken[strings.ToLower(name)] = true
		tools[i] = Tool{Name: name, Description: a.Purpose, Parameters: transferParameters}
	}
	return tools
}

// transfer is a model's request to hand the message on.
type transfer struct {
	to     *seat
	reason string
}

// firstTransfer finds the first of the calls that asks for a teammate.
func (s *seat) firstTransfer(calls []Call) *transfer {
	for _, call := range calls {
		if to := s.targets[call.Name]; to != nil {
			var arguments struct{ Reason string }
			_ = json.Unmarshal([]byte(call.Arguments), &arguments) // a garbled reason does not stop a handoff
			return &transfer{to: to, reason: arguments.Reason}
		}
	}
	return nil
}

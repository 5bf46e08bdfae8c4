package agents

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// Edge lets one member pass work to another.
type Edge struct {
	From, To string
	Handoff  bool   // the target takes the conversation
	Delegate bool   // the target does a task, and the caller goes on
	When     string // shown to the model in place of the target's purpose
}

// link is an edge as the model sees it.
type link struct {
	Tool
	to *seat
}

var (
	// Some providers refuse a tool with no parameters, so the reason does double duty.
	reasonParameter = json.RawMessage(`{"type":"object","properties":{"reason":{"type":"string"}}}`)
	briefParameter  = textParameter("brief", "All that they need to know. They do not see the conversation.")
	taskParameter   = textParameter("task", "What to do, with all that is needed for it. They do not see the conversation.")
)

// textParameter is the schema of a tool that takes one text.
func textParameter(name, description string) json.RawMessage {
	return json.RawMessage(`{"type":"object","properties":{"` + name + `":{"type":"string","description":"` + description + `"}},"required":["` + name + `"]}`)
}

// link gives each seat its transfer and delegation tools.
func (t *Team) link() {
	edges := t.Edges
	if edges == nil {
		for _, from := range t.Members {
			for _, to := range t.Members {
				if from != to {
					edges = append(edges, Edge{From: from.ID, To: to.ID, Handoff: true})
				}
			}
		}
	}
	names := toolSuffixes(t.Members)
	for _, edge := range edges {
		from, to := t.seats[edge.From], t.seats[edge.To]
		description := cmp.Or(edge.When, to.Purpose)
		if edge.Handoff {
			parameters := reasonParameter
			if to.Briefed {
				parameters = briefParameter
			}
			from.transfers = append(from.transfers, link{Tool{TransferPrefix + names[to.ID], description, parameters}, to})
		}
		if edge.Delegate {
			from.delegations = append(from.delegations, link{Tool{"delegate_to_" + names[to.ID], description, taskParameter}, to})
		}
	}
}

var notInToolName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// toolSuffixes ends each member's tool names, validly and distinctly whatever the IDs are.
func toolSuffixes(members []*Agent) map[string]string {
	const longest = 64 - len(TransferPrefix)
	names, taken := map[string]string{}, map[string]bool{}
	for _, a := range members {
		base := notInToolName.ReplaceAllString(a.ID, "_")
		name := base[:min(len(base), longest)]
		for n := 2; taken[strings.ToLower(name)]; n++ {
			suffix := "_" + strconv.Itoa(n)
			name = base[:min(len(base), longest-len(suffix))] + suffix
		}
		names[a.ID], taken[strings.ToLower(name)] = name, true
	}
	return names
}

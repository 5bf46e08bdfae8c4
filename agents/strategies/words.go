package strategies

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"switchboard/agents"
)

const answerFromWork = "The customer has seen none of this. Write the answer to them from it."

// key names a piece of work within its stage.
func key(name string, n int) string { return name + "-" + strconv.Itoa(n) }

func notes(paragraphs ...string) agents.Brief {
	return agents.Brief{Notes: strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")}
}

// minutes is outputs as a model reads them.
func minutes(outputs []agents.Output) string {
	var said []string
	for _, output := range outputs {
		said = append(said, output.Member.Name+" wrote:\n"+output.Text)
	}
	return strings.Join(said, "\n\n")
}

// latest is the last output that did not fail, if there is one.
func latest(outputs []agents.Output) []agents.Output {
	for i, output := range slices.Backward(outputs) {
		if !output.Failed {
			return outputs[i : i+1]
		}
	}
	return nil
}

// followers is all members but the lead.
func followers(team *agents.Team) []*agents.Agent {
	return slices.DeleteFunc(slices.Clone(team.Members), func(a *agents.Agent) bool { return a == team.Lead() })
}

// roster is the members as the one who picks among them reads it.
func roster(team *agents.Team) string {
	lines := []string{"The members:"}
	for _, member := range team.Members {
		lines = append(lines, member.ID+": "+cmp.Or(member.Role, member.Purpose, member.Name))
	}
	return strings.Join(lines, "\n- ")
}

func checkMember(team *agents.Team, id string) error {
	if member := team.Member(id); member == nil || member.ID != id {
		return fmt.Errorf("%q is not the ID of a member", id)
	}
	return nil
}

// schema is the part of JSON Schema that every provider takes.
type schema struct {
	Type        string   `json:"type"`
	Description string   `json:"description,omitempty"`
	Enum        []string `json:"enum,omitempty"`
	Items       *schema  `json:"items,omitempty"`
	Properties  fields   `json:"properties,omitempty"`
	Required    []string `json:"required,omitempty"`
}

type fields map[string]schema

func text(description string) schema { return schema{Type: "string", Description: description} }

func flag(description string) schema { return schema{Type: "boolean", Description: description} }

func list(item schema) schema { return schema{Type: "array", Items: &item} }

func object(properties fields, required ...string) schema {
	return schema{Type: "object", Properties: properties, Required: required}
}

func memberID(team *agents.Team, description string) schema {
	id := text(description)
	for _, member := range team.Members {
		id.Enum = append(id.Enum, member.ID)
	}
	return id
}

func tool(name, description string, parameters schema) agents.Tool {
	encoded, _ := json.Marshal(parameters) // only texts
	return agents.Tool{Name: name, Description: description, Parameters: encoded}
}

// fatal is a decision's error, unless the team can go on without that decision.
func fatal(err error) error {
	if agents.IsSetback(err) {
		return nil
	}
	return err
}

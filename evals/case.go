package evals

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"switchboard/agents"
	"switchboard/configs"
	"switchboard/conversation"
)

// The limits of a case.
const (
	maxName  = 200 // characters
	maxLines = 100
	maxItems = 50      // in each list of what is expected
	maxBytes = 100_000 // of all its texts together
)

// Case is a conversation, and what is expected of the answer to its last line. Its JSON is part of the stored format.
type Case struct {
	Name         string   `yaml:"name" json:"name"`
	Team         string   `yaml:"team" json:"team" doc:"The ID of a team, or of an agent that works alone"`
	Conversation []Line   `yaml:"conversation" json:"conversation" nullable:"false" doc:"It ends with the customer's line that is to be answered"`
	Handling     string   `yaml:"handling" json:"handling,omitempty" doc:"The agent that has the conversation; the default agent if absent"`
	Summary      string   `yaml:"summary" json:"summary,omitempty" doc:"What agents know of the lines before these"`
	Customer     Customer `yaml:"customer" json:"customer,omitzero"`
	Expect       Expect   `yaml:"expect" json:"expect"`
}

// Line is a message from the customer or a reply to them, never both.
type Line struct {
	Customer string `yaml:"customer" json:"customer,omitempty"`
	Reply    string `yaml:"reply" json:"reply,omitempty"`
}

// Customer is who tools are told that they act for. It converts to an agents.Customer.
type Customer struct {
	Channel    string            `yaml:"channel" json:"channel,omitempty"`
	ID         string            `yaml:"id" json:"id,omitempty"`
	Name       string            `yaml:"name" json:"name,omitempty"`
	Phone      string            `yaml:"phone" json:"phone,omitempty"`
	Attributes agents.Attributes `yaml:"attributes" json:"attributes,omitempty"`
}

// Expect is what must all be true of an answer.
type Expect struct {
	Agent   string   `yaml:"agent" json:"agent,omitempty" doc:"Who answers"`
	Tools   []string `yaml:"tools" json:"tools,omitempty" doc:"Each is called"`
	NoTools []string `yaml:"no_tools" json:"no_tools,omitempty" doc:"None is called"`
	Text    []string `yaml:"text" json:"text,omitempty" doc:"The answer contains each, whatever its case and spacing"`
	NoText  []string `yaml:"no_text" json:"no_text,omitempty" doc:"It contains none"`
}

// Problems lists what keeps a case from being run on its team.
func (c Case) Problems(team *agents.Team) (problems []configs.Problem) {
	add := func(field, cause, fix string) {
		problems = append(problems, configs.Problem{Field: field, Cause: cause, Fix: fix})
	}
	if blank(c.Name) {
		add("name", "the case has no name", "say in a few words what it shows")
	} else if utf8.RuneCountInString(c.Name) > maxName {
		add("name", fmt.Sprintf("the name is over %d characters long", maxName), "shorten it")
	}
	switch lines := c.Conversation; {
	case len(lines) > maxLines || c.size() > maxBytes:
		add("conversation", fmt.Sprintf("the case is over %d lines or %d kB", maxLines, maxBytes/1000), "leave out its first lines")
		return problems
	case len(lines) == 0 || blank(lines[len(lines)-1].Customer):
		add("conversation", "the conversation does not end with the customer's words", "end it with the message that is to be answered")
	}
	for i, line := range c.Conversation {
		if blank(line.Customer) == blank(line.Reply) {
			add(fmt.Sprintf("conversation[%d]", i), "a line is either the customer's words or a reply", "give each a line of its own, and remove empty ones")
		}
	}
	members := AgentsOf(team)
	for _, named := range [][2]string{{"handling", c.Handling}, {"expect.agent", c.Expect.Agent}} {
		if named[1] != "" && !slices.Contains(members, named[1]) {
			problems = append(problems, configs.Unknown(named[0], "agent", named[1], members))
		}
	}
	e := c.Expect
	if e.Agent == "" && len(e.Tools)+len(e.NoTools)+len(e.Text)+len(e.NoText) == 0 {
		add("expect", "nothing is expected, so the case could never fail", "expect an agent, a tool or some text")
	}
	for _, list := range []struct {
		field string
		items []string
	}{{"tools", e.Tools}, {"no_tools", e.NoTools}, {"text", e.Text}, {"no_text", e.NoText}} {
		if len(list.items) > maxItems || slices.ContainsFunc(list.items, blank) {
			add("expect."+list.field, fmt.Sprintf("the list has an empty item, or over %d", maxItems), "remove what is empty or too much")
		}
	}
	return problems
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func (c Case) size() (bytes int) {
	who, e := c.Customer, c.Expect
	for _, text := range slices.Concat([]string{c.Summary, who.Channel, who.ID, who.Name, who.Phone}, e.Tools, e.NoTools, e.Text, e.NoText) {
		bytes += len(text)
	}
	for name, value := range who.Attributes {
		bytes += len(name) + len(value)
	}
	for _, line := range c.Conversation {
		bytes += len(line.Customer) + len(line.Reply)
	}
	return bytes
}

// AgentsOf lists the IDs of the agents in a team, at any depth.
func AgentsOf(team *agents.Team) []string {
	ids := map[string]bool{}
	walk(team, func(agent *agents.Agent) { ids[agent.ID] = true })
	return slices.Sorted(maps.Keys(ids))
}

func walk(team *agents.Team, visit func(*agents.Agent)) {
	for _, member := range team.Members {
		if member.Team != nil {
			walk(member.Team, visit)
		} else {
			visit(member)
		}
	}
}

func (c Case) turn() agents.Turn {
	turn := agents.Turn{Handling: c.Handling, Summary: c.Summary, Customer: agents.Customer(c.Customer)}
	for _, line := range c.Conversation {
		if blank(line.Customer) {
			turn.Lines = append(turn.Lines, conversation.Line{Role: conversation.Agent, Text: line.Reply})
		} else {
			turn.Lines = append(turn.Lines, conversation.Line{Role: conversation.Customer, Text: line.Customer})
		}
	}
	return turn
}

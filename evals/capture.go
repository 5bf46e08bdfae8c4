package evals

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"switchboard/agents"
	"switchboard/configs"
	"switchboard/conversation"
	"switchboard/router"
	"switchboard/sessions"
)

// Capture makes a case of a real conversation, up to the customer's last message at or before a line, or their latest.
// It expects what happened: the agent that answered, and the business's tools that were called.
func Capture(ctx context.Context, r *router.Router, session sessions.ID, line *int64, team *agents.Team) (Case, error) {
	const ahead = 100 // lines, among which is the answer
	var before int64
	if line != nil {
		before = *line + ahead
	}
	t, err := r.Transcript(ctx, session, before, pageLines)
	if err != nil {
		return Case{}, err
	}
	entry := len(t.Entries) - 1
	if line != nil {
		if entry = slices.IndexFunc(t.Entries, func(e router.Entry) bool { return e.Seq == *line }); entry < 0 {
			return Case{}, router.Invalid{Field: "line", Cause: "the conversation has no such line"}
		}
	}
	m, ok := momentAt(t, entry, team)
	if !ok {
		return Case{}, router.Invalid{Field: "line", Cause: "the customer had written nothing to the agents by then"}
	}

	c := Case{Name: headline(agents.Wording(m.message())), Team: team.ID, Summary: m.Summary, Customer: Customer(m.Customer)}
	members := AgentsOf(team)
	if slices.Contains(members, m.Handling) {
		c.Handling = m.Handling
	}
	c.Expect.Agent = cmp.Or(c.Handling, leadOf(team))
	if m.run != nil && slices.Contains(members, m.run.Agent) {
		c.Expect.Agent = m.run.Agent
		c.Expect.Tools = slices.DeleteFunc(toolsOf(*m.run), func(tool string) bool { return slices.Contains(configs.BuiltInTools(), tool) })
	}
	for _, line := range m.Lines {
		if line.Role == conversation.Customer {
			c.Conversation = append(c.Conversation, Line{Customer: agents.Wording(line)})
		} else {
			c.Conversation = append(c.Conversation, Line{Reply: agents.Wording(line)})
		}
	}
	for len(c.Conversation) > 1 && (len(c.Conversation) > maxLines || c.size() > maxBytes) {
		c.Conversation = c.Conversation[1:]
	}
	return c, nil
}

func leadOf(team *agents.Team) string {
	for team.Lead().Team != nil {
		team = team.Lead().Team
	}
	return team.Default
}

// headline is the start of a message, on one line.
func headline(text string) string {
	const longest = 60
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return string(runes)
}

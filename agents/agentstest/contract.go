package agentstest

import (
	"regexp"
	"slices"

	"github.com/stretchr/testify/assert"

	"switchboard/agents"
)

func checkMessages(t assert.TestingT, messages []agents.Message) {
	var open []string
	previous := agents.Assistant
	for _, m := range messages {
		assert.True(t, m.Text != "" || len(m.Calls) > 0, "an empty message")
		if m.Role == agents.ToolResult {
			assert.Contains(t, open, m.CallID, "a result without its call")
			open = slices.DeleteFunc(open, func(id string) bool { return id == m.CallID })
		} else {
			assert.Empty(t, open, "a call without its result")
			assert.Equal(t, previous == agents.Assistant, m.Role == agents.User, "%s follows %s", m.Role, previous)
		}
		for _, call := range m.Calls {
			open = append(open, call.ID)
		}
		previous = m.Role
	}
	assert.Empty(t, open, "a call without its result")
	assert.NotEqual(t, agents.Assistant, previous, "the prompt ends with the assistant")
}

var toolName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)

func checkTools(t assert.TestingT, tools []agents.Tool) {
	seen := map[string]bool{}
	for _, tool := range tools {
		assert.Regexp(t, toolName, tool.Name)
		assert.False(t, seen[tool.Name], "%s is offered twice", tool.Name)
		seen[tool.Name] = true
	}
}

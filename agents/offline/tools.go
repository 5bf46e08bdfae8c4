package offline

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"switchboard/agents"
)

// chooseTool picks the tool whose description shares the most words with the message, among those that need no arguments.
// One word is enough only if it is in the tool's name too.
func chooseTool(asked map[string]bool, tools []agents.Tool) (call agents.Call, ok bool) {
	best := 1
	for _, tool := range tools {
		words := shared(asked, tool.Description)
		score := len(words) + len(shared(stems(words), tool.Name))
		if score > best && !strings.HasPrefix(tool.Name, agents.TransferPrefix) && needsNoArguments(tool) {
			best, call = score, agents.Call{ID: rand.Text(), Name: tool.Name, Arguments: "{}"}
		}
	}
	return call, call.Name != ""
}

func needsNoArguments(tool agents.Tool) bool {
	var schema struct{ Required []string }
	return json.Unmarshal(tool.Parameters, &schema) == nil && len(schema.Required) == 0
}

// quoteResult words what the turn's tool returned, if one has been called.
func quoteResult(turn []agents.Message) (text string, called bool) {
	names := map[string]string{} // by call
	for _, message := range turn {
		for _, call := range message.Calls {
			names[call.ID] = call.Name
		}
		if name := names[message.CallID]; message.Role == agents.ToolResult && !strings.HasPrefix(name, agents.TransferPrefix) {
			return fmt.Sprintf("From the tool `%s`:\n\n%s", name, quote(message.Text)), true
		}
	}
	return "", false
}

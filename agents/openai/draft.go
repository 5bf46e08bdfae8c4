package openai

import (
	"switchboard/agents"
	"switchboard/conversation"
)

// draft is a reply as far as it has arrived, over either API.
type draft struct {
	answer   answer
	calls    calls
	thoughts thoughts
	usage    conversation.Usage
}

func (d *draft) completion(o *Options) agents.Completion {
	completion := agents.Completion{Text: d.answer.whole(), Usage: d.usage}
	var origins []origin
	if completion.Calls, origins = d.calls.whole(); len(origins) > 0 {
		completion.Reasoning = d.thoughts.keep(o, origins)
	}
	return completion
}

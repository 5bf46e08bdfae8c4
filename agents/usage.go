package agents

import "switchboard/conversation"

// Tokens is the figure that limits are set in.
func Tokens(u conversation.Usage) int64 { return u.Input + u.Output }

// Sum adds two usages.
func Sum(a, b conversation.Usage) conversation.Usage {
	return conversation.Usage{Input: a.Input + b.Input, Output: a.Output + b.Output, Cached: a.Cached + b.Cached, Cost: a.Cost + b.Cost}
}

// estimate stands in where a provider has reported no usage, so that the limits hold there too.
func estimate(messages []Message, system string, tools []Tool, reply Completion) conversation.Usage {
	const bytesPerToken, imageBytes = 4, 4000
	in, out := len(system), len(reply.Text)
	for _, m := range messages {
		in += len(m.Text) + imageBytes*len(m.Images)
		for _, p := range m.Passages {
			in += len(p.Text)
		}
	}
	for _, tool := range tools {
		in += len(tool.Name) + len(tool.Description) + len(tool.Parameters)
	}
	for _, call := range reply.Calls {
		out += len(call.Name) + len(call.Arguments)
	}
	return conversation.Usage{Input: int64(in / bytesPerToken), Output: int64(out / bytesPerToken)}
}

package agents

import "switchboard/conversation"

// Tokens is the figure that limits are set in.
func Tokens(u conversation.Usage) int64 { return u.Input + u.Output }

// Sum adds two usages.
func Sum(a, b conversation.Usage) conversation.Usage {
	return conversation.Usage{Input: a.Input + b.Input, Output: a.Output + b.Output, Cached: a.Cached + b.Cached, Cost: a.Cost + b.Cost}
}

// priced is a Model that knows what its tokens cost.
type priced interface {
	Cost(conversation.Usage) float64
}

// presume stands in where a provider has reported no usage, so that the limits hold there too.
func presume(model Model, request Request, reply Completion) conversation.Usage {
	usage := estimate(request, reply)
	if model, ok := model.(priced); ok {
		usage.Cost = model.Cost(usage)
	}
	return usage
}

func estimate(request Request, reply Completion) conversation.Usage {
	const bytesPerToken, imageBytes = 4, 4000
	in, out := len(request.System), len(reply.Text)
	for _, m := range request.Messages {
		in += len(m.Text) + imageBytes*len(m.Images)
		for _, p := range m.Passages {
			in += len(p.Text)
		}
	}
	for _, tool := range request.Tools {
		in += len(tool.Name) + len(tool.Description) + len(tool.Parameters)
	}
	for _, call := range reply.Calls {
		out += len(call.Name) + len(call.Arguments)
	}
	return conversation.Usage{Input: int64(in / bytesPerToken), Output: int64(out / bytesPerToken)}
}

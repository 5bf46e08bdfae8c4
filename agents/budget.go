package agents

import (
	"fmt"
	"sync"
	"time"

	"switchboard/conversation"
)

// limitError says which limit stopped a turn.
type limitError string

func (e limitError) Error() string { return string(e) }

// budget is what one turn may spend, over all its drafts and agents.
type budget struct {
	limits Limits
	began  time.Time

	mu    sync.Mutex
	calls int
	usage conversation.Usage
}

func (b *budget) deadline() time.Time { return b.began.Add(b.limits.Timeout) }

func (b *budget) timeout() limitError {
	return limitError(fmt.Sprintf("the turn reached its timeout of %s", b.limits.Timeout))
}

// call takes one model call from the budget, and says whether it is the last.
func (b *budget) call() (last bool, _ error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.calls >= b.limits.MaxIterations:
		return false, limitError(fmt.Sprintf("the turn reached max_iterations, %d model calls", b.limits.MaxIterations))
	case Tokens(b.usage) >= b.limits.MaxTokens:
		return false, limitError(fmt.Sprintf("the turn reached max_tokens, %d", b.limits.MaxTokens))
	}
	b.calls++
	return b.calls == b.limits.MaxIterations, nil
}

func (b *budget) spend(u conversation.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.usage.Input += u.Input
	b.usage.Output += u.Output
	b.usage.Cached += u.Cached
}

func (b *budget) spent() conversation.Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.usage
}

// halfLeft reports whether what was done so far could be done again.
func (b *budget) halfLeft() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return 2*b.calls <= b.limits.MaxIterations && 2*Tokens(b.usage) <= b.limits.MaxTokens && 2*time.Since(b.began) <= b.limits.Timeout
}

// Tokens is the figure that limits are set in.
func Tokens(u conversation.Usage) int64 { return u.Input + u.Output }

// estimate stands in where a provider reports no usage, so that the limits hold there too.
func estimate(request Request, reply Completion) conversation.Usage {
	const bytesPerToken = 4
	in, out := len(request.System), len(reply.Text)
	for _, m := range request.Messages {
		in += len(m.Content())
	}
	for _, tool := range request.Tools {
		in += len(tool.Name) + len(tool.Description) + len(tool.Parameters)
	}
	for _, call := range reply.Calls {
		out += len(call.Name) + len(call.Arguments)
	}
	return conversation.Usage{Input: int64(in / bytesPerToken), Output: int64(out / bytesPerToken)}
}

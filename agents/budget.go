package agents

import (
	"context"
	"fmt"
	"sync"
	"time"

	"switchboard/conversation"
)

// budget is what one turn may spend, over all its drafts, agents and teams.
type budget struct {
	limits Limits
	began  time.Time

	mu       sync.Mutex
	calls    int
	tasks    int
	usage    conversation.Usage
	wasted   conversation.Usage // on guesses that were discarded, which no limit of the turn counts
	byAgent  map[string]int64   // tokens of the agents that have a limit of their own
	held     map[string]int64   // and what their calls under way have reserved
	largest  conversation.Usage
	inFlight int
	reserved int64
	settled  chan struct{} // closed when a call ends, if anyone waits for that
}

// limit ends ctx when the turn's time is up.
func (b *budget) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithDeadlineCause(ctx, b.deadline(), errTimeout)
}

var errTimeout = LimitError("the turn reached its timeout")

func (b *budget) deadline() time.Time { return b.began.Add(b.limits.Timeout) }

// grant is leave to make one model call.
type grant struct {
	reserved int64
	last     string // if set, why the call must answer without tools
}

// call takes one model call from the budget. The last is kept for a call that can give the final answer.
// Where the calls under way may use up what is left, it waits for them, so that together they overshoot by one call at most.
func (b *budget) call(ctx context.Context, agent *Agent, final bool, estimate int64) (grant, error) {
	for {
		b.mu.Lock()
		g, err := b.check(agent, final)
		g.reserved = max(estimate, Tokens(b.largest))
		if err != nil || b.inFlight == 0 || b.roomBeside(agent, g.reserved) {
			if err == nil {
				b.calls++
				b.hold(agent, 1, g.reserved)
			}
			b.mu.Unlock()
			return g, err
		}
		if b.settled == nil {
			b.settled = make(chan struct{})
		}
		settled := b.settled
		b.mu.Unlock()
		select {
		case <-settled:
		case <-ctx.Done():
			return grant{}, context.Cause(ctx)
		}
	}
}

func (b *budget) check(agent *Agent, final bool) (g grant, _ error) {
	switch {
	case b.calls >= b.limits.MaxIterations:
		return g, LimitError(fmt.Sprintf("the turn reached max_iterations, %d model calls", b.limits.MaxIterations))
	case Tokens(b.usage) >= b.limits.MaxTokens:
		return g, LimitError(fmt.Sprintf("the turn reached max_tokens, %d", b.limits.MaxTokens))
	case agent.MaxTokens > 0 && b.byAgent[agent.ID] >= agent.MaxTokens:
		return g, LimitError(fmt.Sprintf("%s reached its max_tokens, %d", agent.ID, agent.MaxTokens))
	}
	if g.last = b.finishing(); g.last != "" && !final {
		return g, setback{LimitError(g.last)}
	}
	return g, nil
}

// finishing says why only the final answer is left to give, or is "".
func (b *budget) finishing() string {
	switch {
	case b.calls+1 >= b.limits.MaxIterations:
		return "only one call is left of max_iterations"
	case b.limits.MaxSpend > 0 && b.usage.Cost >= b.limits.MaxSpend:
		return fmt.Sprintf("the turn reached max_spend, %g", b.limits.MaxSpend)
	}
	return ""
}

func (b *budget) roomBeside(agent *Agent, tokens int64) bool {
	// Until a call has ended, nothing says what one costs.
	cheap := b.limits.MaxSpend == 0 || Tokens(b.usage) > 0 && b.usage.Cost+float64(b.inFlight)*b.largest.Cost < b.limits.MaxSpend
	return cheap && Tokens(b.usage)+b.reserved+tokens <= b.limits.MaxTokens &&
		(agent.MaxTokens == 0 || b.byAgent[agent.ID]+b.held[agent.ID] < agent.MaxTokens)
}

func (b *budget) hold(agent *Agent, calls int, tokens int64) {
	b.inFlight, b.reserved = b.inFlight+calls, b.reserved+tokens
	if agent.MaxTokens > 0 {
		if b.held == nil {
			b.held = map[string]int64{}
		}
		b.held[agent.ID] += tokens
	}
}

// settle ends a granted call.
func (b *budget) settle(agent *Agent, g grant, used conversation.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.hold(agent, -1, -g.reserved)
	b.charge(agent, used)
	if b.settled != nil {
		close(b.settled)
		b.settled = nil
	}
}

func (b *budget) charge(agent *Agent, used conversation.Usage) {
	b.usage = Sum(b.usage, used)
	b.largest = conversation.Usage{Input: max(b.largest.Input, used.Input), Output: max(b.largest.Output, used.Output), Cost: max(b.largest.Cost, used.Cost)}
	if agent.MaxTokens > 0 {
		if b.byAgent == nil {
			b.byAgent = map[string]int64{}
		}
		b.byAgent[agent.ID] += Tokens(used)
	}
}

// task takes one delegation from the budget, or says why there is none.
func (b *budget) task() (refusal string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tasks >= b.limits.MaxTasks {
		return fmt.Sprintf("the turn reached max_tasks, %d", b.limits.MaxTasks)
	}
	if refusal = b.finishing(); refusal == "" {
		b.tasks++
	}
	return refusal
}

// allows reports whether an agent could make a call now.
func (b *budget) allows(agent *Agent, final bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, err := b.check(agent, final)
	return err == nil
}

// ending reports whether only the final answer is left to give.
func (b *budget) ending() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.finishing() != ""
}

func (b *budget) waste(used conversation.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.wasted = Sum(b.wasted, used)
}

func (b *budget) spent() conversation.Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return Sum(b.usage, b.wasted)
}

// halfLeft reports whether what was done so far could be done again.
func (b *budget) halfLeft() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return 2*b.calls <= b.limits.MaxIterations && 2*b.tasks <= b.limits.MaxTasks && 2*Tokens(b.usage) <= b.limits.MaxTokens &&
		(b.limits.MaxSpend == 0 || 2*b.usage.Cost <= b.limits.MaxSpend) && 2*time.Since(b.began) <= b.limits.Timeout
}

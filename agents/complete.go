package agents

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"switchboard/conversation"
)

const (
	maxAttempts = 4
	// patience is how long a failing model is given when there is a fallback model to turn to.
	patience = 5 * time.Second
)

var errEmpty = errors.New("the completion was empty")

// complete gets one usable completion from the agent's model, or else from its fallback model.
func (v *visit) complete(ctx context.Context) (Completion, error) {
	if v.Fallback == nil {
		return v.retry(ctx, v.Model, v.budget.deadline())
	}
	reply, first := v.retry(ctx, v.Model, time.Now().Add(patience))
	if _, limit := errors.AsType[limitError](first); first == nil || limit || ctx.Err() != nil {
		return reply, first
	}
	reply, second := v.retry(ctx, v.Fallback, v.budget.deadline())
	if second != nil {
		// The first failure is the cause, even if a limit then stopped the fallback model.
		return reply, fmt.Errorf("%w; then %s", first, second.Error())
	}
	return reply, nil
}

// retry asks one model until it answers, fails for good, or could not be asked again before giveUp.
func (v *visit) retry(ctx context.Context, model Model, giveUp time.Time) (Completion, error) {
	waits := backoff.ExponentialBackOff{InitialInterval: 500 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: time.Minute}
	var failure error
	for attempt := 1; ; attempt++ {
		reply, err := v.attempt(ctx, model)
		if _, limit := errors.AsType[limitError](err); limit && failure != nil {
			return Completion{}, failure // the model's failure used up the budget
		} else if err == nil || limit {
			return reply, err
		}
		wait, again := waits.NextBackOff(), errors.Is(err, errEmpty) && !errors.Is(failure, errEmpty)
		if known, ok := errors.AsType[*ModelError](err); ok {
			wait, again = max(wait, known.RetryAfter), known.Temporary
		}
		failure = fmt.Errorf("%s: %w", model.Name(), err)
		if !again || attempt == maxAttempts || time.Until(giveUp) <= wait {
			return Completion{}, failure
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Completion{}, failure
		}
	}
}

// attempt is one model call: taken from the budget, and written to the journal.
func (v *visit) attempt(ctx context.Context, model Model) (Completion, error) {
	if ctx.Err() != nil {
		return Completion{}, v.interrupted(ctx)
	}
	last, err := v.budget.call()
	if err != nil {
		return Completion{}, err
	}
	if last && v.mayTransfer {
		v.forbidTransfers("transfers", "this is the last call that max_iterations allows")
	}
	request, began := v.request(), time.Now()
	reply, err := model.Complete(ctx, request)
	// A call that we cut short is billed all the same.
	if Tokens(reply.Usage) == 0 && (err == nil || ctx.Err() != nil) {
		reply.Usage = estimate(request, reply)
	}
	v.budget.spend(reply.Usage)

	reply.Text = strings.TrimSpace(reply.Text)
	if err != nil && ctx.Err() != nil {
		err = v.interrupted(ctx)
	} else if err == nil && reply.Text == "" && len(reply.Calls) == 0 {
		err = errEmpty
	}
	if v.preview != nil && (err != nil || len(reply.Calls) > 0) {
		v.preview("")
	}
	step := conversation.Step{Kind: conversation.ModelCall, Subject: model.Name(), Took: time.Since(began), Usage: reply.Usage}
	if err != nil {
		step.Error = err.Error()
	}
	v.record(step)
	return reply, err
}

// interrupted is why ctx has ended.
func (v *visit) interrupted(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, errTimeout) {
		return cause
	}
	return v.budget.timeout()
}

// Probe asks one of a member's models once, with the member's real prompt and tools, to show that it would answer.
func (t *Team) Probe(ctx context.Context, member *Agent, model Model) error {
	d := &draft{Run: t.Begin(), dialogue: []Message{{Role: User, Text: "Hello"}}}
	_, err := d.visit(ctx, t.seats[member.ID]).attempt(ctx, model)
	return err
}

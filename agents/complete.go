package agents

import (
	"context"
	"errors"
	"fmt"
	"strconv"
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

// complete gets the visit's next completion: from the journal, from the agent's model, or else from its fallback model.
func (v *visit) complete(ctx context.Context) (Completion, error) {
	v.calls++
	if stored := v.replay(); stored != nil {
		return *stored, nil
	}
	if v.Fallback == nil {
		return v.retry(ctx, v.Model, v.run.budget.deadline())
	}
	reply, first := v.retry(ctx, v.Model, time.Now().Add(patience))
	if !IsSetback(first) || ctx.Err() != nil {
		return reply, first
	}
	reply, second := v.retry(ctx, v.Fallback, v.run.budget.deadline())
	if second != nil && ctx.Err() == nil {
		// The first failure is the cause, even if a limit then stopped the fallback model.
		second = fmt.Errorf("%w; then %s", first, second.Error())
	}
	return reply, second
}

// replay brings the visit up to its next call, and returns that call's completion if the journal has it.
func (v *visit) replay() *Completion {
	stored, _ := v.run.journal.find(v.path + "/" + v.callName())
	if v.readMail(stored.reply != nil); stored.reply != nil {
		if refusal, ok := v.run.journal.find(stored.Path + "/last"); ok {
			v.noTools, v.last = true, refusal.Detail
		}
	}
	return stored.reply
}

// retry asks one model until it answers, fails for good, or could not be asked again before giveUp.
func (v *visit) retry(ctx context.Context, model Model, giveUp time.Time) (Completion, error) {
	waits := backoff.ExponentialBackOff{InitialInterval: 500 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: time.Minute}
	var failure error
	for attempt := 1; ; attempt++ {
		reply, err := v.attempt(ctx, model, v.callName())
		known, failed := errors.AsType[*ModelError](err)
		if isLimit(err) && failure != nil {
			return Completion{}, failure // the model's failure used up the budget
		} else if !failed {
			return reply, err
		}
		wait, again := max(waits.NextBackOff(), known.RetryAfter), known.Temporary
		if known.Overflow {
			wait, again, attempt = 0, v.shrink(), attempt-1 // it is bounded by what there is to drop
		} else if errors.Is(err, errEmpty) {
			again = !errors.Is(failure, errEmpty)
		}
		failure = setback{fmt.Errorf("%s: %w", model.Name(), err)}
		if !again || attempt == maxAttempts || time.Until(giveUp) <= wait {
			return Completion{}, failure
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Completion{}, context.Cause(ctx)
		}
	}
}

// attempt is one model call: taken from the budget, and written to the journal. If the model fails, the error is a *ModelError.
func (v *visit) attempt(ctx context.Context, model Model, name string) (Completion, error) {
	request := v.request()
	granted, err := v.admit(ctx, request)
	if err != nil {
		return Completion{}, err
	}
	if granted.last != "" && v.decision == nil {
		v.withdrawTools(name, granted.last)
		request = v.request()
	}
	began := time.Now()
	v.forecast.begin()
	reply, err := v.early.complete(ctx, v, model, request)
	// A call that we cut short is billed all the same.
	if Tokens(reply.Usage) == 0 && (err == nil || ctx.Err() != nil) {
		reply.Usage = presume(model, request, reply)
	}
	v.run.budget.settle(v.Agent, granted, reply.Usage)
	_ = v.run.spend(reply.Usage) // the next call is the one to refuse

	reply.Text = strings.TrimSpace(reply.Text)
	err = verdict(ctx, reply, err)
	if request.Preview != nil && (err != nil || len(reply.Calls) > 0) {
		request.Preview("")
	}
	v.recordCall(name, model, time.Since(began), &reply, err)
	return reply, err
}

func (v *visit) withdrawTools(name, why string) {
	v.noTools, v.last = true, why
	v.record(name+"/last", conversation.Step{Kind: conversation.Refusal, Subject: "tools", Detail: why})
}

func (v *visit) recordCall(name string, model Model, took time.Duration, reply *Completion, err error) {
	e := entry{Step: conversation.Step{
		Path: v.path + "/" + name, Kind: conversation.ModelCall, Agent: v.ID, Subject: model.Name(), Took: took, Usage: reply.Usage,
	}, reply: reply}
	if err != nil {
		e.Path, e.Error, e.reply = v.run.journal.unused(e.Path+"/failure"), err.Error(), nil
	}
	v.run.put(e)
}

// admit checks every limit before a model call.
func (v *visit) admit(ctx context.Context, request Request) (grant, error) {
	const outputAllowance = 1000
	if err := errors.Join(context.Cause(ctx), v.run.spend(conversation.Usage{})); err != nil {
		return grant{}, err
	}
	expected := Tokens(estimate(request, Completion{})) + outputAllowance
	return v.run.budget.call(ctx, v.Agent, v.final, expected)
}

func (r *Run) spend(usage conversation.Usage) error {
	if r.turn.Desk == nil {
		return nil
	}
	return r.turn.Desk.Spend(usage)
}

// verdict sorts the outcome of a model call.
func verdict(ctx context.Context, reply Completion, err error) error {
	_, sorted := errors.AsType[*ModelError](err)
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && !sorted:
		return &ModelError{Err: err}
	case err == nil && reply.Text == "" && len(reply.Calls) == 0:
		return &ModelError{Err: errEmpty}
	}
	return err
}

// unused numbers a path, for steps that are never replayed.
func (j *journal) unused(prefix string) string {
	for n := 1; ; n++ {
		if _, taken := j.find(prefix + strconv.Itoa(n)); !taken {
			return prefix + strconv.Itoa(n)
		}
	}
}

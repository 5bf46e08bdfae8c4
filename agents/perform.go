package agents

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"switchboard/conversation"
)

const (
	emptyResult   = "(The tool returned nothing.)"
	unknownResult = "Outcome unknown: the call began, and may or may not have taken effect. " +
		"Do not repeat it. Tell the customer that it has to be checked."
)

// performAll runs a completion's calls side by side, and returns their results in order.
func (v *visit) performAll(ctx context.Context, calls []Call) ([]Message, error) {
	// An agent that waits for its helpers leaves them its slot.
	if v.holdsSlot && slices.ContainsFunc(calls, func(c Call) bool { a := v.action(c.Name); return a != nil && a.origin == delegation }) {
		v.freeSlot()
		// Whoever holds the slots ends with the turn, so this wait needs no end of its own.
		defer func() { _ = v.takeSlot(context.WithoutCancel(ctx)) }()
	}
	results := make([]Message, len(calls))
	err := sideBySide(len(calls), func(i int) error {
		step, err := v.perform(ctx, v.path+"/"+v.callName()+"/"+strconv.Itoa(i+1), calls[i], "")
		results[i] = v.result(calls[i], step)
		return err
	})
	return results, err
}

// perform settles one call, or finds how it was settled before. Approval is the ID under which an operator approved it, if one has.
func (v *visit) perform(ctx context.Context, path string, call Call, approval string) (conversation.Step, error) {
	if stored, ok := v.run.journal.find(path); ok {
		return stored.Step, nil
	}
	step := conversation.Step{Path: path, Kind: conversation.ToolCall, Agent: v.ID, Subject: call.Name, Input: call.Arguments, Outcome: conversation.NotDone}
	action := v.action(call.Name)
	invocation := Invocation{Arguments: json.RawMessage(cmp.Or(strings.TrimSpace(call.Arguments), "{}")), Customer: v.run.turn.Customer, path: path}

	var err error
	var reason string
	if step.Output = v.objection(action, invocation, approval != ""); step.Output == "" && approval == "" {
		reason = v.needsApproval(action)
	}
	switch {
	case step.Output != "":
		if action == nil {
			step.Kind, step.Detail = conversation.Refusal, "no such tool was offered"
		}
	case reason != "":
		return v.run.requestApproval(step, reason), nil
	case v.run.turn.Rehearsal && action.Risk != Read && action.origin == configured:
		step.Output = "Not run, because this is a rehearsal. Go on as if it had worked."
	case action.Risk == Read || action.origin != configured:
		err = v.consult(ctx, action, invocation, &step)
	default:
		return v.cause(ctx, action, invocation, step, approval)
	}
	if err == nil {
		v.run.put(entry{Step: step})
	}
	return step, err
}

// objection is why a call cannot run, in words for the model, or "".
func (v *visit) objection(action *Action, invocation Invocation, approved bool) string {
	var fields map[string]json.RawMessage
	switch {
	case action == nil && approved:
		return "This tool is no longer available, so nothing was done."
	case action == nil, v.noTools, v.decision != nil:
		var names []string
		for _, tool := range v.request().Tools {
			names = append(names, tool.Name)
		}
		return "That did not run. " + cmp.Or(strings.Join(names, ", "), "No tools") + " can be called now."
	case json.Unmarshal(invocation.Arguments, &fields) != nil || fields == nil:
		return "The arguments are not a JSON object."
	case action.Check != nil:
		if err := action.Check(invocation); err != nil {
			return err.Error()
		}
	}
	return ""
}

// consult runs a tool that has no side effect.
func (v *visit) consult(ctx context.Context, action *Action, invocation Invocation, step *conversation.Step) error {
	began := time.Now()
	result, err := action.Run(ctx, invocation)
	switch {
	case err != nil && action.origin >= builtIn:
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		result = Result{Text: "The tool failed.", Failed: true, Cause: err.Error()}
	}
	v.run.settle(step, result, began)
	return nil
}

// cause runs a tool that has a side effect, at most once: the journal says that it began before it does.
func (v *visit) cause(ctx context.Context, action *Action, invocation Invocation, step conversation.Step, approval string) (conversation.Step, error) {
	key, err := v.run.pin(ctx)
	if err != nil {
		return step, err
	}
	sum := sha256.Sum256([]byte(cmp.Or(approval, key+step.Path)))
	invocation.Key = hex.EncodeToString(sum[:16])
	step.Effect, step.Outcome, step.Output = true, conversation.Unknown, unknownResult
	v.run.put(entry{Step: step, running: true})
	if err := v.run.checkpoint(); err != nil {
		return step, err
	}
	began := time.Now()
	if result, err := action.Run(v.run.turn.Desk.Outlast(), invocation); err != nil {
		step.Error, step.Took = err.Error(), time.Since(began)
	} else {
		v.run.settle(&step, result, began)
	}
	v.run.put(entry{Step: step})
	return step, v.run.checkpoint()
}

// settle writes a result into its step.
func (r *Run) settle(step *conversation.Step, result Result, began time.Time) {
	step.Output, step.Error, step.Outcome, step.Took = result.Text, result.Cause, conversation.Done, time.Since(began)
	if result.Failed {
		step.Outcome = conversation.NotDone
		return
	}
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	for _, file := range result.Files {
		step.Files, r.journal.files = append(step.Files, file.File()), append(r.journal.files, file)
	}
}

// result is a settled call as the model reads it.
func (v *visit) result(call Call, step conversation.Step) Message {
	m := Message{Role: ToolResult, CallID: call.ID, Text: strings.TrimSpace(step.Output)}
	if action := v.action(call.Name); action == nil || action.origin < builtIn {
		v.shorten(&m, step)
	}
	for _, file := range step.Files {
		m.Text = paragraphs(m.Text, "Attached to the reply: "+file.Name)
	}
	m.Text = cmp.Or(m.Text, emptyResult)
	return m
}

// builtInAction makes a tool for a strategy. Arguments that do not fit T go back to the model; an error from run ends the agent's work.
func builtInAction[T any](tool Tool, run func(ctx context.Context, key string, arguments T) (string, error)) Action {
	return Action{Tool: tool, Risk: Read, origin: builtIn, Run: func(ctx context.Context, call Invocation) (Result, error) {
		var arguments T
		if err := json.Unmarshal(call.Arguments, &arguments); err != nil {
			return Result{Text: "The arguments do not fit: " + err.Error(), Failed: true}, nil //nolint:nilerr // the model can correct it
		}
		text, err := run(ctx, call.path, arguments)
		return Result{Text: text}, err
	}}
}

package agents

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"switchboard/conversation"
)

// decision is a visit's duty to call one tool, or with no tool named, one of its transfers.
type decision struct {
	Tool
	check   func(arguments []byte) error
	retried bool
}

// read returns the arguments of the decision among the calls, or what is wrong.
func (d *decision) read(calls []Call) (arguments, correction string) {
	i := slices.IndexFunc(calls, func(c Call) bool { return c.Name == d.Name })
	if d.Name == "" {
		return "", "You must call one of the transfer tools."
	} else if i < 0 {
		return "", "You must call " + d.Name + "."
	}
	if err := d.check([]byte(calls[i].Arguments)); err != nil {
		return "", "Call " + d.Name + " again: " + err.Error() + "."
	}
	return calls[i].Arguments, ""
}

// corrected reports whether the model has had its one second chance, and if not, gives it.
func (d *decision) corrected() (already bool) {
	already, d.retried = d.retried, true
	return already
}

// Decide has a member make a structured decision, as a call of one tool. One that does not fit T, or that check
// objects to, goes back to the model once, with the reason. After that, or if the model fails, the error is a setback.
func Decide[T any](ctx context.Context, s *Stage, key string, member *Agent, brief Brief, tool Tool, check func(T) error) (T, error) {
	var decided T
	read := func(arguments []byte) error {
		var fresh T
		if err := json.Unmarshal(arguments, &fresh); err != nil {
			return errors.New("its arguments do not fit the schema: " + err.Error())
		}
		decided = fresh
		return check(fresh)
	}
	path := s.path + key
	if stored, ok := s.run.journal.find(path); ok && stored.Error != "" {
		return decided, setback{errors.New(stored.Error)}
	}
	if err := s.takeSlot(ctx); err != nil {
		return decided, err
	}
	defer s.freeSlot()
	decider := s.team.seats[member.ID].agent()
	_, err := s.employ(ctx, path, decider, brief, func(v *visit) {
		v.actions, v.decision = nil, &decision{Tool: tool, check: read}
	})
	step := conversation.Step{Path: path, Kind: conversation.Remark, Agent: decider.ID, Subject: tool.Name, Detail: "decided"}
	switch {
	case err == nil:
		encoded, _ := json.Marshal(decided) // it was just decoded
		step.Output = string(encoded)
	case IsSetback(err):
		step.Detail, step.Error = "could not decide", err.Error()
	default:
		return decided, err
	}
	s.run.put(entry{Step: step})
	return decided, err
}

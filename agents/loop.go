package agents

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"switchboard/conversation"
)

// visit is one agent's time with a message or a task.
type visit struct {
	*Stage
	*seat
	path     string
	final    bool // its answer goes to the customer
	blind    bool // it does not see the customer's words
	messages []Message
	history  int // how many of the messages come before the current one

	actions  []Action
	links    []link // the transfers that it is offered
	decision *decision
	noTools  bool
	last     string // if set, why the budget allows it only to answer

	calls     int
	mailRead  int
	exchanges []Message // its tool calls and their results, for whoever takes over
	holdsSlot bool

	early    *guess    // a call that was started before it got the message, and that may be its first
	forecast *forecast // of where it will send the message
}

// ending is how a visit ended, if not in an error: with words, a transfer, or a decision's arguments.
type ending struct {
	text     string
	transfer *transfer
}

// open prepares a visit to a member that is no team.
func (s *Stage) open(ctx context.Context, path string, member *seat, messages []Message) (*visit, error) {
	v := &visit{Stage: s, seat: member, path: path, messages: slices.Clip(messages), history: len(messages) - 1}
	if v.Knowledge != nil || slices.ContainsFunc(messages, func(m Message) bool { return m.photos != nil }) {
		v.messages = slices.Clone(messages) // they are shared, and about to change
	}
	if v.Knowledge != nil {
		v.retrieve(ctx)
	}
	if err := v.gatherTools(ctx); err != nil {
		v.record("tools", conversation.Step{Kind: conversation.Remark, Detail: "some of its tools could not be listed", Error: err.Error()})
	}
	return v, v.showPhotos(ctx)
}

// gatherTools asks afresh what the agent may call. A toolbox that fails costs only its own tools.
func (v *visit) gatherTools(ctx context.Context) (failed error) {
	take := func(box Toolbox, from origin) {
		actions, err := box.Actions(ctx)
		failed = errors.Join(failed, err)
		for _, action := range actions {
			action.origin = from
			v.offer(action)
		}
	}
	if box, ok := v.Knowledge.(Toolbox); ok {
		take(box, reference)
	}
	for _, box := range v.Tools {
		take(box, configured)
	}
	return failed
}

// offer adds tools, unless the agent has one of that name.
func (v *visit) offer(actions ...Action) {
	for _, action := range actions {
		if v.action(action.Name) == nil {
			v.actions = append(v.actions, action)
		}
	}
}

func (v *visit) action(name string) *Action {
	if i := slices.IndexFunc(v.actions, func(a Action) bool { return a.Name == name }); i >= 0 {
		return &v.actions[i]
	}
	return nil
}

// record adds a step to the journal, at a path below the visit's.
func (v *visit) record(name string, step conversation.Step) {
	step.Agent, step.Path = v.ID, v.path+"/"+name
	v.run.put(entry{Step: step})
}

// work is the agent loop: it asks the model, and runs the tools that it calls, until it answers, hands off or decides.
func (v *visit) work(ctx context.Context) (ending, error) {
	for {
		reply, err := v.complete(ctx)
		if err != nil {
			return ending{}, err
		}
		if v.last != "" && len(reply.Calls) > 0 {
			return ending{}, LimitError(v.last + ", and " + v.ID + " did not answer")
		}
		end, correction, over := v.judge(reply)
		if v.forecast.heard(end.transfer); over && end.transfer == nil {
			return end, nil
		}
		if err := v.act(ctx, reply, end.transfer != nil); err != nil || over {
			return end, err
		}
		if correction != "" {
			if v.decision.corrected() {
				return ending{}, setback{errors.New(v.ID + " did not choose: " + correction)}
			}
			v.messages = withNote(v.messages, correction)
		}
	}
}

// judge says whether a completion ends the visit, and if it is a faulty decision, what the model is to be told of it.
func (v *visit) judge(reply Completion) (end ending, correction string, over bool) {
	if v.noTools {
		return ending{text: reply.Text}, "", len(reply.Calls) == 0
	}
	if end.transfer = firstTransfer(v.links, reply.Calls); end.transfer != nil {
		return end, "", true
	}
	if v.decision != nil {
		end.text, correction = v.decision.read(reply.Calls)
		return end, correction, correction == ""
	}
	return ending{text: reply.Text}, "", len(reply.Calls) == 0 && !v.lateMail()
}

// act adds a completion to the prompt, with the results of its calls. Words beside calls are left out, and so are transfers that happen.
func (v *visit) act(ctx context.Context, reply Completion, leaving bool) error {
	calls := reply.Calls
	if leaving {
		calls = slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return v.action(c.Name) == nil })
	}
	if len(calls) == 0 {
		if !leaving {
			v.messages = append(v.messages, Message{Role: Assistant, Text: reply.Text})
		}
		return nil
	}
	results, err := v.performAll(ctx, calls)
	if err != nil {
		return err
	}
	exchange := append([]Message{{Role: Assistant, Calls: calls, Reasoning: reply.Reasoning}}, results...)
	v.exchanges = append(v.exchanges, exchange...)
	v.follow(exchange)
	return nil
}

// follow adds tool calls and their results to the prompt.
func (v *visit) follow(exchanges []Message) {
	v.messages = append(v.messages, exchanges...)
	if slices.ContainsFunc(exchanges, func(m Message) bool { return m.pointer != "" }) {
		v.offer(v.pager())
	}
}

// callName is the last part of the path of the visit's latest completion.
func (v *visit) callName() string { return strconv.Itoa(v.calls) }

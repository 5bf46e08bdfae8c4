package agents

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"switchboard/conversation"
)

// visit is one agent's time with a message.
type visit struct {
	*draft
	*seat
	messages    []Message
	mayTransfer bool
	steps       int
}

func (d *draft) visit(ctx context.Context, s *seat) *visit {
	v := &visit{draft: d, seat: s, messages: slices.Clip(d.dialogue), mayTransfer: len(s.transfers) > 0}
	if s.Knowledge != nil {
		v.retrieve(ctx)
	}
	return v
}

// record adds a step to the journal, under a path that does not depend on timing.
func (v *visit) record(step conversation.Step) {
	v.steps++
	step.Agent, step.Path = v.ID, strconv.Itoa(v.number)+"/"+v.ID+"/"+strconv.Itoa(v.steps)
	v.journal = append(v.journal, step)
}

func (v *visit) forbidTransfers(what, why string) {
	v.mayTransfer = false
	v.record(conversation.Step{Kind: conversation.Refusal, Subject: what, Detail: why + ", so " + v.ID + " is asked with no transfer tools"})
}

// retrieve joins the agent's best passages to the current message, for this visit only.
func (v *visit) retrieve(ctx context.Context) {
	v.messages = slices.Clone(v.messages)
	current := &v.messages[len(v.messages)-1]
	step := conversation.Step{Kind: conversation.Retrieval}
	var err error
	if current.Passages, err = v.Knowledge.Search(ctx, current.Text); err != nil {
		step.Error = err.Error()
	}
	var sources []string
	for _, p := range current.Passages {
		if !slices.Contains(sources, p.Source) {
			sources = append(sources, p.Source)
		}
	}
	if step.Subject = strings.Join(sources, ", "); step.Subject != "" || err != nil {
		v.record(step)
	}
}

// work is the agent loop. It ends in an answer, a request to transfer, or an error.
func (v *visit) work(ctx context.Context) (string, *transfer, error) {
	for {
		reply, err := v.complete(ctx)
		if err != nil || len(reply.Calls) == 0 {
			return reply.Text, nil, err
		}
		if asked := v.firstTransfer(reply.Calls); asked != nil && v.mayTransfer {
			return "", asked, nil
		}
		v.messages = append(v.messages, Message{Role: Assistant, Calls: reply.Calls})
		for _, call := range reply.Calls {
			v.messages = append(v.messages, Message{Role: ToolResult, CallID: call.ID, Text: v.refuse(call)})
		}
	}
}

// request is the agent's prompt as it stands.
func (v *visit) request() Request {
	r := Request{System: v.briefAlone, Messages: v.messages, Preview: v.preview}
	if v.mayTransfer {
		r.System, r.Tools = v.brief, v.transfers
	}
	r.System += v.team.today()
	return r
}

// refuse is the result of calling a tool that was not offered.
func (v *visit) refuse(call Call) string {
	v.record(conversation.Step{Kind: conversation.Refusal, Subject: call.Name, Detail: "no such tool was offered"})
	var names []string
	for _, tool := range v.request().Tools {
		names = append(names, tool.Name)
	}
	if len(names) == 0 {
		return "There is no such tool. You have no tools now: answer the customer."
	}
	return "There is no such tool. You have: " + strings.Join(names, ", ") + "."
}
